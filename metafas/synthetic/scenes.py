"""Simulated people, lighting and cameras. Pictures here are float32 RGB in [0, 1]."""

from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from metafas.errors import InputError

Scene = NDArray[np.float32]
WIDTH, HEIGHT = 216, 288


class Portrait(NamedTuple):
    package: str
    file: str
    x: int  # the face's centre and width, in pixels
    y: int
    side: int

    def load(self) -> Scene:
        spec = find_spec(self.package)
        if not spec or not spec.origin:
            raise InputError(f"the demo needs {self.package}; install metafas with its `demo` extra")
        with Image.open(Path(spec.origin).parent / self.file) as picture:
            return np.asarray(picture.convert("RGB"), np.float32) / np.float32(255)


# Both are in the public domain: Eileen Collins by NASA, and Grace Hopper by the US Navy.
PORTRAITS = (
    Portrait("skimage", "data/astronaut.png", 224, 124, 100),
    Portrait("matplotlib", "mpl-data/sample_data/grace_hopper.jpg", 265, 225, 200),
)


class Light(NamedTuple):
    colour: tuple[float, float, float]
    slope: float  # how much brighter the right is than the middle


class Camera(NamedTuple):
    gains: tuple[float, float, float]
    gamma: float
    saturation: float
    blur: float
    noise: float


LIGHTS = {1: Light((1.0, 1.0, 1.0), 0.0), 2: Light((0.92, 0.8, 0.66), 0.3), 3: Light((0.72, 0.78, 0.88), -0.25)}
CAMERAS = {
    1: Camera((1.0, 1.0, 1.0), 1.0, 1.0, 0.4, 0.008),
    2: Camera((1.06, 1.0, 0.92), 0.88, 1.15, 0.7, 0.015),
    3: Camera((0.93, 1.0, 1.06), 1.12, 0.85, 0.5, 0.02),
    4: Camera((0.97, 1.05, 0.96), 0.95, 0.92, 1.0, 0.01),
    5: Camera((1.05, 0.96, 1.03), 1.08, 1.1, 0.6, 0.012),
    6: Camera((0.96, 0.98, 1.04), 0.9, 1.05, 0.8, 0.018),
}


def saturate(scene: Scene, amount: float) -> Scene:
    return np.asarray(cv2.transform(scene, amount * np.eye(3) + (1 - amount) / 3), np.float32)


def blur(scene: Scene, sigma: float) -> Scene:
    return np.asarray(cv2.GaussianBlur(scene, (0, 0), sigma), np.float32)


def tint(scene: Scene, gains: tuple[float, ...]) -> Scene:
    return np.asarray(cv2.transform(scene, np.diag(gains)), np.float32)


def _move(scene: Scene, centre: tuple[float, float], degrees: float, scale: float, shift: NDArray[np.float64]) -> Scene:
    """Turn and scale about `centre`, and bring it to the middle of the frame plus `shift`."""
    matrix = cv2.getRotationMatrix2D(centre, degrees, scale)
    matrix[:, 2] += np.array([WIDTH / 2, HEIGHT / 2]) - centre + shift
    return np.asarray(cv2.warpAffine(scene, matrix, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT), np.float32)


def pose(portrait: Portrait, pixels: Scene, generator: np.random.Generator) -> Scene:
    """The person, at a random distance, place, tilt and exposure."""
    scale = WIDTH * generator.uniform(0.4, 0.52) / portrait.side
    sharp = blur(pixels, max(0.1, 0.3 / scale))
    scene = _move(sharp, (portrait.x, portrait.y), generator.uniform(-8, 8), scale, generator.uniform(-14, 14, 2))
    scene = tint(scene, tuple(generator.uniform(0.85, 1.1) * generator.uniform(0.96, 1.04, 3)))
    return scene[:, ::-1].copy() if generator.random() < 0.5 else scene


def illuminate(scene: Scene, light: Light, strength: float = 1.0) -> Scene:
    across = 1 + light.slope * np.linspace(-1, 1, WIDTH)[:, None]
    return np.asarray(scene * (1 + strength * (across * light.colour - 1)), np.float32)


def film(scene: Scene, camera: Camera, frames: int, generator: np.random.Generator) -> list[NDArray[np.uint8]]:
    """Frames from a hand-held camera."""
    seen = blur(saturate(tint(scene, camera.gains), camera.saturation), camera.blur).clip(0, 1) ** camera.gamma
    result = []
    for turn, zoom, across, down in generator.normal(size=(frames, 4)).cumsum(axis=0) / frames**0.5:
        frame = _move(seen, (WIDTH / 2, HEIGHT / 2), 2 * turn, 1 + 0.02 * zoom, 3 * np.array([across, down]))
        frame += camera.noise * generator.standard_normal((HEIGHT, WIDTH, 1), np.float32)
        result.append((frame.clip(0, 1) * 255 + 0.5).astype(np.uint8))
    return result

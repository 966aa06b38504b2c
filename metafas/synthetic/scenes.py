"""What the simulator works on: a square picture, as float32 RGB in [0, 1], with a face in its middle."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from metafas.faces.recording import Pixels
from metafas.faces.squares import Square

Scene = NDArray[np.float32]
SIDE, FACE = 288, 80  # in pixels: a scene, and the face in it


def saturate(scene: Scene, amount: float) -> Scene:
    return np.asarray(cv2.transform(scene, amount * np.eye(3) + (1 - amount) / 3), np.float32)


def blur(scene: Scene, sigma: float) -> Scene:
    return np.asarray(cv2.GaussianBlur(scene, (0, 0), sigma), np.float32)


def tint(scene: Scene, gains: tuple[float, ...]) -> Scene:
    return np.asarray(cv2.transform(scene, np.diag(gains)), np.float32)


def staged(picture: Pixels, face: Square) -> Pixels:
    return face.grown(SIDE / FACE).cut(picture, SIDE)


def smooth_noise(cells: int, generator: Generator, channels: int = 1) -> Scene:
    noise = generator.standard_normal((cells, cells, channels), np.float32)
    return np.asarray(cv2.resize(noise, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC), np.float32).reshape(
        SIDE, SIDE, -1
    )


def colour(generator: Generator, vividness: float = 0.15) -> NDArray[np.float32]:
    return (generator.uniform(0.05, 0.95) + generator.normal(0, vividness, 3)).clip(0, 1).astype(np.float32)


def over(front: Scene, back: Scene, cover: NDArray[np.float32]) -> Scene:
    return np.asarray(back + (front - back) * cover.reshape(SIDE, SIDE, 1), np.float32)

"""A simulated camera. It treats both classes alike, so neither its faults nor its framing tell them apart."""

import io
import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image

from metafas.faces.squares import Square
from metafas.synthetic.scenes import Scene, blur, over, saturate, smooth_noise, tint

WIDEST = (3.8, 3.8)  # faces across and down; no crop sees further
# How apps cut a picture, with the share of cameras that do so.
FRAMINGS = {WIDEST: 0.5, (1.7, 3.2): 0.17, (1.7, 2.3): 0.2, (2.4, 2.0): 0.13}
PLAIN_SHARE = 0.3  # of the cameras, which leave a scene as natural as it came
MOVING_SHARE = 0.12  # of the frames


@dataclass(frozen=True)
class Camera:
    gains: tuple[float, ...]
    gamma: float
    haze: float  # the black level, as a smeared lens or a window raises it
    saturation: float
    softness: float
    noise: float
    framing: tuple[float, float]
    quality: int  # of JPEG

    @classmethod
    def drawn(cls, generator: Generator) -> Camera:
        framing = list(FRAMINGS)[generator.choice(len(FRAMINGS), p=list(FRAMINGS.values()))]
        if generator.random() < PLAIN_SHARE:
            return cls((1, 1, 1), gamma=1, haze=0, saturation=1, softness=0.2, noise=0.003, framing=framing, quality=90)
        dim = generator.random() < 0.35
        exposure = generator.uniform(0.25, 0.65) if dim else generator.uniform(0.75, 1.6)
        return cls(
            gains=tuple(exposure * generator.normal(1, generator.choice([0.02, 0.06]), 3)),
            gamma=math.exp(generator.normal(0, 0.2)),
            haze=generator.choice([0, 0, 0.04, 0.1, 0.2]),
            saturation=0 if generator.random() < 0.07 else generator.uniform(0.7, 1.35),
            softness=generator.choice([0.2, 0.2, 0.5, 0.8, 1.2, 1.8]),
            noise=generator.uniform(0, 0.03 if dim else 0.012),
            framing=framing,
            quality=int(generator.integers(50, 96)),
        )

    def film(self, scene: Scene, generator: Generator) -> tuple[bytes, Square]:
        """One frame as a JPEG file, from a slightly different place each time, and where its face is."""
        image, face = scene
        if generator.random() < MOVING_SHARE:
            image = _moving(scene, generator)
        height, width = image.shape[:2]
        size = np.minimum(np.multiply(self.framing, face.side), 0.96 * np.array([width, height])).astype(int) // 2 * 2
        room = np.array([width, height]) - size
        corner = (np.array([face.x, face.y]) - size / 2 + generator.normal(0, 0.06 * face.side, 2)).clip(0, room)
        warp = cv2.getRotationMatrix2D((face.x, face.y), generator.normal(0, 1.5), 1)
        warp[:, 2] -= corner
        frame = np.asarray(cv2.warpAffine(image, warp, size.tolist(), borderMode=cv2.BORDER_REFLECT), np.float32)
        frame = tint(blur(frame, self.softness), np.multiply(self.gains, generator.uniform(0.92, 1.08)))
        frame *= 1 + 0.08 * smooth_noise(frame, 3, generator)
        frame = self.haze + (1 - self.haze) * saturate(frame, self.saturation).clip(0, 1) ** self.gamma
        grain = blur(generator.standard_normal(frame.shape, np.float32), generator.uniform(0.2, 1))
        frame += self.noise * saturate(grain / grain.std(), 0.6)
        pixels = (255 * frame + 0.5).clip(0, 255).astype(np.uint8)
        Image.fromarray(pixels).save(file := io.BytesIO(), "jpeg", quality=self.quality)
        return file.getvalue(), Square(face.x - corner[0], face.y - corner[1], face.side)


def _moving(scene: Scene, generator: Generator) -> NDArray[np.float32]:
    """What is around the face moves while the shutter is open, and the room stays sharp."""
    image, (x, y, side, _) = scene
    angle, reach = generator.uniform(0, np.pi), max(1, round(generator.uniform(0.015, 0.05) * side))
    across, down = round(reach * math.cos(angle)), round(reach * math.sin(angle))
    path = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    cv2.line(path, (reach - across, reach - down), (reach + across, reach + down), (1,))
    rows, columns = np.indices(image.shape[:2], np.float32)
    cover = (3 - 2 * np.hypot((columns - x) / side, (rows - y) / (1.4 * side))).clip(0, 1)
    return over(np.asarray(cv2.filter2D(image, -1, path / path.sum()), np.float32), image, cover)

"""A simulated camera. It treats both classes alike, so neither its faults nor its framing tell them apart."""

import io
import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from metafas.faces.squares import Square
from metafas.synthetic.scenes import Scene, blur, saturate, smooth_noise, tint

WIDEST = (3.8, 3.8)  # faces across and down; no crop sees further
# How apps cut a picture, with the share of cameras that do so.
FRAMINGS = {WIDEST: 0.55, (1.9, 3.8): 0.15, (1.7, 2.3): 0.2, (2.6, 2.6): 0.1}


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
    def drawn(cls, generator: Generator) -> "Camera":
        dim = generator.random() < 0.25
        exposure = generator.uniform(0.25, 0.6) if dim else generator.uniform(0.7, 1.5)
        framing = list(FRAMINGS)[generator.choice(len(FRAMINGS), p=list(FRAMINGS.values()))]
        return cls(
            gains=tuple(exposure * generator.normal(1, generator.choice([0.03, 0.1]), 3)),
            gamma=math.exp(generator.normal(0, 0.2)),
            haze=generator.choice([0, 0, 0.04, 0.12]),
            saturation=0 if generator.random() < 0.04 else generator.uniform(0.7, 1.5),
            softness=generator.choice([0.2, 0.2, 0.5, 0.8, 1.3]),
            noise=generator.uniform(0, 0.025 if dim else 0.012),
            framing=framing,
            quality=int(generator.integers(60, 96)),
        )

    def film(self, scene: Scene, generator: Generator) -> tuple[bytes, Square]:
        """One frame as a JPEG file, from a slightly different place each time, and where its face is."""
        image, face = scene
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
        frame += self.noise * generator.standard_normal(frame.shape, np.float32)
        pixels = (255 * frame + 0.5).clip(0, 255).astype(np.uint8)
        Image.fromarray(pixels).save(file := io.BytesIO(), "jpeg", quality=self.quality)
        return file.getvalue(), Square(face.x - corner[0], face.y - corner[1], face.side)

"""A simulated camera. It treats both classes alike, so neither its faults nor a face's size tell them apart."""

import io
import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from metafas.synthetic.scenes import FACE, SIDE, Scene, blur, saturate, tint


@dataclass(frozen=True)
class Camera:
    gains: tuple[float, ...]
    gamma: float
    saturation: float
    softness: float
    noise: float
    face: float  # its side, in pixels
    reach: float  # a frame's side, in faces; a small one is a close-up or a picture that was cut
    quality: int  # of JPEG

    @classmethod
    def drawn(cls, generator: Generator) -> "Camera":
        return cls(
            gains=tuple(generator.uniform(0.55, 1.25) * generator.normal(1, 0.04, 3)),
            gamma=math.exp(generator.normal(0, 0.2)),
            saturation=generator.uniform(0.65, 1.4),
            softness=generator.choice([0.2, 0.2, 0.5, 0.8, 1.2]),
            noise=generator.uniform(0, 0.02),
            face=generator.uniform(48, FACE),
            reach=generator.uniform(1.5, 2.3) if generator.random() < 0.3 else 3.2,
            quality=int(generator.integers(55, 96)),
        )

    def film(self, scene: Scene, generator: Generator) -> bytes:
        """One frame as a JPEG file, from a slightly different place each time."""
        side = round(self.face * self.reach)
        corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]], np.float64)
        turn = cv2.getRotationMatrix2D((0, 0), generator.normal(0, 6), FACE * self.reach / 2)[:, :2]
        seen = (corners + generator.normal(0, 0.04, (4, 2))) @ turn + SIDE / 2 + generator.normal(0, 4, 2)
        warp = cv2.getPerspectiveTransform(seen.astype(np.float32), ((corners + 1) * side / 2).astype(np.float32))
        frame = np.asarray(cv2.warpPerspective(scene, warp, (side, side), borderMode=cv2.BORDER_REPLICATE), np.float32)
        frame = tint(saturate(blur(frame, self.softness), self.saturation), self.gains).clip(0, 1) ** self.gamma
        frame = frame * generator.uniform(0.9, 1.1) + self.noise * generator.standard_normal(frame.shape, np.float32)
        Image.fromarray((255 * frame).round().clip(0, 255).astype(np.uint8)).save(
            file := io.BytesIO(), "jpeg", quality=self.quality
        )
        return file.getvalue()

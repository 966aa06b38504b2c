"""What the simulator works on: a picture as float32 RGB in [0, 1], and where its face is."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from metafas.faces.recording import Pixels
from metafas.faces.squares import Square

Image = NDArray[np.float32]
LARGEST_FACE = 130  # pixels; larger ones are scaled down, as a crop would scale them


class Scene(NamedTuple):
    image: Image
    face: Square  # upright

    @classmethod
    def of(cls, picture: Pixels, face: Square, *, mirror: bool = False) -> Scene:
        image = np.divide(picture[:, ::-1] if mirror else picture, 255, dtype=np.float32)
        return cls(image, Square(picture.shape[1] - face.x if mirror else face.x, face.y, face.side))

    def around_face(self, left: float, top: float, right: float, bottom: float) -> Scene:
        """The part that reaches so many faces from the face's centre, or as far as the picture does."""
        x, y, side, _ = self.face
        first_column, first_row = max(0, round(x - left * side)), max(0, round(y - top * side))
        image = self.image[first_row : round(y + bottom * side), first_column : round(x + right * side)]
        return Scene(image, Square(x - first_column, y - first_row, side))

    def as_a_crop_needs(self) -> Scene:
        return self.around_face(3, 3, 3, 3).scaled(min(1, LARGEST_FACE / self.face.side))

    def scaled(self, factor: float) -> Scene:
        method = cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR
        image = np.asarray(cv2.resize(self.image, None, fx=factor, fy=factor, interpolation=method), np.float32)
        return Scene(image, Square(self.face.x * factor, self.face.y * factor, self.face.side * factor))


def saturate(image: Image, amount: float) -> Image:
    return np.asarray(cv2.transform(image, amount * np.eye(3) + (1 - amount) / 3), np.float32)


def blur(image: Image, sigma: float) -> Image:
    return np.asarray(cv2.GaussianBlur(image, (0, 0), sigma), np.float32).reshape(image.shape)


def tint(image: Image, gains: NDArray[np.floating]) -> Image:
    return np.asarray(cv2.transform(image, np.diag(gains)), np.float32)


def smooth_noise(like: Image, cells: int, generator: Generator) -> Image:
    """Of that image's height and width, with one channel."""
    noise = generator.standard_normal((cells, cells), np.float32)
    return np.asarray(cv2.resize(noise, like.shape[1::-1], interpolation=cv2.INTER_CUBIC), np.float32)[..., None]


def over(front: Image, back: Image, cover: Image) -> Image:
    return np.asarray(back + (front - back) * cover.reshape(*cover.shape[:2], 1), np.float32)

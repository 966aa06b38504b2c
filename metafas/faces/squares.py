"""Square regions of a picture, which may be tilted and may reach past its border."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

QUARTER_TURN = math.pi / 2
MOST_SAMPLED = 4096  # pixels a side, so that a wide margin in a huge picture takes little memory


class Square(NamedTuple):
    """Centre and side in pixels, where pixel i spans [i, i + 1]; `angle` is the clockwise tilt in radians."""

    x: float
    y: float
    side: float
    angle: float = 0.0

    def grown(self, factor: float) -> Square:
        return self._replace(side=self.side * factor)

    def _axes(self) -> NDArray[np.float64]:
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return np.multiply(self.side, [[cos, -sin], [sin, cos]], dtype=np.float64)

    def to_picture(self, points: NDArray[np.floating]) -> NDArray[np.float64]:
        """Map points (... × 2) from this square's own [0, 1] coordinates to the picture's."""
        return np.asarray((points - 0.5) @ self._axes().T + (self.x, self.y), dtype=np.float64)

    def from_picture(self, points: NDArray[np.floating]) -> NDArray[np.float64]:
        return np.asarray((points - np.array([self.x, self.y])) @ self._axes() / self.side**2 + 0.5, dtype=np.float64)

    def cut(
        self, picture: NDArray[np.uint8], size: int, *, black_border: bool = False, rough: bool = False
    ) -> NDArray[np.uint8]:
        """The square as `size` × `size` pixels. Beyond the picture, its edge is repeated unless black is asked for.

        A `rough` cut is good enough to find a face in, and takes no longer in a large picture.
        """
        # Sample at a whole multiple of the size, no coarser than the picture, and average down. That leaves no
        # aliasing, which would look like a screen's moiré.
        fine = size * min(max(1, math.ceil(self.side / size)), 2 if rough else MOST_SAMPLED // size)
        origin = self.to_picture(np.full(2, 0.5 / fine)) - 0.5
        sampled = cv2.warpAffine(
            picture,
            np.column_stack([self._axes() / fine, origin]),
            (fine, fine),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_CONSTANT if black_border else cv2.BORDER_REPLICATE,
        )
        return np.asarray(cv2.resize(sampled, (size, size), interpolation=cv2.INTER_AREA), dtype=np.uint8)


def square_around(picture: NDArray[np.uint8]) -> Square:
    height, width = picture.shape[:2]
    return Square(width / 2, height / 2, max(width, height))

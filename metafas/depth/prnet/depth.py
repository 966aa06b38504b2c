"""Render the face that PRNet reconstructs as a depth label."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from metafas.depth.mesh import render_depth
from metafas.depth.prnet.folder import ADVICE, read_mask, read_weights
from metafas.depth.prnet.layers import SIZE
from metafas.depth.prnet.network import PRNet
from metafas.errors import InputError
from metafas.faces.squares import Square

CONTEXT = 1.6  # PRNet expects this much more than the box of the 68 classic landmarks
REACH = 1.1 * SIZE  # the position, in input pixels, that an output of 1 stands for
# Those landmarks stop at the brows, while the mesh covers the forehead. These are the mesh's points that span the same
# box. The nose bounds it in a profile.
BROWS = [70, 63, 105, 66, 107, 336, 296, 334, 293, 300]
JAW = [127, 234, 93, 132, 58, 172, 136, 150, 176, 152, 400, 379, 365, 397, 288, 361, 323, 454, 356]
NOSE_TIP = [4]


class PRNetDepth:
    """Safe to share between threads."""

    def __init__(self, folder: Path, device: torch.device) -> None:
        self._folder, self._mask = folder, read_mask(folder)
        self._triangles = grid_triangles(self._mask)
        self._network = PRNet(read_weights(folder), device)

    def __call__(
        self, picture: NDArray[np.uint8], region: Square, points: NDArray[np.floating], size: int
    ) -> NDArray[np.float32]:
        """A `size` × `size` label for `region` of an RGB picture: 1 at the nearest, 0 at the farthest and off the face.

        `points` is the face mesh in the region's own [0, 1] coordinates, as in `Crop`.
        """
        view = input_square(points)
        x, y = region.to_picture(np.array([view.x, view.y]))
        # PRNet was trained with black beyond the picture's border.
        pixels = Square(float(x), float(y), view.side * region.side, region.angle).cut(picture, SIZE, black_border=True)
        positions = self._network(np.divide(pixels, 255, dtype=np.float32))[self._mask] * REACH
        if not (np.isfinite(positions).all() and np.ptp(positions[:, 2])):
            raise InputError(f"the weights in {self._folder} do not reconstruct a face. {ADVICE}")
        # In PRNet, pixel centres are whole numbers and z grows towards the camera.
        surface = np.column_stack([view.to_picture((positions[:, :2] + 0.5) / SIZE), -positions[:, 2]])
        return render_depth(surface, self._triangles, size)


def input_square(points: NDArray[np.floating]) -> Square:
    """What PRNet is shown of an upright face, in the coordinates of its 468 mesh points."""
    outline = points[BROWS + JAW + NOSE_TIP, :2]
    low, high = outline.min(axis=0), outline.max(axis=0)
    x, y = (low + high) / 2
    return Square(float(x), float(y), CONTEXT * float(np.mean(high - low)))


def grid_triangles(mask: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The halves of a grid's cells that lie inside the mask, as T × 3 numbers of its points, counted row by row."""
    numbers = np.where(mask, mask.cumsum().reshape(mask.shape) - 1, -1)
    diagonal = [numbers[:-1, 1:], numbers[1:, :-1]]
    halves = [np.stack([corner, *diagonal], axis=-1) for corner in (numbers[:-1, :-1], numbers[1:, 1:])]
    triangles = np.reshape(halves, (-1, 3))
    return np.asarray(triangles[(triangles >= 0).all(axis=1)], dtype=np.intp)

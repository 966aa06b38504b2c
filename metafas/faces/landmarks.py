"""MediaPipe's face mesh: 468 points in three dimensions."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metafas.faces.model_files import LANDMARKS
from metafas.faces.squares import Square
from metafas.faces.tflite import Net

SIZE = 192
CONTEXT = 1.5  # the model expects this much more than the face's box


class Mesh(NamedTuple):
    points: NDArray[np.float64]  # 468 × (x, y, z) in the picture's pixels; z grows away from the camera
    logit: float  # positive if the model sees a face


class MeshFitter:
    def __init__(self, models: Path) -> None:
        self._net = Net(models / LANDMARKS)

    def __call__(self, picture: NDArray[np.uint8], box: Square) -> Mesh:
        view = box.grown(CONTEXT)
        coordinates, logit = self._net(view.cut(picture, SIZE, rough=True) / np.float32(255))
        points = coordinates.reshape(-1, 3) / SIZE
        return Mesh(np.column_stack([view.to_picture(points[:, :2]), points[:, 2] * view.side]), float(logit.item()))

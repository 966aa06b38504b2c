"""BlazeFace: face boxes within one square of a picture."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metafas.faces.model_files import DETECTOR
from metafas.faces.squares import Square
from metafas.faces.tflite import Net

SIZE = 128
SAME_FACE_OVERLAP = 0.3
# Cell centres of a 16 × 16 grid, twice each, then of an 8 × 8 grid, six times each.
_ANCHORS = np.array(
    [
        ((column + 0.5) / cells, (row + 0.5) / cells)
        for cells, repeats in ((16, 2), (8, 6))
        for row in range(cells)
        for column in range(cells)
        for _ in range(repeats)
    ]
)


class Detection(NamedTuple):
    box: Square  # tilted so that the eyes are level
    logit: float


class BoxDetector:
    def __init__(self, models: Path) -> None:
        self._net = Net(models / DETECTOR)

    def __call__(self, picture: NDArray[np.uint8], view: Square) -> list[Detection]:
        """The faces within `view` of an RGB picture, in the picture's coordinates."""
        geometry, logits = self._net(view.cut(picture, SIZE, black_border=True, rough=True) / np.float32(127.5) - 1)
        kept = logits > 0
        logits = logits[kept]
        # Per candidate: centre, extent, and six points of which the first two are the eyes.
        points = geometry[kept].reshape(-1, 8, 2) / SIZE
        points[:, [0, 2, 3]] += _ANCHORS[kept, None]
        found = []
        while len(logits):
            best = int(logits.argmax())
            same = _overlaps(points[:, 0], points[:, 1], best) > SAME_FACE_OVERLAP
            same[best] = True
            merged = np.average(points[same], axis=0, weights=1 / (1 + np.exp(-logits[same])))
            (x, y), first_eye, second_eye = view.to_picture(merged[[0, 2, 3]])
            across, down = second_eye - first_eye
            box = Square(float(x), float(y), float(merged[1].max()) * view.side, math.atan2(down, across))
            found.append(Detection(box, float(logits[best])))
            points, logits = points[~same], logits[~same]
        return found


def _overlaps(centres: NDArray[np.floating], extents: NDArray[np.floating], index: int) -> NDArray[np.floating]:
    """Intersection over union of each box with box `index`."""
    low, high = centres - extents / 2, centres + extents / 2
    shared = (np.minimum(high, high[index]) - np.maximum(low, low[index])).clip(0).prod(axis=1)
    areas = extents.prod(axis=1)
    return np.asarray(shared / (areas + areas[index] - shared))

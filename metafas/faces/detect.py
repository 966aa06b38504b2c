"""BlazeFace: face boxes within one square of a picture, or of one size anywhere in it."""

import math
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from metafas.faces.model_files import DETECTOR
from metafas.faces.squares import QUARTER_TURN, Square
from metafas.faces.tflite import Net

SIZE = 128  # of the input that the model was trained on
SMALLEST_SEEN = 21  # pixels of its input; it finds faces from this width to about five times it
SAME_FACE_OVERLAP = 0.3


class Detection(NamedTuple):
    box: Square  # tilted so that the eyes are level
    logit: float


class BoxDetector:
    """Pictures are RGB, and boxes are in their coordinates."""

    def __init__(self, models: Path) -> None:
        self._net = Net(models / DETECTOR)
        self._scanners = [Net(models / DETECTOR) for _ in range(2)]  # one for each scale, as resizing one is slow

    def __call__(self, picture: NDArray[np.uint8], view: Square) -> list[Detection]:
        """The faces within `view` that are wider than about a sixth of it."""
        return _detect(self._net, view.cut(picture, SIZE, black_border=True, rough=True), view)

    def scan(self, picture: NDArray[np.uint8], smallest: float, angle: float) -> list[Detection]:
        """Faces that are too small for a view of the whole picture, from `smallest` pixels wide and turned by `angle`.

        The model is convolutional, so one pass over the picture does the work of many overlapping views.
        """
        (height, width), found = picture.shape[:2], []
        for net, scale in zip(self._scanners, (SMALLEST_SEEN / smallest, SMALLEST_SEEN / smallest / 4), strict=True):
            if scale * max(height, width) < SIZE:
                break
            size = max(1, round(width * scale)), max(1, round(height * scale))
            method = cv2.INTER_LINEAR if scale > 0.5 else cv2.INTER_AREA  # which is slow, but does not alias
            picture = np.asarray(cv2.resize(picture, size, interpolation=method), np.uint8)
            upright = np.rot90(picture, round(angle / QUARTER_TURN))
            margins = [-length % 16 for length in upright.shape[:2]]
            padded = np.pad(upright, [*((margin // 2, margin - margin // 2) for margin in margins), (0, 0)])
            found += _detect(net, padded, Square(width / 2, height / 2, SIZE / scale, angle))
        return found


def _detect(net: Net, pixels: NDArray[np.generic], view: Square) -> list[Detection]:
    """`view` is the part of the picture that the middle 128 × 128 of these pixels show."""
    geometry, logits = net(pixels.astype(np.float32) / np.float32(127.5) - 1)
    kept = logits > 0
    logits = logits[kept]
    # Per candidate: centre, extent, and six points of which the first two are the eyes.
    points = geometry[kept].reshape(-1, 8, 2) / SIZE
    points[:, [0, 2, 3]] += _anchors(*pixels.shape[:2])[kept, None]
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


@lru_cache(8)
def _anchors(height: int, width: int) -> NDArray[np.float64]:
    """Centres of cells of 8 pixels, twice each, and then of 16 pixels, six times each, in a view's coordinates."""
    centres = []
    for cell, repeats in ((8, 2), (16, 6)):
        across, down = np.meshgrid(np.arange(cell / 2, width, cell), np.arange(cell / 2, height, cell))
        centres.append(np.column_stack([across.ravel(), down.ravel()]).repeat(repeats, axis=0))
    return np.asarray((np.concatenate(centres) - (width / 2, height / 2)) / SIZE + 0.5, np.float64)


def _overlaps(centres: NDArray[np.floating], extents: NDArray[np.floating], index: int) -> NDArray[np.floating]:
    """Intersection over union of each box with box `index`."""
    low, high = centres - extents / 2, centres + extents / 2
    shared = (np.minimum(high, high[index]) - np.maximum(low, low[index])).clip(0).prod(axis=1)
    areas = extents.prod(axis=1)
    return np.asarray(shared / (areas + areas[index] - shared))

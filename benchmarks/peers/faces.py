"""The same face models in OpenCV."""

import math
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]
Box = tuple[float, float, float]  # centre and side
_GRIDS = ((16, 2), (8, 6))
_ANCHORS = np.array([(x + 0.5, y + 0.5, n) for n, k in _GRIDS for y in range(n) for x in range(n) for _ in range(k)])


def cut(picture: Picture, box: Box, size: int) -> Picture:
    side = round(box[2])
    return np.asarray(cv2.resize(cv2.getRectSubPix(picture, (side, side), box[:2]), (size, size), None, 0, 0, 3))


class Faces:
    def __init__(self, models: Path) -> None:
        self._detector = cv2.dnn.readNetFromTFLite(str(models / "face_detection_short_range.tflite"))
        self._mesh = cv2.dnn.readNetFromTFLite(str(models / "face_landmark.tflite"))

    def boxes(self, picture: Picture) -> list[Box]:
        scale = max(picture.shape) / 128
        small, square = cv2.resize(picture, None, fx=1 / scale, fy=1 / scale), np.zeros((128, 128, 3), np.uint8)
        square[: small.shape[0], : small.shape[1]] = small
        self._detector.setInput(cv2.dnn.blobFromImage(square, 1 / 127.5, mean=(127.5,) * 3))
        geometry, logits = map(np.squeeze, self._detector.forward(["regressors", "classificators"]))
        found = np.hstack([geometry[:, :2] + 128 * _ANCHORS[:, :2] / _ANCHORS[:, 2:], geometry[:, 2:4]])[logits > 0]
        kept = cv2.dnn.NMSBoxes(found.tolist(), logits[logits > 0].tolist(), 0, 0.3)
        return [(x, y, side) for x, y, side, _ in (scale * found[list(kept)]).tolist()]

    def mesh(self, picture: Picture, box: Box) -> tuple[NDArray[np.float32], float]:
        """Points in sides of the box from its centre, and a logit."""
        self._mesh.setInput(cv2.dnn.blobFromImage(cut(picture, (*box[:2], math.ceil(1.5 * box[2])), 192), 1 / 255))
        points, logit = self._mesh.forward(["conv2d_21", "conv2d_31"])
        return np.asarray(1.5 * (points.reshape(-1, 3) / 192 - 0.5), np.float32), float(logit.item())

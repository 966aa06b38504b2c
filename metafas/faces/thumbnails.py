"""Whole frames at 8 × 8 pixels, by which a copy is known after it was resized, compressed or mirrored."""

import cv2
import numpy as np
from numpy.typing import NDArray

from metafas.faces.recording import Pixels

SIDE = 8
LENGTH = SIDE * SIDE * 3  # of a thumbnail as a row
# The distance below which two are alike. Among real captures, resizing and compressing moved one by up to 2, and
# different people in one studio were 5.8 apart or more.
ALIKE = 2.5


def thumbnail(frame: Pixels) -> Pixels:
    return np.asarray(cv2.resize(frame, (SIDE, SIDE), interpolation=cv2.INTER_AREA), np.uint8)


def mirrored(rows: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return rows.reshape(-1, SIDE, SIDE, 3)[:, :, ::-1].reshape(-1, LENGTH)


def distances(rows: NDArray[np.uint8], others: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Row by row, as the root mean square, in levels of 255."""
    return np.asarray(np.sqrt(np.square(rows.astype(np.float32) - others).mean(axis=-1)))

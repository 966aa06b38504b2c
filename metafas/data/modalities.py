"""A depth or infrared picture takes its face's shape from the colour picture made with it."""

from pathlib import Path

import cv2
import numpy as np

from metafas.data.entries import CROPPED
from metafas.data.placements import Placement
from metafas.faces.decode import read_frames
from metafas.faces.recording import Pixels, UnreadableError


def in_colour(base: Path, file: Placement, picture: Pixels) -> Pixels:
    """The same face in colour, at this picture's size."""
    kind, _, colour = file.face.partition(":")
    if kind != CROPPED or colour == file.path:
        return picture
    try:
        ((_, pixels),) = read_frames(base / colour, "first:1")
    except UnreadableError as error:
        raise UnreadableError(f"its colour picture: {error}") from None
    return np.asarray(cv2.resize(pixels, picture.shape[1::-1], interpolation=cv2.INTER_AREA), np.uint8)

"""Cut a found face out of its picture."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from metafas.faces.borders import without_bars
from metafas.faces.find import Face
from metafas.faces.squares import QUARTER_TURN, Square, square_around
from metafas.settings.data import CropSettings

# The detector's box runs from the brows to the chin. Raising it by this share of its side centres the whole face.
FOREHEAD = 0.08


class Crop(NamedTuple):
    pixels: NDArray[np.uint8]  # size × size × 3, RGB
    points: NDArray[np.float32]  # 468 × (x, y, z) in crop widths; x and y are in [0, 1] inside the crop
    region: Square
    confidence: float


def crop_face(picture: NDArray[np.uint8], face: Face, settings: CropSettings) -> Crop:
    x, y = face.box.to_picture(np.array([0.5, 0.5 - FOREHEAD]))
    region = face.box._replace(x=float(x), y=float(y)).grown(settings.margin)
    if settings.inside:
        return _crop_inside(picture, face, region, settings.size)
    return Crop(region.cut(picture, settings.size), _within(region, face), region, face.confidence)


def _crop_inside(picture: NDArray[np.uint8], face: Face, region: Square, size: int) -> Crop:
    """Repeating the edge would make streaks, and an app's bars would look like a bezel. Both stay out."""
    rows, columns = without_bars(picture)
    first, last = np.array([columns.start, rows.start]), np.array([columns.stop, rows.stop])
    extent = np.minimum(max(1, round(region.side)), last - first)
    corner = np.round([region.x, region.y] - extent / 2).astype(int).clip(first, last - extent)
    (left, top), (right, bottom) = corner, corner + extent
    window = Image.fromarray(picture[top:bottom, left:right]).resize(
        (size, size), Image.Resampling.BICUBIC, reducing_gap=3
    )
    upright = np.ascontiguousarray(np.rot90(np.asarray(window), round(region.angle / QUARTER_TURN)))
    squeezed = face._replace(points=(face.points - (*corner, 0)) / (*extent, extent.mean()))
    return Crop(upright, _within(Square(0.5, 0.5, 1, region.angle), squeezed), region, face.confidence)


def whole_crop(picture: NDArray[np.uint8], face: Face, size: int) -> Crop:
    """A picture that came cropped, on black: it is made square and gets no margin."""
    region = square_around(picture)
    return Crop(region.cut(picture, size, black_border=True), _within(region, face), region, face.confidence)


def _within(region: Square, face: Face) -> NDArray[np.float32]:
    points = np.column_stack([region.from_picture(face.points[:, :2]), face.points[:, 2] / region.side])
    return points.astype(np.float32)

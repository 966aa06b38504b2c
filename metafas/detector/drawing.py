"""A picture of a verdict: the box, the words and, for a depth network, the depth that it predicted."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from metafas.detector.scoring import Result
from metafas.faces.recording import Pixels


def drawn(frame: Pixels, result: Result, depth: NDArray[np.float32] | None) -> Image.Image:
    picture, unit = Image.fromarray(frame), max(frame.shape[:2]) / 640
    draw, colour = ImageDraw.Draw(picture), "#19b85a" if result.live else "#f0342b"
    if box := result.box:
        draw.rectangle(
            (box.x, box.y, box.x + box.width, box.y + box.height), outline=colour, width=max(1, round(3 * unit))
        )
    words = result.verdict if result.score is None else f"{result.verdict} {result.score:.3f}"
    draw.text((8 * unit, 6 * unit), words, colour, font_size=max(10, 28 * unit), stroke_width=2, stroke_fill="black")
    if depth is not None:
        side = min(picture.size) // 3
        inset = Image.fromarray((255 * depth.clip(0, 1)).astype(np.uint8)).resize(
            (side, side), Image.Resampling.NEAREST
        )
        picture.paste(inset, (picture.width - side, picture.height - side))
    return picture

"""A picture of a verdict: the box, the words and, for a depth network, the depth that it predicted."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from metafas.detector.results import Box, Result
from metafas.faces.recording import Pixels

COLOURS = {True: "#19b85a", False: "#f0342b"}  # by whether it is live


def drawn(frame: Pixels, result: Result, depth: NDArray[np.float32] | None) -> Image.Image:
    picture, unit = Image.fromarray(frame), max(frame.shape[:2]) / 640
    draw, colour = ImageDraw.Draw(picture), COLOURS[result.live]
    boxes: list[tuple[Box | None, bool]] = [(face.box, bool(face)) for face in result.face_results]
    for box, live in boxes or [(result.box, False)]:
        if box:
            corners = box.x, box.y, box.x + box.width, box.y + box.height
            draw.rectangle(corners, outline=COLOURS[live], width=max(1, round(3 * unit)))
    words = result.verdict if result.score is None else f"{result.verdict} {result.score:.3f}"
    draw.text((8 * unit, 6 * unit), words, colour, font_size=max(10, 28 * unit), stroke_width=2, stroke_fill="black")
    if depth is not None:
        side = min(picture.size) // 3
        inset = Image.fromarray((255 * depth.clip(0, 1)).astype(np.uint8)).resize(
            (side, side), Image.Resampling.NEAREST
        )
        picture.paste(inset, (picture.width - side, picture.height - side))
    return picture

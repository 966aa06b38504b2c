"""What the decoders of pictures and of videos share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]  # height × width × 3, RGB
MAX_PIXELS, MAX_FRAMES = 120_000_000, 200_000


class UnreadableError(Exception):
    """A file, or the rest of it, cannot be decoded. The message holds no path."""


class TooLargeError(UnreadableError):
    """It is past a limit, and not damaged."""


class Recording(NamedTuple):
    length: int
    pixels: int  # of a frame, as the file states them
    frame: Callable[[int], Pixels | None]  # by rising number; None if the file ends before it
    durations: Callable[[], Sequence[float]] | None = None  # of each frame in seconds, if the file says


def check_size(width: int, height: int, frames: int = 1) -> None:
    if width * height > MAX_PIXELS:
        raise TooLargeError(f"more than {MAX_PIXELS:,} pixels")
    if frames > MAX_FRAMES:
        raise TooLargeError(f"more than {MAX_FRAMES:,} frames")

"""What a user may point at: pictures, videos, folders of them, and arrays."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, cast

import numpy as np
from numpy.typing import NDArray

from metafas.data.readers.walk import own_media
from metafas.errors import InputError
from metafas.faces.decode import read_frames
from metafas.faces.recording import MAX_PIXELS, Pixels
from metafas.progress import say

Source = str | os.PathLike[str] | NDArray[np.uint8]
Channels = Literal["rgb", "bgr"]
VIDEO_FRAMES = 9


def expanded(sources: Source | Iterable[Source], channels: Channels | None) -> Iterator[Path | Pixels]:
    """Each file, with folders searched, or each array in RGB."""
    several = isinstance(sources, Iterable) and not isinstance(sources, str | np.ndarray)
    for source in cast(Iterable[object], sources if several else [sources]):
        if isinstance(source, np.ndarray):
            yield _rgb(source, channels)
        elif not isinstance(source, str | os.PathLike):
            raise InputError(f"a source is a path or a NumPy array, and not {type(source).__name__}")
        elif not (path := Path(source).expanduser()).exists():
            raise InputError(f"{path} does not exist")
        elif not path.is_dir():
            yield path
        else:
            names, notes = own_media(path, f"{path}/")
            for note in notes:
                say(note)
            if not names:
                raise InputError(f"{path} has no pictures or videos")
            yield from (path / name for name in names)


def frames_of(source: Path | Pixels) -> Iterator[Pixels]:
    """A picture, or evenly spaced frames of a video."""
    return (
        (pixels for _, pixels in read_frames(source, f"even:{VIDEO_FRAMES}"))
        if isinstance(source, Path)
        else iter([source])
    )


def _rgb(array: NDArray[np.uint8], channels: Channels | None) -> Pixels:
    if channels not in ("rgb", "bgr"):
        raise InputError('an array needs channels="rgb" (as Pillow gives) or channels="bgr" (as OpenCV gives)')
    if array.dtype != np.uint8 or array.ndim != 3 or array.shape[2] != 3 or not 0 < array.size <= 3 * MAX_PIXELS:
        raise InputError(f"an array must be height × width × 3 of uint8, and this is {array.shape} of {array.dtype}")
    return np.ascontiguousarray(array[..., ::-1] if channels == "bgr" else array)

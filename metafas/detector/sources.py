"""What a user may point at: pictures, videos, folders of them, uploads, Pillow images and arrays."""

import inspect
import io
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile

from metafas.datasets.walk import files_below, users_media
from metafas.errors import InputError, user_path
from metafas.faces.decode import Media
from metafas.faces.recording import MAX_PIXELS, Pixels
from metafas.runtime.progress import say

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO | Image.Image | NDArray[np.uint8]
Sources = Source | Iterable[Source]
Channels = Literal["rgb", "bgr"]
MAX_UPLOAD_BYTES = 2**30


def one_source(source: object, channels: Channels | None) -> Media:
    """Exactly one picture or video. Arrays come back in RGB."""
    if _is_collection(source):
        raise InputError(f"score judges one picture or video, and this is a {type(source).__name__}; use score_all")
    if isinstance(media := _media(source, channels), Path) and media.is_dir():
        raise InputError(f"{media} is a folder; use score_all")
    return media


def every_source(sources: Any, channels: Channels | None) -> Iterator[Media]:
    """Each of them, with folders searched."""
    for source in sources if _is_collection(sources) else [sources]:
        if not isinstance(media := _media(source, channels), Path) or not media.is_dir():
            yield media
            continue
        names, notes = users_media(files_below(media), f"{media}/")
        for note in notes:
            say(note)
        if not names:
            raise InputError(f"{media} has no pictures or videos")
        yield from (media / name for name in names)


def _is_collection(source: object) -> bool:
    single = str | bytes | bytearray | memoryview | np.ndarray | Image.Image
    return isinstance(source, Iterable) and not isinstance(source, single) and not hasattr(source, "read")


def _media(source: object, channels: Channels | None) -> Media:
    if isinstance(source, np.ndarray):
        return _rgb(source, channels)
    if isinstance(source, Image.Image):
        if isinstance(source, ImageFile.ImageFile) and source.tile and source.fp is None:
            raise InputError("this Pillow image was closed or verified before it was read; open it again")
        return source
    if isinstance(source, str | os.PathLike):
        if not (path := user_path(source)).exists():
            raise InputError(f"{path} does not exist")
        return path
    if hasattr(source, "read"):
        source = _content(source)
    if not isinstance(source, bytes | bytearray | memoryview):
        raise InputError(
            f"a source is a path, bytes, a binary file, a Pillow image or an array, and not {type(source).__name__}"
        )
    if len(source) > MAX_UPLOAD_BYTES:
        raise InputError(
            f"an upload is larger than the limit of {MAX_UPLOAD_BYTES >> 20} MB; save it and give its path"
        )
    return bytes(source)


def _content(file: Any) -> bytes:
    """From its start, since a web framework has often read it already."""
    if inspect.iscoroutinefunction(file.read):
        raise InputError("this file is asynchronous; give the bytes of `await file.read()`")
    if getattr(file, "closed", False):
        raise InputError("this file is closed; give it while it is open")
    if isinstance(file, io.TextIOBase) or getattr(file, "encoding", None):
        raise InputError('this file is open as text; open it with the mode "rb"')
    if hasattr(file, "seekable") and file.seekable():
        file.seek(0)
    content = bytearray()
    while len(content) <= MAX_UPLOAD_BYTES and (block := file.read(2**20)):
        content += block
    return bytes(content)


def _rgb(array: NDArray[np.uint8], channels: Channels | None) -> Pixels:
    if array.ndim == 4:
        raise InputError(f"this array holds {len(array)} pictures; give list(array) to score_all")
    if channels not in ("rgb", "bgr"):
        raise InputError('an array needs channels="rgb" (as Pillow gives) or channels="bgr" (as OpenCV gives)')
    if array.dtype != np.uint8 or array.ndim != 3 or array.shape[2] != 3 or not 0 < array.size <= 3 * MAX_PIXELS:
        raise InputError(f"an array must be height × width × 3 of uint8, and this is {array.shape} of {array.dtype}")
    return np.ascontiguousarray(array[..., ::-1] if channels == "bgr" else array)

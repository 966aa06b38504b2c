"""The user's copy of PRNet: a clone of its repository with the weights added, or just the three files named here."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from metafas.depth.prnet.checkpoint import FLOAT32, Entry, check_length, read_index, read_tensors
from metafas.depth.prnet.layers import SIZE, tensor_shapes
from metafas.errors import InputError, some

INDEX = Path("Data/net-data/256_256_resfcn256_weight.index")
DATA = Path("Data/net-data/256_256_resfcn256_weight.data-00000-of-00001")
MASK = Path("Data/uv-data/uv_face_mask.png")
ADVICE = (
    "To get PRNet's files, clone https://github.com/YadiraF/PRNet and download the weights "
    f"from a link in its README into {DATA.parent.as_posix()}"
)


def fingerprint(folder: Path) -> str:
    """Check the folder as far as is possible without reading the weights, and return a digest of its contents.

    The index stands in for the weights, as it holds their checksums.
    """
    with _advising():
        _entries(folder)
    mask = read_mask(folder)
    return hashlib.sha256(_find(folder, INDEX).read_bytes() + mask.tobytes()).hexdigest()[:32]


def read_weights(folder: Path) -> dict[str, NDArray[np.float32]]:
    """The network's tensors. The optimiser's state, which is two thirds of the checkpoint, is skipped."""
    with _advising():
        entries = _entries(folder)
        return read_tensors(_find(folder, DATA), entries)


def read_mask(folder: Path) -> NDArray[np.bool_]:
    """Which of the UV map's 256 × 256 points belong to the face."""
    with _advising():
        file = _find(folder, MASK)
        with file.open("rb") as stream:
            try:
                Image.open(stream, formats=["PNG"]).verify()  # decoding alone skips the checksums
                mask = np.asarray(Image.open(stream, formats=["PNG"]).convert("L")) > 127
            except (OSError, SyntaxError, ValueError) as error:
                raise InputError(f"{file} is damaged, or is not a PNG picture") from error
        if mask.shape != (SIZE, SIZE) or not (mask[:-1, :-1] & mask[:-1, 1:] & mask[1:, :-1]).any():
            raise InputError(f"{file} is not PRNet's mask, which is a white area in {SIZE} × {SIZE} pixels")
        return mask


def _entries(folder: Path) -> dict[str, Entry]:
    """The index's entries for the network's tensors, once all are known to be there."""
    index, shapes = _find(folder, INDEX), tensor_shapes()
    entries = read_index(index)
    found = {name: entry.shape for name, entry in entries.items() if entry.dtype == FLOAT32}
    if wrong := [name for name, shape in shapes.items() if found.get(name) != shape]:
        raise InputError(f"{index} is not PRNet's checkpoint: it lacks, or has another shape or type for {some(wrong)}")
    check_length(_find(folder, DATA), entries.values())
    return {name: entries[name] for name in shapes}


def _find(folder: Path, place: Path) -> Path:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    for file in (folder / place, folder / place.name):
        if file.is_file():
            return file
    raise InputError(f"{place.name} is in neither {folder / place.parent} nor {folder}")


@contextmanager
def _advising() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{error}. {ADVICE}") from error

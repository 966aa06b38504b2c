"""The face positions that some datasets ship. They say where to look again when the detector finds nothing."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from metafas.faces.squares import Square

EYES_TO_SIDE = 2.4  # a face's box over the distance between its eyes


def _from_eyes(x1: float, y1: float, x2: float, y2: float) -> Square:
    side = EYES_TO_SIDE * math.hypot(x2 - x1, y2 - y1)
    return Square((x1 + x2) / 2, (y1 + y2) / 2 + side / 5, side)


def _from_corners(x1: float, y1: float, x2: float, y2: float) -> Square:
    return Square((x1 + x2) / 2, (y1 + y2) / 2, (abs(x2 - x1) + abs(y2 - y1)) / 2)


# For each format: whether a row starts with its frame's number, and the square from the next four numbers.
_FORMATS: dict[str, tuple[bool, Callable[[float, float, float, float], Square]]] = {
    "eyes": (True, _from_eyes),  # OULU-NPU
    "hdf5_eyes": (False, _from_eyes),  # 3DMAD
    "corners": (False, _from_corners),  # SiW
    "corners_and_eyes": (True, _from_corners),  # MSU-MFSD
    "box": (True, lambda x, y, width, height: _from_corners(x, y, x + width, y + height)),  # Replay-Attack
}


def annotated_faces(kind: str, file: Path) -> dict[int, Square]:
    """By frame number. Rows of zeros, which mean no face, and rows that make no sense are left out."""
    numbered, square = _FORMATS[kind]
    faces = {}
    for position, row in enumerate(_rows(kind, file)):
        with suppress(ValueError, OverflowError):
            frame, a, b, c, d, *_ = map(float, row if numbered else [position, *row])
            if all(map(math.isfinite, face := square(a, b, c, d))) and face.side > 0:
                faces[int(frame)] = face
    return faces


def _rows(kind: str, file: Path) -> list[Sequence[str | float]]:
    if kind == "hdf5_eyes":
        import h5py  # slow to load

        with h5py.File(file, locking=False) as stored:
            return list(stored.get("Eye_Pos", []))
    return [
        line.replace(",", " ").split() for line in file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    ]

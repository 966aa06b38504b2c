"""Recognise the pictures that a detector learned from, without keeping them."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metafas.faces.recording import Pixels
from metafas.faces.thumbnails import ALIKE, LENGTH, distances, mirrored, thumbnail


def pixel_digest(frame: Pixels) -> str:
    return hashlib.sha256(frame.tobytes()).hexdigest()[:16]


class Seen(NamedTuple):
    """The pictures of one label. Version 1 of the file has digests alone, so it knows only exact copies."""

    digests: frozenset[str]
    thumbnails: NDArray[np.uint8]  # a row each

    def includes(self, frame: Pixels) -> bool:
        """Whether this is one of them, or one that was resized, compressed or mirrored."""
        small = as_rows([thumbnail(frame)])
        near = any((distances(version, self.thumbnails) < ALIKE).any() for version in (small, mirrored(small)))
        return near or (bool(self.digests) and pixel_digest(frame) in self.digests)


def as_rows(thumbnails: Iterable[Pixels]) -> NDArray[np.uint8]:
    return np.array(list(thumbnails), np.uint8).reshape(-1, LENGTH)

"""Find one picture in two files, under both labels or on two sides of the split."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from metafas.data.groups import grouped
from metafas.data.placements import Placement
from metafas.data.pool import Pool
from metafas.faces.thumbnails import ALIKE, LENGTH, distances, mirrored
from metafas.storage.shards import Shards

# Two pictures that match in a mirror are copies if they are this far apart without one. A still scene never is.
UNLIKE = 3 * ALIKE


class Copies(NamedTuple):
    """Pairs of files, by name."""

    certain: list[str]  # the same face pixels, or one is the other's mirror image
    possible: list[str]  # they look alike, as after resizing or compressing, or as frames of a still scene do


def find_copies(pool: Pool, crops: Path) -> Copies:
    """By their looks, videos go by their first face."""
    found, shards = Copies(list(_same_pixels(pool)), []), Shards(crops, "thumbnails", len(pool.digests))
    firsts = [frames[0] for frames in grouped(pool.pictures, lambda picture: picture.file).values()]
    sides = [
        (pictures, shards.take([picture.crop for picture in pictures]).reshape(-1, LENGTH))
        for pictures in grouped(firsts, lambda picture: _side(picture.file)).values()
    ]
    for (pictures, rows), (others, other_rows) in combinations(sides, 2):
        for row, other in _alike(rows, other_rows):
            if pool.digests[pictures[row].crop] != pool.digests[others[other].crop]:
                found.possible.append(_named(pictures[row].file, others[other].file))
        for row, other in _alike(rows, mirrored(other_rows)):
            if (distance := distances(rows[row], other_rows[other])) >= ALIKE:
                pairs = found.certain if distance > UNLIKE else found.possible
                pairs.append(f"{_named(pictures[row].file, others[other].file)} in a mirror")
    return found


def _same_pixels(pool: Pool) -> Iterator[str]:
    told = set()
    for first, *others in grouped(pool.pictures, lambda picture: pool.digests[picture.crop]).values():
        for pair in ((first.file, other.file) for other in others if _side(other.file) != _side(first.file)):
            if pair not in told:
                told.add(pair)
                yield _named(*pair)


def _alike(rows: NDArray[np.uint8], others: NDArray[np.uint8]) -> Iterator[tuple[int, int]]:
    """For each of the `others` that is like one of the `rows`, the numbers of that row and of itself."""
    cv2.setRNGSeed(0)  # of the search trees
    for match in cv2.FlannBasedMatcher().match(others.astype(np.float32), rows.astype(np.float32)):
        if match.distance < ALIKE * LENGTH**0.5:
            yield match.trainIdx, match.queryIdx


def _side(file: Placement) -> tuple[str, str, str]:
    return file.set, file.role, file.label


def _named(*files: Placement) -> str:
    return " with ".join(f"{file.path} ({file.label}, {file.set})" for file in files)

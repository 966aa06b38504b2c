"""Find one picture in two files, under both labels or on two sides of the split."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np

from metafas.data.groups import grouped
from metafas.data.placements import Placement
from metafas.data.pool import Pool
from metafas.storage.shards import Shards

# Between two thumbnails, in levels of 255 (root mean square). Among real captures, resizing and compressing moved
# one by up to 2, and different people in one studio were 5.8 apart or more.
ALIKE = 2.5


def copies(pool: Pool) -> Iterator[str]:
    """The names of each pair of files with the same face pixels."""
    told = set()
    for first, *others in grouped(pool.pictures, lambda picture: pool.digests[picture.crop]).values():
        for pair in ((first.file, other.file) for other in others if _side(other.file) != _side(first.file)):
            if pair not in told:
                told.add(pair)
                yield _named(*pair)


def near_copies(pool: Pool, crops: Path) -> Iterator[str]:
    """The same for other files that look alike, as after resizing or compressing. Videos go by their first face."""
    thumbnails = Shards(crops, "thumbnails", len(pool.digests))
    firsts = [own[0] for own in grouped(pool.pictures, lambda picture: picture.file).values()]
    sides = [
        (own, thumbnails.take([picture.crop for picture in own]).reshape(len(own), -1).astype(np.float32))
        for own in grouped(firsts, lambda picture: _side(picture.file)).values()
    ]
    cv2.setRNGSeed(0)  # of the search trees
    for (known, index), (others, queries) in combinations(sides, 2):
        for match in cv2.FlannBasedMatcher().match(queries, index):
            one, two = known[match.trainIdx], others[match.queryIdx]
            if match.distance < ALIKE * index.shape[1] ** 0.5 and pool.digests[one.crop] != pool.digests[two.crop]:
                yield _named(one.file, two.file)


def _side(file: Placement) -> tuple[str, str, str]:
    return file.set, file.role, file.label


def _named(*files: Placement) -> str:
    return " with ".join(f"{file.path} ({file.label}, {file.set})" for file in files)

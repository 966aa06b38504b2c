"""Faults of the data that must be found before training: too many lost files, and one picture in two places."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from metafas.episodes.fold import FoldData
from metafas.errors import InputError
from metafas.faces.thumbnails import ALIKE, LENGTH, distances, mirrored
from metafas.records.split import Placement
from metafas.runtime.shards import Shards
from metafas.runtime.sorting import grouped


def refuse_heavy_losses(data: FoldData, most_lost: float) -> None:
    """Each file counts by the share of its frames that it lost. One bad file never stops a run."""
    kept, lost = Counter(picture.file for picture in data.pictures), Counter(file for _, file in data.lost)
    for (name, way), files in grouped(kept + lost, lambda file: (file.set, file.way)).items():
        loss = sum(lost[file] / (lost[file] + kept[file]) for file in files)
        if loss > max(1, most_lost * len(files)):
            raise InputError(
                f"in the {name} set, {loss / len(files):.0%} of the way {way} is unreadable or has no face. See "
                f"outputs/crop/skipped.csv; mend those files, or raise check.most_lost from {most_lost:g}"
            )


# Two pictures that match in a mirror are copies if they are this far apart without one. A still scene never is.
UNLIKE = 3 * ALIKE


class Copies(NamedTuple):
    """Pairs of files, by name."""

    certain: list[str]  # the same face pixels, or one is the other's mirror image
    possible: list[str]  # they look alike, as after resizing or compressing, or as frames of a still scene do


def find_copies(data: FoldData, crops: Path) -> Copies:
    """By their looks, videos go by their first face."""
    found, shards = Copies(list(_same_pixels(data)), []), Shards(crops, "thumbnails", len(data.digests))
    firsts = [frames[0] for frames in grouped(data.pictures, lambda picture: picture.file).values()]
    sides = [
        (pictures, shards.take([picture.crop for picture in pictures]).reshape(-1, LENGTH))
        for pictures in grouped(firsts, lambda picture: _side(picture.file)).values()
    ]
    for (pictures, rows), (others, other_rows) in combinations(sides, 2):
        for row, other in _alike(rows, other_rows):
            if data.digests[pictures[row].crop] != data.digests[others[other].crop]:
                found.possible.append(_named(pictures[row].file, others[other].file))
        for row, other in _alike(rows, mirrored(other_rows)):
            if (distance := distances(rows[row], other_rows[other])) >= ALIKE:
                pairs = found.certain if distance > UNLIKE else found.possible
                pairs.append(f"{_named(pictures[row].file, others[other].file)} in a mirror")
    return found


def _same_pixels(data: FoldData) -> Iterator[str]:
    told = set()
    for first, *others in grouped(data.pictures, lambda picture: data.digests[picture.crop]).values():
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

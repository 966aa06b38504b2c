"""Find a picture's main face, however small, tight or turned it is."""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metafas.faces.detect import BoxDetector
from metafas.faces.landmarks import MeshFitter
from metafas.faces.squares import Square, square_around

QUARTER_TURN = math.pi / 2
EYE_CORNERS = [33, 263]
# Neither model is enough alone: the mesh rejects profiles, and the detector accepts cups and upside-down faces.
# Confidence is the mesh's logit plus this many times the detector's.
DETECTOR_WEIGHT = 5
FAINT = -8
PLAUSIBLE = 2  # above things that are not faces
LIKELY = 12  # for turned views and tiles, which give many more chances of a false alarm
SURE = 22  # above upside-down faces
SMALLEST = 0.15


class Face(NamedTuple):
    box: Square  # turned by whole quarters, so that the face is upright in it
    points: NDArray[np.float64]  # as in `Mesh`
    confidence: float


class FaceFinder:
    """Threads may share one."""

    def __init__(self, models: Path) -> None:
        self._detect, self._fit = BoxDetector(models), MeshFitter(models)

    def __call__(self, picture: NDArray[np.uint8]) -> Face | None:
        """The largest face in an RGB picture, if there is one."""
        return _Search(picture, self._detect, self._fit).main()

    def every(self, picture: NDArray[np.uint8], *, small: bool = False) -> list[Face]:
        """The main face first, and then each other, however it is turned.

        Others must be wider than `SMALLEST` of the picture's longer side, unless `small` ones are asked for.
        """
        search, whole = _Search(picture, self._detect, self._fit), square_around(picture)
        if not (main := search.main()):
            return []
        kept = [main]

        def is_new(box: Square) -> bool:
            apart = all(math.dist(box[:2], other.box[:2]) > max(box.side, other.box.side) / 2 for other in kept)
            return apart and (small or box.side > SMALLEST * whole.side)

        views = _turned(whole) + (list(_tiles(whole, 2)) if small else [])
        for face in chain(search.faces([whole], PLAUSIBLE, is_new), search.faces(views, LIKELY, is_new)):
            kept.append(face)  # one at a time, since `is_new` reads them
        return kept

    def faint(self, picture: NDArray[np.uint8]) -> list[Face]:
        """The largest face on weaker evidence, for a picture that the user says has one."""
        return list(islice(_Search(picture, self._detect, self._fit).faces([square_around(picture)], FAINT), 1))

    def within(self, picture: NDArray[np.uint8], box: Square) -> Face | None:
        """The largest face whose centre is in `box`."""
        faces = _Search(picture, self._detect, self._fit).faces([box.grown(2)], PLAUSIBLE)
        return next(
            (face for face in faces if max(abs(face.box.x - box.x), abs(face.box.y - box.y)) < box.side / 2), None
        )

    def at(self, picture: NDArray[np.uint8], box: Square) -> Face | None:
        """The face that an annotation puts at `box`, if either model sees one there."""
        if box.side > 2 * max(picture.shape):
            return None
        face = self.within(picture, box) or self.known(picture, box)
        return face if face.confidence > 0 else None

    def known(self, picture: NDArray[np.uint8], box: Square) -> Face:
        """The mesh of an upright face that is taken to be at `box`, with no detection."""
        mesh = self._fit(picture, box)
        return Face(box, mesh.points, mesh.logit)


class _Search:
    """In one picture. It looks at no view and no box twice."""

    def __init__(self, picture: NDArray[np.uint8], detect: BoxDetector, fit: MeshFitter) -> None:
        self._whole = square_around(picture)
        self._detect, self._fit = cache(partial(detect, picture)), cache(partial(fit, picture))

    def main(self) -> Face | None:
        face = self._anywhere()
        if face and face.box.angle:  # look again with the face upright, as boxes are otherwise off centre
            return self._largest([self._whole._replace(angle=face.box.angle)], PLAUSIBLE) or face
        return face

    def faces(self, views: list[Square], floor: float, wanted: Callable[[Square], bool] = bool) -> Iterator[Face]:
        """From the largest down."""
        detections = [detection for view in views for detection in self._detect(view)]
        for box, logit in sorted(detections, key=lambda detection: -detection.box.side):
            if not wanted(box):
                continue
            mesh = self._fit(box)
            if (confidence := mesh.logit + DETECTOR_WEIGHT * logit) >= floor:
                across, down = np.diff(mesh.points[EYE_CORNERS, :2], axis=0)[0]
                turns = round(math.atan2(down, across) / QUARTER_TURN)
                yield Face(box._replace(angle=turns * QUARTER_TURN), mesh.points, confidence)

    def _anywhere(self) -> Face | None:
        face = self._largest([self._whole], PLAUSIBLE)
        if face and face.confidence >= SURE:
            return face
        # It may be a tight crop, or lie on its side or upside down.
        padded = self._largest([self._whole.grown(1.6)], PLAUSIBLE)
        turned = [self._largest([view], LIKELY) for view in _turned(self._whole)]
        if faces := list(filter(None, [face, padded, *turned])):
            return max(faces, key=lambda face: face.confidence)
        return next(filter(None, (self._largest(list(_tiles(self._whole, parts)), LIKELY) for parts in (2, 4))), None)

    def _largest(self, views: list[Square], floor: float) -> Face | None:
        return next(self.faces(views, floor), None)


def _turned(view: Square) -> list[Square]:
    return [view._replace(angle=turns * QUARTER_TURN) for turns in (1, 2, 3)]


def _tiles(whole: Square, parts: int) -> Iterator[Square]:
    """Squares of 1/`parts` of the picture's longer side, which cover it and overlap by half."""
    side = whole.side / parts

    def centres(length: float) -> list[float]:
        count = max(1, math.ceil(2 * length / side) - 1)
        return [length * (index + 1) / (count + 1) for index in range(count)]

    return (Square(x, y, side) for y in centres(2 * whole.y) for x in centres(2 * whole.x))

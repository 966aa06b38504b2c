"""Find a picture's faces, however small, tight or turned they are, and choose those that count."""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metafas.faces.detect import BoxDetector, Detection
from metafas.faces.landmarks import MeshFitter
from metafas.faces.squares import QUARTER_TURN, Square, square_around
from metafas.runtime.parallel import has_spare_core, side_by_side

# Points of the mesh.
EYE_CORNERS = [33, 263]
BROWS_EYES_AND_NOSE = [105, 334, 159, 386, 4]

# Neither model is enough alone: the mesh rejects profiles, and the detector accepts cups and upside-down faces.
# Confidence is the mesh's logit plus this many times the detector's.
DETECTOR_WEIGHT = 5
FAINT = -8
PLAUSIBLE = 2  # above things that are not faces
LIKELY = 12  # for turned views and scans, which give many more chances of a false alarm
SURE = 22  # above upside-down faces

# The narrowest face that counts: so many pixels, and this share of the picture's longer side. Face matchers stop
# near there. Azure's, for one, takes 36 pixels in a picture of up to 1,920, and proportionally more in a larger one.
SMALLEST_PIXELS, SMALLEST_SHARE = 32, 1 / 60


class Face(NamedTuple):
    box: Square  # turned by whole quarters, so that the face is upright in it
    points: NDArray[np.float64]  # as in `Mesh`
    confidence: float


def smallest_face(picture: NDArray[np.uint8]) -> float:
    return max(SMALLEST_PIXELS, SMALLEST_SHARE * max(picture.shape[:2]))


def why_unusable(face: Face, picture: NDArray[np.uint8]) -> str | None:
    """Why no face matcher could use this face, in words for the person at the camera. None if one could."""
    points = face.points[BROWS_EYES_AND_NOSE, :2]
    if (points < 0).any() or (points > picture.shape[1::-1]).any():
        return "the face is cut off by the edge of the picture; move to the middle"
    if face.box.side < smallest_face(picture):
        return "the face is too small; come closer"
    return None


class FaceFinder:
    """Pictures are RGB. Threads may share one finder."""

    def __init__(self, models: Path) -> None:
        self._detect, self._fit = BoxDetector(models), MeshFitter(models)

    def __call__(self, picture: NDArray[np.uint8]) -> Face | None:
        """The first face that `choose` would give, at less cost."""
        search = _Search(picture, self._detect, self._fit)
        main = search.main()
        return _usable(search.every(), picture)[0] if main and why_unusable(main, picture) else main

    def choose(
        self, picture: NDArray[np.uint8], box: Square | None = None, meanwhile: Callable[[Face], object] | None = None
    ) -> list[Face]:
        """The faces that count: each that a face matcher could use, the main one first, or else the one in `box`.

        Where there are faces but none is usable, it gives the main one, and `why_unusable` says what is wrong.
        If a core is spare, that looks for further faces while `meanwhile` gets the first, which is mostly the only one.
        """
        if box:
            return [face] if (face := self._within(picture, box)) else []
        search = _Search(picture, self._detect, self._fit)
        if meanwhile and has_spare_core() and (main := search.main()):
            return _usable(side_by_side(partial(meanwhile, main), search.every)[1], picture)
        return _usable(search.every(), picture)

    def faint(self, picture: NDArray[np.uint8]) -> Face | None:
        """The likeliest face on weaker evidence, for a picture that the user says has one."""
        return _Search(picture, self._detect, self._fit).likeliest(FAINT)

    def at(self, picture: NDArray[np.uint8], box: Square) -> Face | None:
        """The face that an annotation puts at `box`, if either model sees one there."""
        if box.side > 2 * max(picture.shape):
            return None
        face = self._within(picture, box) or self.known(picture, box)
        return face if face.confidence > 0 else None

    def known(self, picture: NDArray[np.uint8], box: Square) -> Face:
        """The mesh of an upright face that is taken to be at `box`, with no detection."""
        mesh = self._fit(picture, box)
        return Face(box, mesh.points, mesh.logit)

    def _within(self, picture: NDArray[np.uint8], box: Square) -> Face | None:
        """The largest face whose centre is in `box`."""
        search = _Search(picture, self._detect, self._fit)
        for face in search.confirmed(search.detect(box.grown(2)), PLAUSIBLE):
            if max(abs(face.box.x - box.x), abs(face.box.y - box.y)) < box.side / 2:
                return face
        return None


def _usable(faces: list[Face], picture: NDArray[np.uint8]) -> list[Face]:
    return [face for face in faces if not why_unusable(face, picture)] or faces[:1]


class _Search:
    """In one picture. It looks at no view and no box twice."""

    def __init__(self, picture: NDArray[np.uint8], detect: BoxDetector, fit: MeshFitter) -> None:
        self._whole = square_around(picture)
        self._turned = [self._whole._replace(angle=turns * QUARTER_TURN) for turns in (1, 2, 3)]
        self.detect, self._fit = cache(partial(detect, picture)), cache(partial(fit, picture))
        self._scan = partial(detect.scan, picture, smallest_face(picture))
        self._scans: dict[float, list[Detection]] = {}

    def main(self) -> Face | None:
        face = self._anywhere()
        if face and face.box.angle:  # look again with the face upright, as boxes are otherwise off centre
            return self.largest(self._whole._replace(angle=face.box.angle), PLAUSIBLE) or face
        return face

    def every(self) -> list[Face]:
        """The main face, other large ones however they are turned, and small ones that stand as the main one does."""
        if not (main := self.main()):
            return []
        faces = [main]

        def is_new(box: Square) -> bool:
            return not any(_same_box(box, face.box) for face in faces)

        turned = [detection for view in self._turned for detection in self.detect(view)]
        small = self._small(0) + (self._small(main.box.angle) if main.box.angle else [])
        for detections, floor in ((small, LIKELY), (self.detect(self._whole), PLAUSIBLE), (turned, LIKELY)):
            for face in self.confirmed(detections, floor, is_new):
                known = next((number for number, other in enumerate(faces) if _same_face(face, other)), None)
                if known is None:
                    faces.append(face)  # one at a time, since `is_new` reads them
                elif faces[known].confidence < min(face.confidence, LIKELY):  # a doubtful box may span two faces
                    faces[known] = face
        # In a wide view, a face's box swells towards its neighbour.
        return [self._close_up(face) for face in faces] if len(faces) > 1 else faces

    def _close_up(self, face: Face) -> Face:
        """The same face, found again in a view that its mesh fills."""
        low, high = face.points[:, :2].min(axis=0), face.points[:, :2].max(axis=0)
        x, y = (low + high) / 2
        again = self.confirmed(self.detect(Square(x, y, 2 * (high - low).max(), face.box.angle)), PLAUSIBLE)
        return next((closer for closer in again if _same_face(closer, face)), face)

    def likeliest(self, floor: float) -> Face | None:
        faces = self.confirmed(self.detect(self._whole) + self._small(0), floor)
        return max(faces, key=lambda face: face.confidence, default=None)

    def largest(self, view: Square, floor: float) -> Face | None:
        return next(self.confirmed(self.detect(view), floor), None)

    def confirmed(
        self, detections: list[Detection], floor: float, wanted: Callable[[Square], bool] = bool
    ) -> Iterator[Face]:
        """Those whose confidence reaches `floor`, from the largest down."""
        for box, logit in sorted(detections, key=lambda detection: -detection.box.side):
            if not wanted(box):
                continue
            mesh = self._fit(box)
            if (confidence := mesh.logit + DETECTOR_WEIGHT * logit) >= floor:
                across, down = np.diff(mesh.points[EYE_CORNERS, :2], axis=0)[0]
                turns = round(math.atan2(down, across) / QUARTER_TURN)
                yield Face(box._replace(angle=turns * QUARTER_TURN), mesh.points, confidence)

    def _anywhere(self) -> Face | None:
        face = self.largest(self._whole, PLAUSIBLE)
        if face and face.confidence >= SURE:
            return face
        # It may be a tight crop, or lie on its side or upside down.
        padded = self.largest(self._whole.grown(1.6), PLAUSIBLE)
        turned = [self.largest(view, LIKELY) for view in self._turned]
        if faces := list(filter(None, [face, padded, *turned])):
            return max(faces, key=lambda face: face.confidence)
        return next(self.confirmed(self._small(0), LIKELY), None)

    def _small(self, angle: float) -> list[Detection]:
        """A scan's boxes are rough, so each is found again in a view of its own."""
        if angle not in self._scans:
            self._scans[angle] = []
            for rough in self._scan(angle):
                again = self.detect(rough.box._replace(angle=angle).grown(3))
                self._scans[angle].append(next((each for each in again if _overlapping(each.box, rough.box)), rough))
        return self._scans[angle]


def _same_box(one: Square, other: Square) -> bool:
    small, large = sorted((one.side, other.side))
    return math.dist((one.x, one.y), (other.x, other.y)) <= large / 5 and small > large / 1.5


def _overlapping(one: Square, other: Square) -> bool:
    small, large = sorted((one.side, other.side))
    return math.dist((one.x, one.y), (other.x, other.y)) <= small / 2 and small > large / 2


def _same_face(one: Face, other: Face) -> bool:
    """Boxes can overlap and still be of two faces, as with a photo held before the cheek. Meshes cannot."""
    centres = (face.points[:, :2].mean(axis=0) for face in (one, other))
    small, large = sorted((one.box.side, other.box.side))
    if math.cos(one.box.angle - other.box.angle) < 0.5:  # a face is often seen upside down too, a little higher
        return math.dist(*centres) <= 0.6 * large and small > large / 2.5
    return math.dist(*centres) <= large / 3 and small > large / 2.5

"""From a picture or video to a verdict. Scoring changes nothing, and a file's verdict depends on that file alone."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from metafas.data.crops import NO_FACE, UNREADABLE
from metafas.data.labels import ATTACK, LIVE
from metafas.detector.files import frames_of
from metafas.detector.runner import Runner
from metafas.detector.stored import Contents
from metafas.faces.crop import Crop, crop_face
from metafas.faces.find import Face, FaceFinder
from metafas.faces.model_files import face_models
from metafas.faces.recording import Pixels, UnreadableError
from metafas.faces.squares import Square


class Box(NamedTuple):
    """In pixels of the upright picture, from its top left."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def of(cls, square: Square) -> "Box":
        return cls(
            *(
                round(value)
                for value in (square.x - square.side / 2, square.y - square.side / 2, square.side, square.side)
            )
        )


class Result(NamedTuple):
    path: str  # empty for an array
    verdict: str  # live, attack, no_face or unreadable
    score: float | None = None  # higher is more likely live
    box: Box | None = None  # of the face that decided
    faces: int = 0

    @property
    def live(self) -> bool:
        return self.verdict == LIVE

    def __bool__(self) -> bool:
        """So that `if detector.score(...)` cannot let an attack in."""
        return self.live


class Look(NamedTuple):
    """The least live face of one frame."""

    score: float  # minus infinity if it has none
    frame: Pixels
    face: Face | None = None
    crop: Crop | None = None
    faces: int = 0


class Scorer:
    """Threads may share one."""

    def __init__(self, contents: Contents, runner: Runner) -> None:
        self._contents, self._runner, self.find = contents, runner, FaceFinder(face_models())

    def look(self, frame: Pixels, faces: Sequence[Face]) -> Look:
        """A live person can hold up someone else's photo, so a frame is only as live as its least live face."""
        model, looks = self._contents.model, []
        for face in faces:
            crop = crop_face(frame, face, model.crop)
            (score,) = self._runner.scores(model.weights, self._runner.inputs([crop.pixels]))
            looks.append(Look(float(score), frame, face, crop, len(faces)))
        return min(looks, key=lambda look: look.score, default=Look(-math.inf, frame))

    def judge(self, source: Path | Pixels, box: Box | None) -> tuple[Result, Look | None]:
        """A video gets the score that most of its frames reach; a frame without a face reaches none."""
        path = str(source) if isinstance(source, Path) else ""
        try:
            looks = [self.look(frame, self._faces(frame, box)) for frame in frames_of(source)]
        except UnreadableError:
            return Result(path, UNREADABLE), None
        look = sorted(looks, key=lambda look: -look.score)[len(looks) // 2]
        if not look.face:
            return Result(path, NO_FACE), look
        verdict = LIVE if look.score >= self._contents.threshold else ATTACK
        return Result(path, verdict, look.score, Box.of(look.face.box), look.faces), look

    def _faces(self, frame: Pixels, box: Box | None) -> list[Face]:
        if not box:
            return self.find.every(frame)
        face = self.find.within(
            frame, Square(box.x + box.width / 2, box.y + box.height / 2, min(max(box[2:]), max(frame.shape)))
        )
        return [face] if face else []

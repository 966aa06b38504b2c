"""What a detector says of a picture or video."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, NoReturn

from metafas.errors import InputError
from metafas.faces.squares import Square
from metafas.records.crops import NO_FACE, UNREADABLE
from metafas.records.labels import ATTACK, LIVE

RETAKE = "retake"
VERDICTS = (LIVE, ATTACK, RETAKE, NO_FACE, UNREADABLE)


class Box(NamedTuple):
    """In pixels of the upright picture, from its top left."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def of(cls, square: Square) -> Box:
        side = round(square.side)
        return cls(round(square.x - square.side / 2), round(square.y - square.side / 2), side, side)

    @classmethod
    def parse(cls, text: str) -> Box:
        if not re.fullmatch(r"(-?[0-9]{1,9}, *){2}[1-9][0-9]{0,8}, *[1-9][0-9]{0,8}", text):
            raise InputError(
                "a box is four whole numbers, such as 200,100,160,160: x, y, and a positive width and height"
            )
        return cls(*map(int, text.split(",")))


class FaceResult(NamedTuple):
    """The verdict on one face. It is true only if live."""

    verdict: str  # live or attack
    score: float
    box: Box

    def __bool__(self) -> bool:
        return self.verdict == LIVE


class Result(NamedTuple):
    """The verdict on one picture or video. It is true only if live, so `if detector.score(...)` lets no attack in."""

    path: str  # empty unless the source was a path
    verdict: str  # live, attack, retake, no_face or unreadable
    score: float | None = None  # higher is more likely live; only live and attack have one
    box: Box | None = None  # of the face that decided
    faces: int = 0  # how many were judged
    reason: str | None = None  # why the verdict is neither live nor attack
    face_results: tuple[FaceResult, ...] = ()  # in a video, those of the frame that decided
    detector: str = ""  # its digest
    threshold: float | None = None

    @property
    def live(self) -> bool:
        return self.verdict == LIVE

    def __bool__(self) -> bool:
        return self.live

    def as_dict(self) -> dict[str, Any]:
        """With named fields throughout, for JSON."""
        box = self.box._asdict() if self.box else dict.fromkeys(Box._fields)
        faces = [{"verdict": face.verdict, "score": face.score, **face.box._asdict()} for face in self.face_results]
        verdict = {"path": self.path, "verdict": self.verdict, "score": self.score, "faces": self.faces}
        judge = {"detector": self.detector, "threshold": self.threshold}
        return {**verdict, **box, "reason": self.reason, "face_results": faces, **judge}


class Suggestion(NamedTuple):
    """A picture that is worth labelling."""

    result: Result
    why: str

    def as_dict(self) -> dict[str, Any]:
        return self.result.as_dict() | {"why": self.why}


class Results:
    """A result for each file, in order. They are worked out as they are first read, and can be read again."""

    def __init__(self, results: Iterator[Result]) -> None:
        self._unread, self._read = results, list[Result]()

    def __next__(self) -> Result:
        self._read.append(next(self._unread))
        return self._read[-1]

    def __iter__(self) -> Iterator[Result]:
        # An ordinary iterator would be empty the second time, and `all` of nothing is true.
        yield from list(self._read)
        for result in self._unread:
            self._read.append(result)
            yield result

    @property
    def live(self) -> bool:
        """Whether there is a result, and every one is live."""
        return all(self) and bool(self._read)

    def __bool__(self) -> NoReturn:
        raise TypeError("these are many results, and not one; look at each, or use .live")

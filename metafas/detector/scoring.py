"""From a picture or video to a verdict. Scoring changes nothing, and a file's verdict depends on that file alone."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from metafas.detector.crop_model import CropModel, Inputs
from metafas.detector.motion import Motion
from metafas.detector.results import RETAKE, Box, FaceResult, Result
from metafas.errors import InputError
from metafas.faces.crop import Crop, crop_face
from metafas.faces.decode import Media, frame_of, opened
from metafas.faces.find import Face, FaceFinder, why_unusable
from metafas.faces.model_files import face_models
from metafas.faces.quality import POOR, UNUSABLE, Quality, discounted, quality_of
from metafas.faces.recording import MAX_FRAMES, Pixels, Recording, TooLargeError, UnreadableError
from metafas.faces.squares import Square
from metafas.records.crops import NO_FACE, UNREADABLE
from metafas.records.labels import ATTACK, LIVE
from metafas.runtime.parallel import in_order, sharing_cores
from metafas.settings.machine import Machine

FEWEST_FRAMES = 9  # that are judged of a video
# The most between two of them. Attacks for longer than that reject a video, so a second of attack always does.
WIDEST_GAP_SECONDS, WIDEST_GAP_FRAMES = 0.5, 15
SURELY_ATTACK = 0.1  # a score so low that a poor picture does not explain it

_finder = cache(FaceFinder)


class FaceScore(NamedTuple):
    face: Face
    crop: Crop
    inputs: Inputs  # what the network takes of it
    score: float
    quality: Quality | None  # if the detector judges by a face's surroundings

    def scored(self, score: float) -> FaceScore:
        """The same face, to which a network gave this score."""
        if not math.isfinite(score):
            raise InputError("the detector gave a score that is no number; it is damaged")
        return self._replace(score=discounted(score, self.quality.discount) if self.quality else score)

    def fault(self, limits: Quality) -> str | None:
        return self.quality.fault(limits) if self.quality else None


class FrameScore(NamedTuple):
    """A live person can hold up someone else's photo, so a frame is only as live as its least live face."""

    number: int
    faces: list[FaceScore]  # the main one first
    unusable: str | None  # why it cannot be judged

    @property
    def judged(self) -> bool:
        return bool(self.faces) and not self.unusable

    @property
    def least_live(self) -> FaceScore:
        return min(self.faces, key=lambda face: face.score)

    @property
    def score(self) -> float:
        return self.least_live.score if self.judged else -math.inf


class Judgement(NamedTuple):
    result: Result
    frame: FrameScore | None  # the one that decided
    score: float  # the file is live at any threshold up to this, which is -inf if there is none


class Limits(NamedTuple):
    """Of one file, so that it cannot keep a service busy for long."""

    pixels: int  # of a picture or frame
    frames: int
    video_pixels: int  # of all frames together
    faces: int  # in all the frames that are judged

    def check(self, **counts: int) -> None:
        for name, count in counts.items():
            if count > (limit := getattr(self, name)):
                raise TooLargeError(f"it has {count:,} {name.replace('_', ' ')}, and the limit is {limit:,}")


class Scorer:
    """Threads may share one."""

    def __init__(self, model: CropModel) -> None:
        self.model, self.description, self.find = model, model.description, _finder(face_models())

    def judge(self, source: Media, box: Box | None = None, limits: Limits | None = None) -> Judgement:
        return judge_together([self], source, box, limits)[0]

    def score_frame(
        self, frame: Pixels, faces: Sequence[Face], number: int = 0, shared: dict[Hashable, FaceScore] | None = None
    ) -> FrameScore:
        """`shared` keeps the crops and features of this frame for other detectors."""
        shared, scored = {} if shared is None else shared, []
        for face in faces:
            unscored = self.prepared(frame, shared, face)
            scored.append(unscored.scored(self.model.score(unscored.inputs)))
        faults = (why_unusable(each.face, frame) or each.fault(UNUSABLE) for each in scored)
        return FrameScore(number, scored, next(filter(None, faults), None))

    def prepared(self, frame: Pixels, shared: dict[Hashable, FaceScore], face: Face) -> FaceScore:
        """All but the score, which is most of the work."""
        if (key := (face.box, face.confidence, self.description.crop, self.model.backbone)) not in shared:
            crop = crop_face(frame, face, self.description.crop)
            quality = quality_of(face, frame) if self.description.crop.inside else None
            shared[key] = FaceScore(face, crop, self.model.inputs(crop.pixels), math.nan, quality)
        return shared[key]

    def judgement(self, blank: Result, frame: FrameScore, *, frozen: bool) -> Judgement:
        """Of a file in which this frame decides, and has a face."""
        verdict, result = self._verdict(frame.score), blank._replace(box=Box.of(frame.least_live.face.box))
        reason = frame.unusable
        if not reason and verdict == ATTACK and frame.score > SURELY_ATTACK:
            reason = frame.least_live.fault(POOR)
        if verdict == LIVE and frozen:
            reason = "the video is one frozen picture; record it again"
        if reason:
            result = result._replace(verdict=RETAKE, reason=reason)
        else:
            faces = tuple(FaceResult(self._verdict(f.score), f.score, Box.of(f.face.box)) for f in frame.faces)
            result = result._replace(verdict=verdict, score=frame.score, faces=len(faces), face_results=faces)
        return Judgement(result, frame, -math.inf if frozen else frame.score)

    def _verdict(self, score: float) -> str:
        return LIVE if score >= self.description.threshold else ATTACK


def judge_together(
    scorers: Sequence[Scorer],
    source: Media,
    box: Box | None = None,
    limits: Limits | None = None,
    on_frame: Callable[[Pixels], None] = lambda frame: None,
) -> list[Judgement]:
    """The file is decoded once, and its faces are found once. Past `limits`, it raises `TooLargeError`."""
    path = str(source) if isinstance(source, Path) else ""
    blanks = [Result(path, "", detector=s.description.digest, threshold=s.description.threshold) for s in scorers]
    frames: list[dict[int, FrameScore]] = [{} for _ in scorers]
    motions, face_count = [Motion() for _ in scorers], 0
    try:
        with sharing_cores(Machine().cores), opened(source) as recording:
            length, size = recording.length, recording.pixels
            if limits:
                limits.check(pixels=size, frames=length, video_pixels=size * length)
            numbers, seconds = _sampled(recording)
            for number in dict.fromkeys(numbers):
                pixels = frame_of(recording, number)
                shared: dict[Hashable, FaceScore] = {}
                prepare = partial(scorers[0].prepared, pixels, shared)
                faces = scorers[0].find.choose(pixels, _square(box, pixels) if box else None, prepare)
                face_count += max(1, len(faces))  # searching an empty frame takes time too
                if limits:
                    limits.check(pixels=pixels.size // 3, faces=face_count)
                for scorer, judged, motion in zip(scorers, frames, motions, strict=True):
                    judged[number] = scorer.score_frame(pixels, faces, number, shared)
                    if length > 1 and judged[number].judged:
                        motion.watch(pixels, faces[0].box)
                on_frame(pixels)
    except UnreadableError as error:
        if limits and isinstance(error, TooLargeError):
            raise
        return [Judgement(blank._replace(verdict=UNREADABLE, reason=str(error)), None, -math.inf) for blank in blanks]
    judgements = []
    for scorer, blank, judged, motion in zip(scorers, blanks, frames, motions, strict=True):
        frame = _deciding([judged[number] for number in numbers], seconds / len(numbers))
        if frame.faces:
            judgements.append(scorer.judgement(blank, frame, frozen=motion.frozen(seconds)))
        else:
            where = "in that box" if box else "in the picture" if len(judged) == 1 else "in too much of the video"
            result = blank._replace(verdict=NO_FACE, reason=f"no face was found {where}")
            judgements.append(Judgement(result, frame, -math.inf))
    return judgements


def a_file_per_core[T, R](work: Callable[[T], R], files: Sequence[T]) -> Iterator[R]:
    """One file is done in the calling thread, whose face models may be loaded already."""
    return in_order(work, files, min(Machine().cores, len(files))) if len(files) > 1 else map(work, files)


def _square(box: Box, frame: Pixels) -> Square:
    return Square(box.x + box.width / 2, box.y + box.height / 2, min(max(box.width, box.height), max(frame.shape)))


def _sampled(recording: Recording) -> tuple[list[int], float]:
    """The number of the frame that shows at each of some evenly spaced moments, and the length in seconds."""
    if recording.length == 1:
        return [0], 1
    ends = np.cumsum(recording.durations() if recording.durations else [1 / 30] * recording.length)
    by_time = min(math.ceil(ends[-1] / WIDEST_GAP_SECONDS), MAX_FRAMES)
    count = max(FEWEST_FRAMES, by_time, math.ceil(recording.length / WIDEST_GAP_FRAMES))
    moments = (np.arange(count) + 0.5) * ends[-1] / count
    return list(map(int, np.searchsorted(ends, moments))), float(ends[-1])


def _deciding(frames: Sequence[FrameScore], gap: float) -> FrameScore:
    """A video's score is one that most of its frames reach, and that no sustained stretch falls short of.

    `gap` is the seconds between frames. One that cannot be judged reaches no score, and does not part its neighbours.
    """
    middle = sorted(frames, key=lambda frame: (-frame.score, not frame.faces))[len(frames) // 2]
    judged = [frame for frame in frames if frame.judged]
    length = max(2, math.floor(WIDEST_GAP_SECONDS / gap) + 1)
    stretches = (judged[first : first + length] for first in range(len(judged) - length + 1))
    best_of_each = [max(stretch, key=lambda frame: frame.score) for stretch in stretches]
    return min([middle, *best_of_each], key=lambda frame: frame.score)

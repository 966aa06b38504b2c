"""Read a user's examples: a face to learn from each frame, with near copies grouped."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from metafas.detector.scoring import FEWEST_FRAMES, FaceScore, Scorer, a_file_per_core
from metafas.detector.seen import pixel_digest
from metafas.errors import InputError, some
from metafas.faces.decode import Media, read_frames
from metafas.faces.recording import Pixels, UnreadableError
from metafas.faces.thumbnails import thumbnail
from metafas.records.labels import LIVE
from metafas.runtime.progress import say

MAX_FILES = 200
ALIKE = 0.9  # the correlation of two small grey crops, above which they are near copies


class Example(NamedTuple):
    """One frame of a user's file."""

    name: str
    label: str
    face: FaceScore  # the one that is learned
    judged: list[FaceScore]  # every face that `score` judges there; with none, it rejects the frame
    digest: str
    thumbnail: Pixels


class _Reading(NamedTuple):
    """Of one file."""

    examples: list[Example]
    notes: list[str]  # for the user, who gets them in the order of the files
    fault: str | None


def read_examples(sources: dict[str, list[Media]], scorer: Scorer) -> list[Example]:
    """`sources` are by label. The same picture twice counts once."""
    if (count := sum(map(len, sources.values()))) > MAX_FILES:
        raise InputError(
            f"there are {count} examples, and the limit is {MAX_FILES}; train on so many with `metafas init`"
        )
    files = [
        (name_of(source, label, number), label, source)
        for label in sources
        for number, source in enumerate(sources[label])
    ]

    def read(file: tuple[str, str, Media]) -> _Reading:
        notes: list[str] = []
        try:
            found = list(_examples(*file, scorer, notes))
        except UnreadableError as error:
            return _Reading([], notes, f"{file[0]} ({error})")
        return _Reading(found, notes, None if found else f"{file[0]} (no face)")

    examples: dict[str, Example] = {}
    faults = []
    for found, notes, fault in a_file_per_core(read, files):
        for note in notes:
            say(note)
        if fault:
            faults.append(fault)
        for example in found:
            if (first := examples.setdefault(example.digest, example)).label != example.label:
                raise InputError(
                    f"{first.name} is given as {first.label} and {example.name} as {example.label}, "
                    "but they are the same picture"
                )
    if faults:
        raise InputError(f"no usable face in {some(faults, 10)}; leave these out, or give others")
    return list(examples.values())


def name_of(source: Media, kind: str, number: int) -> str:
    return str(source) if isinstance(source, Path) else f"{kind} example {number + 1}"


def example_frames(source: Media) -> Iterator[Pixels]:
    return (pixels for _, pixels in read_frames(source, f"even:{FEWEST_FRAMES}"))


def _examples(name: str, label: str, source: Media, scorer: Scorer, notes: list[str]) -> Iterator[Example]:
    """A live picture may have a poster behind it, so only its main face is taken as live."""
    for pixels in example_frames(source):
        frame = scorer.score_frame(pixels, scorer.find.choose(pixels))
        if len(frame.faces) > 1:
            which = "largest" if label == LIVE else "least live"
            notes.append(f"{name} has {len(frame.faces)} faces; the {which} is taken as {label}.")
        if frame.faces:
            learned = frame.faces[0] if label == LIVE else frame.least_live
        elif faint := scorer.find.faint(pixels):
            learned = scorer.score_frame(pixels, [faint]).faces[0]
            notes.append(f"{name} is learned, but its face is so faint that `score` finds none there.")
        else:
            continue
        if frame.unusable:
            notes.append(f"{name} is learned, but `score` asks for another picture there: {frame.unusable}.")
        judged = frame.faces if frame.judged else []
        yield Example(name, label, learned, judged, pixel_digest(pixels), thumbnail(pixels))


def near_copies(examples: list[Example]) -> list[int]:
    """A group's number for each example. Frames of one file are in one group, and so are chains of look-alikes."""
    crops = [cv2.resize(example.face.crop.pixels, (16, 16), interpolation=cv2.INTER_AREA) for example in examples]
    small = np.array(crops).mean(axis=3).reshape(len(examples), -1)
    small -= small.mean(axis=1, keepdims=True)
    small /= np.linalg.norm(small, axis=1, keepdims=True) + 1e-9
    names = np.array([[example.name] for example in examples])
    labels = np.array([[example.label] for example in examples])
    linked = ((small @ small.T > ALIKE) | (names == names.T)) & (labels == labels.T)
    groups = np.arange(len(examples))
    while (merged := np.where(linked, groups, len(examples)).min(axis=1)).tolist() != groups.tolist():
        groups = merged
    return list(map(int, groups))

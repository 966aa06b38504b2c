"""Read a user's examples: a face from each frame, with near copies grouped."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from metafas.data.labels import ATTACK, LIVE
from metafas.detector.files import frames_of
from metafas.detector.scoring import Scorer
from metafas.errors import InputError, some
from metafas.faces.crop import Crop
from metafas.faces.recording import Pixels, UnreadableError
from metafas.progress import say

MAX_FILES = 200
ALIKE = 0.9  # the correlation of two small grey crops, above which they are near copies


class Shot(NamedTuple):
    name: str
    label: str
    crop: Crop
    digest: str  # of its frame's pixels


def read_shots(sources: dict[str, list[Path | Pixels]], scorer: Scorer) -> list[Shot]:
    """`sources` are by label. The same picture twice counts once."""
    if (count := sum(map(len, sources.values()))) > MAX_FILES:
        raise InputError(
            f"there are {count} examples, and the limit is {MAX_FILES}; train on so many with `metafas init`"
        )
    shots: dict[str, Shot] = {}
    faults = []
    for label, own in sources.items():
        for number, source in enumerate(own):
            name = str(source) if isinstance(source, Path) else f"{label} array {number}"
            try:
                found = list(_shots(name, label, source, scorer))
            except UnreadableError as error:
                faults.append(f"{name} ({error})")
                continue
            faults += [f"{name} (no face)"] * (not found)
            for shot in found:
                if (first := shots.setdefault(shot.digest, shot)).label != label:
                    raise InputError(
                        f"{first.name} is given as {first.label} and {name} as {label}, but they are the same picture"
                    )
    if faults:
        raise InputError(f"no usable face in {some(faults, 10)}; leave these out, or give others")
    return list(shots.values())


def _shots(name: str, label: str, source: Path | Pixels, scorer: Scorer) -> Iterable[Shot]:
    for frame in frames_of(source):
        faces = scorer.find.every(frame, small=label == ATTACK) or scorer.find.faint(frame)
        look = scorer.look(frame, faces if label == ATTACK else faces[:1])
        if len(faces) > 1:
            which = "largest" if label == LIVE else "least live"
            say(f"{name} has {len(faces)} faces; the {which} is taken as {label}.")
        if look.crop:
            yield Shot(name, label, look.crop, hashlib.sha256(frame.tobytes()).hexdigest()[:16])


def near_copies(shots: list[Shot]) -> list[int]:
    """A group's number for each shot. Frames of one file are in one group, and so are chains of look-alikes."""
    small = np.array(
        [cv2.resize(shot.crop.pixels, (16, 16), interpolation=cv2.INTER_AREA).mean(axis=2).ravel() for shot in shots]
    )
    small -= small.mean(axis=1, keepdims=True)
    small /= np.linalg.norm(small, axis=1, keepdims=True) + 1e-9
    names, labels = (np.array(own)[:, None] for own in zip(*(shot[:2] for shot in shots), strict=True))
    linked = ((small @ small.T > ALIKE) | (names == names.T)) & (labels == labels.T)
    groups = np.arange(len(shots))
    while (merged := np.where(linked, groups, len(shots)).min(axis=1)).tolist() != groups.tolist():
        groups = merged
    return list(map(int, groups))

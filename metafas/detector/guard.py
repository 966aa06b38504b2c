"""Guard sets: read a user's, and meet a target on one."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from metafas.detector.crop_model import Inputs
from metafas.detector.labelled import labelled
from metafas.detector.operating_point import HOW_TO_CHANGE, Evidence, Target, threshold_for
from metafas.detector.remembered import Examples, joined
from metafas.detector.scoring import Scorer, a_file_per_core
from metafas.errors import InputError
from metafas.measures.intervals import fewest_to_show
from metafas.records.labels import ATTACK, LIVE
from metafas.runtime.progress import say, track

MAX_GUARD = 2000
YOURS = "yours"  # starts the name of each group in a user's guard set


def read_guard(folder: Path, scorer: Scorer) -> Examples:
    if len(files := labelled(folder)) > MAX_GUARD:
        raise InputError(f"{folder} has {len(files):,} files, and the limit for a guard set is {MAX_GUARD:,}")

    def face_of(file: Path) -> tuple[Inputs, float] | None:
        if not (frame := scorer.judge(file).frame) or not frame.judged:
            return None
        return frame.least_live.inputs, quality.discount if (quality := frame.least_live.quality) else 1.0

    faces = track(a_file_per_core(face_of, list(files)), "guard set", len(files))
    found = [(entry, *face) for face, entry in zip(faces, files.values(), strict=True) if face]
    if not found:
        raise InputError(f"no file in {folder} has a usable face")
    if len(found) < len(files):
        say(f"{len(files) - len(found)} files of the guard set have no usable face, and are left out.")
    entries, inputs, discounts = zip(*found, strict=True)
    kinds = tuple(f"your {entry.attack_type}" if entry.attack_type else LIVE for entry in entries)
    groups = tuple(
        "/".join([YOURS, entry.domain, kind, entry.subject, entry.video or entry.subject or entry.path])
        for entry, kind in zip(entries, kinds, strict=True)
    )
    return Examples(torch.from_numpy(np.concatenate(inputs)), kinds, groups, discounts)


def threshold_on_guard(scored: Sequence[tuple[Examples, NDArray[np.float64]]], target: Target) -> tuple[float, str]:
    """With the operating point in words. The detector's own guard set counts only if the user's is too small."""
    if not (everything := joined(*(part for part, _ in scored))):
        raise InputError(f"keeping the {target} needs --guard; give that, or {HOW_TO_CHANGE}")
    scores = np.concatenate([scores for _, scores in scored])

    def evidence(rows: NDArray[np.intp]) -> dict[str, Evidence]:
        live = everything.live[rows]
        classes = {LIVE: rows[live], ATTACK: rows[~live]}
        return {label: Evidence(scores[each], [everything.groups[n] for n in each]) for label, each in classes.items()}

    classes = evidence(np.flatnonzero([group.startswith((YOURS, "lesson")) for group in everything.groups]))
    source = "your own pictures"
    counts = {label: each.independent for label, each in classes.items()}
    if not all(counts.values()) or counts[target.label] < fewest_to_show(target.percent):
        classes, source = evidence(np.arange(len(scores))), "the guard set and any examples left out"
    advice = f"use `metafas calibrate` on enough files of your own, or {HOW_TO_CHANGE}"
    threshold, errors = threshold_for(classes[LIVE], classes[ATTACK], target, advice)
    return threshold, f"{target} on {source}, with {errors}"

"""`metafas calibrate`: set the threshold for a target, on a user's labelled files and nothing else."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from metafas.detector.labelled import JudgedFile, judge_labelled, labelled
from metafas.detector.operating_point import Evidence, Target, refuse_if_too_few, threshold_for
from metafas.detector.scoring import Scorer
from metafas.detector.stored import DetectorState
from metafas.errors import InputError, some
from metafas.records.labels import ATTACK, LIVE
from metafas.runtime.progress import say
from metafas.runtime.sorting import grouped

ADVICE = "give more files, or a looser target"


def calibrated(state: DetectorState, scorer: Scorer, folder: Path, target: Target) -> DetectorState:
    files = labelled(folder)
    labels = [entry.label for entry in files.values()]
    if missing := {LIVE, ATTACK} - set(labels):
        raise InputError(f"{folder} has no {min(missing)} files; both classes are needed, to see what a target costs")
    refuse_if_too_few(labels.count(target.label), target, ADVICE)  # before the long part
    (judged,), learned_from = judge_labelled(files, [scorer], "calibrate")
    if learned_from:
        say(f"Left out, as the detector learned from them or from near copies: {some(learned_from)}.")
    lives = [file for file in judged if file.live]
    # An attack without a usable face is rejected at any threshold, so it shows nothing about one.
    attacks = [file for file in judged if not file.live and math.isfinite(file.score)]
    if not lives or not attacks:
        raise InputError(f"no {ATTACK if lives else LIVE} file is left that is new to the detector and has a face")
    threshold, counts = threshold_for(_evidence(lives), _evidence(attacks), target, ADVICE)
    return replace(
        state,
        threshold=threshold,
        target=target,
        operating_point=f"{target} on {len(judged):,} files of yours, with {counts}",
        provenance=[*state.provenance, state.entry(calibrated=str(target))],
    )


def _evidence(files: Sequence[JudgedFile]) -> Evidence:
    def scores(part: Sequence[JudgedFile]) -> NDArray[np.float64]:
        return np.array([file.score for file in part])

    recordings = grouped(files, lambda file: file.recording).values()
    types = grouped(files, lambda file: file.entry.attack_type).values()
    return Evidence(np.array([np.median(scores(each)) for each in recordings]), list(map(scores, types)))

"""`metafas calibrate`: set the threshold for a target, on a user's labelled files and nothing else."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from metafas.detector.labelled import JudgedFile, judge_labelled, labelled
from metafas.detector.operating_point import Evidence, Target, refuse_if_too_few, threshold_for
from metafas.detector.scoring import Scorer
from metafas.detector.stored import DetectorState
from metafas.errors import InputError, some
from metafas.measures.intervals import fewest_to_show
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
    _say_limits(attacks if target.label == ATTACK else lives, target)
    return replace(
        state,
        threshold=threshold,
        target=target,
        operating_point=f"{target} on {len(judged):,} files of yours, with {counts}",
        provenance=[*state.provenance, state.entry(calibrated=str(target))],
    )


def _evidence(files: Sequence[JudgedFile]) -> Evidence:
    distinct = {file.content: file for file in files}.values()
    columns = [file.recording for file in distinct], [file.entry.attack_type for file in distinct]
    return Evidence(np.array([file.score for file in distinct]), *columns)


def _say_limits(files: Sequence[JudgedFile], target: Target) -> None:
    if not all(file.entry.video for file in files):
        say(
            "Files that name no video are taken to be independent. If they are frames of a few, the rate may be higher."
        )
    types = grouped(files, lambda file: file.entry.attack_type)
    if rare := [kind for kind, each in types.items() if _evidence(each).independent < fewest_to_show(target.percent)]:
        say(f"The target is shown for all attacks together. There are too few to show it for {some(rare, 10)} alone.")

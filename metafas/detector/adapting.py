"""`metafas adapt`: from a few examples to a new detector, with an honest account of it."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from metafas.data.labels import ATTACK, LIVE
from metafas.detector.bounds import Count
from metafas.detector.examples import Examples, joined
from metafas.detector.lesson import Shot, near_copies, read_shots
from metafas.detector.operating_point import threshold_for
from metafas.detector.runner import Runner
from metafas.detector.scoring import Scorer
from metafas.detector.stored import Contents
from metafas.detector.teaching import Support, Teacher, Update, wrong
from metafas.errors import InputError
from metafas.faces.depth import mesh_triangles, render_depth
from metafas.faces.model_files import face_models
from metafas.faces.recording import Pixels
from metafas.settings.crop import DEPTH_STRIDE

FOLDS = 10  # at most, when examples are left out in turn
STAND_INS = 20  # live pictures taken from the guard set when the user gives none
DEFAULT_POINT = "the meta-learner's own, from its validation episodes, where APCER and BPCER weigh the same"


def adapt(
    contents: Contents,
    runner: Runner,
    scorer: Scorer,
    sources: dict[str, list[Path | Pixels]],
    guard: Examples | None,
    *,
    max_apcer: float | None,
    max_bpcer: float | None,
) -> Contents:
    shots = read_shots(sources, scorer)
    taught = {digest: label for lesson in contents.provenance for digest, label in lesson.get("pictures", {}).items()}
    for shot in shots:
        if taught.get(shot.digest, shot.label) != shot.label:
            raise InputError(
                f"{shot.name} is given as {shot.label}, but an earlier lesson had it as {taught[shot.digest]}"
            )
    own = _support(shots, f"lesson {len(contents.provenance)}", contents, runner)
    stand_ins, guard = _stand_ins(own, guard, contents)
    teacher = Teacher(contents, runner, guard, contents.provenance[-1].get("default_threshold", contents.threshold))

    def learn(rows: NDArray[np.intp]) -> Update:
        kept = own.take(rows)
        examples = joined(kept.examples, stand_ins)
        kinds = {*(examples.kinds if examples else ()), *(contents.lessons.kinds if contents.lessons else ())}
        if not examples or LIVE not in kinds or len(kinds) < 2:
            return teacher.unchanged
        return teacher.teach(Support(examples, kept.depth))

    update = learn(np.arange(len(shots)))
    # Each example's margin over the threshold, under a detector that was taught without its group.
    groups, margins = np.unique(own.examples.groups, return_inverse=True)[1] % FOLDS, np.zeros(len(shots))
    for fold in np.unique(groups):
        without = learn(np.flatnonzero(groups != fold))
        margins[groups == fold] = (
            runner.scores(without.weights, own.examples.inputs[groups == fold]) - without.threshold
        )
    # What an earlier lesson had cannot be left out, and nor can its near copies.
    known = {group for group, shot in zip(own.examples.groups, shots, strict=True) if shot.digest in taught}
    rows = np.flatnonzero([group not in known for group in own.examples.groups])
    new, left_out = own.examples.take(rows), margins[rows] + update.threshold
    threshold, point = update.threshold, DEFAULT_POINT
    if max_apcer is not None or max_bpcer is not None:
        scored = [
            (new, left_out),
            *([(guard, runner.scores(update.weights, guard.inputs))] if guard else []),
        ]
        lives, attacks = (np.concatenate([_by_group(*each, live) for each in scored]) for live in (True, False))
        threshold, point = threshold_for(lives, attacks, max_apcer, max_bpcer)
        if teacher.forgets(update._replace(threshold=threshold)):
            raise InputError("that target would undo an earlier lesson; ask for less")
    missed = wrong(runner, update.weights, threshold, own.examples)
    lesson: dict[str, Any] = {
        "date": datetime.now(UTC).date().isoformat(),
        "pictures": {shot.digest: shot.label for shot in shots},
        "share_of_update": update.share,
        "default_threshold": update.threshold,
        "still_wrong": int(missed.sum()),
        "left_out": _counts(new, left_out, threshold),
    }
    for name, (weights, at) in {
        "guard_before": (contents.model.weights, contents.threshold),
        "guard": (update.weights, threshold),
    }.items():
        lesson[name] = _counts(guard, runner.scores(weights, guard.inputs), at) if guard else None
    lessons = joined(contents.lessons, own.examples) if runner.backbone else None
    model = replace(contents.model, weights=update.weights)
    return Contents(
        model,
        threshold,
        point,
        contents.guard,
        lessons,
        [*contents.provenance, lesson],
        contents.origin or contents.model.weights,
    )


def _support(shots: list[Shot], lesson: str, contents: Contents, runner: Runner) -> Support:
    kinds = tuple(LIVE if shot.label == LIVE else lesson for shot in shots)
    groups = tuple(f"{lesson}/{group}" for group in near_copies(shots))
    examples = Examples(runner.inputs([shot.crop.pixels for shot in shots]), kinds, groups)
    if not contents.model.network.predicts_depth:
        return Support(examples, None)
    triangles, size = mesh_triangles(face_models()), contents.model.crop.size // DEPTH_STRIDE
    depth = [render_depth(shot.crop.points, triangles, size) * (shot.label == LIVE) for shot in shots]
    return Support(examples, torch.from_numpy(np.stack(depth)))


def _stand_ins(own: Support, guard: Examples | None, contents: Contents) -> tuple[Examples | None, Examples | None]:
    """Live pictures for a lesson that has none, and the guard set without them."""
    if own.examples.live.any():
        return None, guard
    if own.depth is not None or not guard or not guard.live.any():
        raise InputError("this meta-learner needs live examples too; give some with --live")
    lives = np.flatnonzero(guard.live)
    groups = {guard.groups[row] for row in lives[:: max(2, len(lives) // STAND_INS)][: max(1, len(lives) // 2)]}
    taken = np.isin(guard.groups, list(groups))
    return guard.take(np.flatnonzero(taken)), guard.take(np.flatnonzero(~taken))


def _by_group(examples: Examples, scores: NDArray[np.float64], live: bool) -> NDArray[np.float64]:
    """The median score of each group of one class."""
    groups = np.array(examples.groups)
    return np.array([np.median(scores[groups == group]) for group in np.unique(groups[examples.live == live])])


def _counts(examples: Examples, scores: NDArray[np.float64], threshold: float) -> dict[str, Count]:
    lives, attacks = (_by_group(examples, scores, live) for live in (True, False))
    return {
        LIVE: Count(int((lives < threshold).sum()), len(lives)),
        ATTACK: Count(int((attacks >= threshold).sum()), len(attacks)),
    }

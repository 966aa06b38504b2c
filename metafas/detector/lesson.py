"""`metafas adapt`: from a few examples to a new detector, with an honest account of it."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from metafas.depth.mesh import mesh_triangles, render_depth
from metafas.detector.examples import Example, near_copies, read_examples
from metafas.detector.guard import threshold_on_guard
from metafas.detector.local import LocalUpdater, as_local, contradictions
from metafas.detector.operating_point import DEFAULT_POINT, HOW_TO_CHANGE, Target
from metafas.detector.remembered import Examples, joined
from metafas.detector.runner import Runner, TorchModel
from metafas.detector.scoring import FaceScore, Scorer
from metafas.detector.seen import as_rows
from metafas.detector.stored import DetectorState
from metafas.detector.update import HeldBackUpdater, Support, held_back_updater, scores_on, wrong
from metafas.detector.withdrawal import without
from metafas.errors import DoubtfulLabelsError, InputError, some
from metafas.faces.decode import Media
from metafas.faces.model_files import face_models
from metafas.measures.intervals import Count
from metafas.models.network import Weights, one_thread
from metafas.records.labels import ATTACK, LIVE
from metafas.runtime.progress import say
from metafas.settings.data import DEPTH_STRIDE

FOLDS = 10  # at most, when examples are left out in turn
MOST_NAMED = 10  # files in a message
Scores = NDArray[np.float64]


@one_thread()
def learn_lesson(
    before: DetectorState,
    sources: dict[str, list[Media]],
    users_guard: Examples | None,
    target: Target | None,
    *,
    force: bool,
) -> DetectorState:
    """`sources` are by label."""
    old = TorchModel(before)
    old_runner, guard, examples = old.runner, joined(before.guard, users_guard), read_examples(sources, Scorer(old))
    state = _unless_contradicted(before, examples, force=force)
    support, runner = _support(examples, f"lesson {len(state.provenance)}", state), Runner(state.model)
    updater: LocalUpdater | HeldBackUpdater
    if state.model.network.local:
        updater = LocalUpdater(state, runner)
    else:
        updater, guard = held_back_updater(state, runner, support, guard)
    update = updater.teach(support)
    rows, margins = _left_out(updater, runner, support, examples, before)
    new, left_out = support.examples.take(rows), margins + update.threshold
    guard_scores = scores_on(runner, update.weights, guard) if guard else None

    threshold, point = update.threshold, DEFAULT_POINT
    if target and target.calibrated:
        threshold, point = state.threshold + (update.threshold - state.default_threshold), target.as_kept
    elif target:
        scored = [(new, left_out), *([(guard, guard_scores)] if guard and guard_scores is not None else [])]
        threshold, point = threshold_on_guard(scored, target)
        if (earlier := state.lessons) and (
            wrong(runner, update.weights, threshold, earlier)
            & ~wrong(old_runner, before.model.weights, before.threshold, earlier)
        ).any():
            raise InputError(f"keeping the {target} would undo an earlier lesson; {HOW_TO_CHANGE}")

    old_scores = _picture_scores(old_runner, before.model.weights, examples)
    old_guard = guard and _counts(guard, scores_on(old_runner, before.model.weights, guard), before.threshold)
    accepted = _picture_scores(runner, update.weights, examples) >= threshold
    lesson: dict[str, Any] = {
        "pictures": {example.digest: example.label for example in examples},
        "local": state.model.network.local,
        "share_of_update": update.share,
        "wrong_before": int(((old_scores >= before.threshold) != support.examples.live).sum()),
        "still_wrong": int((accepted != support.examples.live).sum()),
        "left_out_before": _counts(new, old_scores[rows], before.threshold),
        "left_out": _counts(new, left_out, threshold),
        "guard_before": old_guard,
        "guard": _counts(guard, guard_scores, threshold) if guard and guard_scores is not None else None,
    }
    return replace(
        state,
        model=replace(state.model, weights=update.weights),
        threshold=threshold,
        default_threshold=update.threshold,
        target=target,
        operating_point=point,
        lessons=joined(state.lessons, support.examples) if state.model.network.classifies_features else None,
        thumbnails={
            label: np.concatenate([earlier, as_rows(each.thumbnail for each in examples if each.label == label)])
            for label, earlier in state.thumbnails.items()
        },
        provenance=[*state.provenance, before.entry(**lesson)],
        origin=state.origin or state.model.weights,
    )


def _unless_contradicted(before: DetectorState, examples: list[Example], *, force: bool) -> DetectorState:
    """The detector that is to be taught. With `force`, an example's new label replaces its earlier one."""
    taught = before.taught
    relabelled = [example for example in examples if taught.get(example.digest, example.label) != example.label]
    faults = [f"{e.name} is given as {e.label}, but an earlier lesson had it as {taught[e.digest]}" for e in relabelled]
    if not before.model.network.classifies_features:
        if faults:
            raise InputError(some(faults, 1))
        return before
    state = as_local(before)
    if not force and (faults := faults or contradictions(state, examples, before.default_threshold)):
        raise DoubtfulLabelsError(
            "some labels look mistaken, so nothing was learned:\n  "
            + "\n  ".join(faults[:MOST_NAMED])
            + (f"\n  and {len(faults) - MOST_NAMED} more" if len(faults) > MOST_NAMED else "")
        )
    if relabelled:
        say(f"The earlier label of {some([example.name for example in relabelled])} is erased.")
    return without(state, (), {example.digest for example in relabelled})


def _left_out(
    updater: LocalUpdater | HeldBackUpdater,
    runner: Runner,
    support: Support,
    examples: list[Example],
    before: DetectorState,
) -> tuple[NDArray[np.intp], Scores]:
    """The examples that can be left out, and each one's margin under a detector that was taught without its group.

    What an earlier lesson had cannot be left out, and nor can its near copies.
    """
    groups, taught = np.array(support.examples.groups), before.taught
    rows = np.flatnonzero(~np.isin(groups, groups[[example.digest in taught for example in examples]]))
    folds, margins = np.unique(groups, return_inverse=True)[1] % FOLDS, np.zeros(len(examples))
    for fold in np.unique(folds[rows]):
        inside, outside = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        update = updater.teach_without(support.take(outside), support.examples.take(inside))
        margins[inside] = _picture_scores(runner, update.weights, [examples[row] for row in inside]) - update.threshold
    return rows, margins[rows]


def _picture_scores(runner: Runner, weights: Weights, examples: list[Example]) -> Scores:
    """As `score` would give them: each picture's is that of its least live face."""

    def score(face: FaceScore) -> float:
        return face.scored(float(runner.scores(weights, torch.from_numpy(face.inputs))[0])).score

    return np.array([min(map(score, example.judged), default=-np.inf) for example in examples])


def _support(examples: list[Example], lesson: str, state: DetectorState) -> Support:
    kinds = tuple(LIVE if example.label == LIVE else lesson for example in examples)
    groups = tuple(f"{lesson}/{group}" for group in near_copies(examples))
    inputs = torch.from_numpy(np.concatenate([example.face.inputs for example in examples]))
    # Features are rounded as the file keeps them, so that learning them again gives the same detector.
    labelled = Examples(inputs.half().float() if state.model.network.classifies_features else inputs, kinds, groups)
    if not state.model.network.predicts_depth:
        return Support(labelled, None)
    triangles, size = mesh_triangles(face_models()), state.model.crop.size // DEPTH_STRIDE
    depth = np.stack([render_depth(example.face.crop.points, triangles, size) for example in examples])
    depth[~labelled.live] = 0
    return Support(labelled, torch.from_numpy(depth))


def _counts(examples: Examples, scores: NDArray[np.float64], threshold: float) -> dict[str, Count]:
    lives, attacks = (examples.by_group(scores, live=live) for live in (True, False))
    return {
        LIVE: Count(int((lives < threshold).sum()), len(lives)),
        ATTACK: Count(int((attacks >= threshold).sum()), len(attacks)),
    }

"""`metafas adapt`: from a few examples to a new detector, with an honest account of it."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from metafas.depth.mesh import mesh_triangles, render_depth
from metafas.detector.examples import Example, near_copies, read_examples
from metafas.detector.operating_point import HOW_TO_CHANGE, Target, threshold_for
from metafas.detector.remembered import Examples, as_rows, joined
from metafas.detector.runner import Runner
from metafas.detector.scoring import Scorer
from metafas.detector.stored import DetectorState
from metafas.detector.update import Support, Update, Updater, forgets
from metafas.errors import InputError
from metafas.faces.decode import Media
from metafas.faces.model_files import face_models
from metafas.measures.intervals import Count
from metafas.models.network import Weights
from metafas.records.labels import ATTACK, LIVE
from metafas.settings.data import DEPTH_STRIDE

FOLDS = 10  # at most, when examples are left out in turn
STAND_INS = 20  # live pictures taken from the guard set when the user gives none
DEFAULT_POINT = "the meta-learner's own, from its validation episodes, where APCER and BPCER weigh the same"


def learn_lesson(
    state: DetectorState,
    runner: Runner,
    scorer: Scorer,
    sources: dict[str, list[Media]],
    users_guard: Examples | None,
    target: Target | None,
) -> DetectorState:
    if not (guard := joined(state.guard, users_guard)):
        raise InputError(
            "nothing here can show that adapting does no harm: this network keeps no features of earlier pictures. "
            "Give --guard, a labelled folder of other people and of every earlier attack"
        )
    examples, taught = read_examples(sources, scorer), state.taught
    for example in examples:
        if taught.get(example.digest, example.label) != example.label:
            raise InputError(
                f"{example.name} is given as {example.label}, but an earlier lesson had it as {taught[example.digest]}"
            )
    support = _support(examples, f"lesson {len(state.provenance)}", state)
    stand_ins, guard = _stand_ins(support, guard)
    updater = Updater(state, runner, guard)

    def learn(rows: NDArray[np.intp]) -> Update:
        kept = support.take(rows)
        shown = joined(kept.examples, stand_ins)
        kinds = {*(shown.kinds if shown else ()), *(state.lessons.kinds if state.lessons else ())}
        if not shown or LIVE not in kinds or len(kinds) < 2:
            return updater.unchanged
        return updater.teach(Support(shown, kept.depth))

    judged = [[face.inputs for face in example.judged] for example in examples]

    def picture_scores(weights: Weights, rows: NDArray[np.intp]) -> NDArray[np.float64]:
        """As `score` would give them: each picture's is that of its least live face."""
        faces = (judged[row] for row in rows)
        return np.array([runner.scores(weights, torch.cat(inputs)).min() if inputs else -np.inf for inputs in faces])

    everything = np.arange(len(examples))
    update = learn(everything)
    # Each example's margin over the threshold, under a detector that was taught without its group.
    folds, margins = np.unique(support.examples.groups, return_inverse=True)[1] % FOLDS, np.zeros(len(examples))
    for fold in np.unique(folds):
        without = learn(everything[folds != fold])
        margins[folds == fold] = picture_scores(without.weights, everything[folds == fold]) - without.threshold
    # What an earlier lesson had cannot be left out, and nor can its near copies.
    known = [
        group for group, example in zip(support.examples.groups, examples, strict=True) if example.digest in taught
    ]
    rows = everything[~np.isin(support.examples.groups, known)]
    new, left_out = support.examples.take(rows), margins[rows] + update.threshold

    threshold, point = update.threshold, DEFAULT_POINT
    if target:
        scored = [(new, left_out), *([(guard, runner.scores(update.weights, guard.inputs))] if guard else [])]
        lives, attacks = (np.concatenate([_by_group(*each, live) for each in scored]) for live in (True, False))
        threshold, point = threshold_for(lives, attacks, target)
        if forgets(runner, state, state.threshold, update._replace(threshold=threshold)):
            raise InputError(f"keeping the {target} would undo an earlier lesson; {HOW_TO_CHANGE}")

    def guard_counts(weights: Weights, at: float) -> dict[str, Count] | None:
        return _counts(guard, runner.scores(weights, guard.inputs), at) if guard else None

    accepted = picture_scores(update.weights, everything) >= threshold
    lesson: dict[str, Any] = {
        "date": datetime.now(UTC).date().isoformat(),
        "pictures": {example.digest: example.label for example in examples},
        "share_of_update": update.share,
        "still_wrong": int((accepted != support.examples.live).sum()),
        "left_out": _counts(new, left_out, threshold),
        "guard_before": guard_counts(state.model.weights, state.threshold),
        "guard": guard_counts(update.weights, threshold),
    }
    return replace(
        state,
        model=replace(state.model, weights=update.weights),
        threshold=threshold,
        default_threshold=update.threshold,
        target=target,
        operating_point=point,
        lessons=joined(state.lessons, support.examples) if runner.backbone else None,
        thumbnails={
            label: np.concatenate([earlier, as_rows(each.thumbnail for each in examples if each.label == label)])
            for label, earlier in state.thumbnails.items()
        },
        provenance=[*state.provenance, lesson],
        origin=state.origin or state.model.weights,
    )


def _support(examples: list[Example], lesson: str, state: DetectorState) -> Support:
    kinds = tuple(LIVE if example.label == LIVE else lesson for example in examples)
    groups = tuple(f"{lesson}/{group}" for group in near_copies(examples))
    labelled = Examples(torch.cat([example.face.inputs for example in examples]), kinds, groups)
    if not state.model.network.predicts_depth:
        return Support(labelled, None)
    triangles, size = mesh_triangles(face_models()), state.model.crop.size // DEPTH_STRIDE
    depth = np.stack([render_depth(example.face.crop.points, triangles, size) for example in examples])
    depth[~labelled.live] = 0
    return Support(labelled, torch.from_numpy(depth))


def _stand_ins(support: Support, guard: Examples) -> tuple[Examples | None, Examples | None]:
    """Live pictures for a lesson that has none, and the guard set without them."""
    if support.examples.live.any():
        return None, guard
    if support.depth is not None or not guard.live.any():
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

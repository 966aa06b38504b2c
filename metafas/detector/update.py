"""Adapt a detector to examples through the inner loop, and hold the update back until it does no harm."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from metafas.detector.remembered import Examples, joined
from metafas.detector.runner import Runner
from metafas.detector.stored import DetectorState
from metafas.errors import InputError
from metafas.learning.engine.batches import loss_shares
from metafas.learning.engine.learner import Batch
from metafas.learning.maml import InnerRule, adapt
from metafas.learning.step_sizes import is_step_size
from metafas.models.network import Weights
from metafas.records.labels import LIVE

SHARES = (1.0, 0.7, 0.5, 0.35, 0.25, 0.15, 0.1, 0.05)  # of the update, tried in turn
ANCHORING = 12  # the weight of the anchors, against 1 for the examples
SLACK = 0.03  # the share of a kind of guard picture that may turn wrong, beyond what chance explains


class Support(NamedTuple):
    examples: Examples
    depth: Tensor | None  # their labels, if the network predicts depth

    def take(self, rows: NDArray[np.intp]) -> "Support":
        return Support(self.examples.take(rows), None if self.depth is None else self.depth[rows.tolist()])


class Update(NamedTuple):
    weights: Weights
    threshold: float
    share: float


def wrong(runner: Runner, weights: Weights, threshold: float, examples: Examples) -> NDArray[np.bool_]:
    return np.asarray((runner.scores(weights, examples.inputs) >= threshold) != examples.live)


def forgets(runner: Runner, state: DetectorState, threshold: float, update: Update) -> bool:
    """Whether an earlier example that was right at this threshold turns wrong."""
    if not state.lessons:
        return False
    before = wrong(runner, state.model.weights, threshold, state.lessons)
    return bool((wrong(runner, update.weights, update.threshold, state.lessons) & ~before).any())


class Updater:
    """It works at the default threshold, wherever the user's target has put the real one."""

    def __init__(self, state: DetectorState, runner: Runner, guard: Examples | None) -> None:
        self._state, self._runner = state, runner
        self.unchanged = Update(state.model.weights, state.default_threshold, 0.0)
        starts = [(state.model.weights, state.default_threshold)]
        if state.origin:
            starts.append((state.origin, state.model.unadapted_threshold or 0))
        self._guard, self._before = guard, [wrong(runner, *start, guard) for start in starts if guard]

    def teach(self, support: Support) -> Update:
        """The whole update if it passes. Otherwise the largest share of an anchored one, which may be none of it."""
        model, adapted = self._state.model, cache(partial(self._adapted, support))
        assert model.threshold is not None
        anchor = bool(self._guard and self._runner.backbone)  # crops would take too long
        for anchored, share in [(False, 1.0), *((anchor, share) for share in SHARES)]:
            weights = model.weights | {
                name: torch.lerp(model.weights[name], value, share) for name, value in adapted(anchored).items()
            }
            update = Update(weights, (1 - share) * self.unchanged.threshold + share * model.threshold, share)
            if not self._harms(update) and not forgets(self._runner, self._state, self.unchanged.threshold, update):
                return update
        return self.unchanged

    def _harms(self, update: Update) -> bool:
        """Whether any kind of guard picture does too much worse than before this lesson, or than before the first."""
        if not self._guard:
            return False
        after, kinds = wrong(self._runner, update.weights, update.threshold, self._guard), np.array(self._guard.kinds)
        # Any change flips some of the pictures near the threshold: about the root of the errors' count.
        return any(
            after[rows].sum() > before[rows].sum() + before[rows].sum() ** 0.5 + SLACK * rows.sum()
            for before in self._before
            for rows in (kinds == kind for kind in np.unique(kinds))
        )

    def _adapted(self, support: Support, anchored: bool) -> Weights:
        """Earlier examples are rehearsed. Each lesson's attacks get an equal part of the attacks' share of the loss."""
        model, examples = self._state.model, joined(support.examples, self._state.lessons)
        assert examples
        attacks = sorted(set(examples.kinds) - {LIVE})
        ways = [0 if kind == LIVE else 1 + attacks.index(kind) for kind in examples.kinds]
        target = torch.tensor(ways).clamp(max=1) if support.depth is None else support.depth
        batch = Batch(examples.inputs, target, torch.tensor(loss_shares(ways, model.live_share)))
        batch = self._anchored(batch) if anchored else batch
        adapted = adapt(self._runner.learner, model.weights, 2, batch, InnerRule(model.inner_rate, model.inner_steps))
        if not all(torch.isfinite(value).all() for value in adapted.values()):
            raise InputError("adapting to these examples diverged; the meta-learner's inner rate is too high for them")
        # A head with a fixed number of ways keeps the rows that two ways do not use.
        return {
            name: torch.cat([adapted[name], value[len(adapted[name]) :]])
            for name, value in model.weights.items()
            if not is_step_size(name)
        }

    def _anchored(self, batch: Batch) -> Batch:
        """With half of the guard set, to be scored as before any lesson. Its labels are unused, so it stays a test."""
        assert self._guard
        inputs = self._guard.inputs[torch.from_numpy(np.random.default_rng(0).random(len(self._guard.kinds)) < 0.5)]
        before = self._runner.outputs(self._state.origin or self._state.model.weights, inputs).softmax(dim=1)
        ours = batch._replace(target=functional.one_hot(batch.target, 2).float())
        anchors = Batch(inputs, before, torch.full([len(inputs)], ANCHORING / max(len(inputs), 100)))
        return Batch(*map(torch.cat, zip(ours, anchors, strict=True)))

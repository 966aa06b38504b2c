"""Teach a network that has no backbone. Its inner loop moves every weight, so an update is held back until it does no
harm on the guard set.
"""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from metafas.detector.remembered import Examples, joined
from metafas.detector.runner import Runner
from metafas.detector.stored import DetectorState
from metafas.errors import InputError
from metafas.faces.quality import discounted
from metafas.learning.engine.batches import loss_shares
from metafas.learning.engine.learner import Batch
from metafas.learning.maml import InnerRule, adapt
from metafas.learning.step_sizes import without_step_sizes
from metafas.models.network import Weights

SHARES = (1.0, 0.7, 0.5, 0.35, 0.25, 0.15, 0.1, 0.05)  # of the update, tried in turn
STAND_INS = 20  # live pictures taken from the guard set when the user gives none
SLACK = 0.03  # the share of a kind of guard picture that may turn wrong, beyond what chance explains


class Support(NamedTuple):
    examples: Examples
    depth: Tensor | None  # their labels, if the network predicts depth

    def take(self, rows: NDArray[np.intp]) -> Support:
        return Support(self.examples.take(rows), None if self.depth is None else self.depth[rows.tolist()])


class Update(NamedTuple):
    weights: Weights
    threshold: float
    share: float


def scores_on(runner: Runner, weights: Weights, examples: Examples) -> NDArray[np.float64]:
    return discounted(runner.scores(weights, examples.inputs), np.array(examples.every_discount))


def wrong(runner: Runner, weights: Weights, threshold: float, examples: Examples) -> NDArray[np.bool_]:
    return np.asarray((scores_on(runner, weights, examples) >= threshold) != examples.live)


class HeldBackUpdater:
    """It works at the default threshold, wherever the user's target has put the real one.

    `stand_ins` are live pictures for a lesson that has none.
    """

    def __init__(
        self, state: DetectorState, runner: Runner, guard: Examples | None, stand_ins: Examples | None
    ) -> None:
        self._model, self._runner, self._stand_ins = state.model, runner, stand_ins
        self._unchanged = Update(state.model.weights, state.default_threshold, 0.0)
        starts = [(state.model.weights, state.default_threshold)]
        if state.origin:
            starts.append((state.origin, state.model.unadapted_threshold or 0))
        self._guard, self._before = guard, [wrong(runner, *start, guard) for start in starts if guard]

    def teach(self, support: Support) -> Update:
        """The largest share of the update that passes, which may be none of it."""
        model, examples = self._model, joined(support.examples, self._stand_ins)
        if not examples or examples.live.all() or not examples.live.any():
            return self._unchanged
        assert model.threshold is not None
        adapted = self._adapted(Support(examples, support.depth))
        for share in SHARES:
            weights = model.weights | {
                name: torch.lerp(model.weights[name], value, share) for name, value in adapted.items()
            }
            update = Update(weights, (1 - share) * self._unchanged.threshold + share * model.threshold, share)
            if not self._harms(update):
                return update
        return self._unchanged

    def teach_without(self, support: Support, left_out: Examples) -> Update:
        return self.teach(support)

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

    def _adapted(self, support: Support) -> Weights:
        model, ways = self._model, [int(not live) for live in support.examples.live]
        target = torch.tensor(ways) if support.depth is None else support.depth
        batch = Batch(support.examples.inputs, target, torch.tensor(loss_shares(ways, model.live_share)))
        adapted = adapt(self._runner.learner, model.weights, 2, batch, InnerRule(model.inner_rate, model.inner_steps))
        if not all(torch.isfinite(value).all() for value in adapted.values()):
            raise InputError("adapting to these examples diverged; the meta-learner's inner rate is too high for them")
        # A head with a fixed number of ways keeps the rows that two ways do not use.
        return {
            name: torch.cat([adapted[name], value[len(adapted[name]) :]])
            for name, value in without_step_sizes(model.weights).items()
        }


def held_back_updater(
    state: DetectorState, runner: Runner, support: Support, guard: Examples | None
) -> tuple[HeldBackUpdater, Examples | None]:
    """An updater for this lesson, and the guard set without the pictures that stand in for live examples."""
    if not guard:
        raise InputError(
            "nothing here can show that adapting does no harm: this network keeps no features of earlier pictures. "
            "Give --guard, a labelled folder of other people and of every earlier attack"
        )
    if support.examples.live.all():
        raise InputError("this meta-learner needs examples of an attack too; give some with --attack")
    if support.examples.live.any():
        return HeldBackUpdater(state, runner, guard, None), guard
    if support.depth is not None or not guard.live.any():
        raise InputError("this meta-learner needs live examples too; give some with --live")
    lives = np.flatnonzero(guard.live)
    groups = {guard.groups[row] for row in lives[:: max(2, len(lives) // STAND_INS)][: max(1, len(lives) // 2)]}
    taken = np.isin(guard.groups, list(groups))
    rest = joined(guard.take(np.flatnonzero(~taken)))
    return HeldBackUpdater(state, runner, rest, guard.take(np.flatnonzero(taken))), rest

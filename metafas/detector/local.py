"""Teach a detector that has a backbone. It is always its meta-learner adapted to all its examples at once, so the order
of lessons does not matter, none is forgotten, and a withdrawn example leaves no trace.
"""

from collections.abc import Sequence
from dataclasses import replace

import torch

from metafas.detector.examples import Example
from metafas.detector.remembered import Examples, joined
from metafas.detector.runner import Runner
from metafas.detector.stored import DetectorState
from metafas.detector.update import Support, Update
from metafas.errors import InputError
from metafas.learning.engine.learner import Batch
from metafas.learning.maml import InnerRule, adapt
from metafas.models import local
from metafas.models.backbone import STATISTICS
from metafas.models.factory import initial_weights
from metafas.models.network import Weights
from metafas.records.labels import ATTACK, LIVE

MAX_EXAMPLES = 5000  # in all lessons together
NEAREST = 200  # earlier examples that are kept when a new one is left out; the others are too unlike it to matter
DEFAULT_RULE = InnerRule(rate=0.6, steps=8)  # for a head that was not meta-trained as a local one
# An example contradicts the detector if its logit is this far on the wrong side. Real misses lie nearer the threshold.
SURE = 2.3
SAME_SCENE = 0.9  # the cosine above which an example contradicts the nearest earlier one, if their labels differ


def as_local(state: DetectorState) -> DetectorState:
    """A linear head becomes a local one that gives the same verdicts."""
    if (model := state.model).network.local:
        return state
    network = replace(model.network, local=True, loss=None, fixed_ways=None)

    def converted(linear: Weights, threshold: float) -> Weights:
        weights = initial_weights(network, 0) | {name: linear[name] for name in STATISTICS}
        weights |= {name: linear[name][:1] - linear[name][1:2] for name in ("output.weight", "output.bias")}
        weights["output.bias"] -= logit_of(threshold)
        return weights

    untaught = state.origin and converted(state.origin, model.unadapted_threshold or state.default_threshold)
    model = replace(
        model,
        network=network,
        weights=converted(model.weights, state.default_threshold),
        inner_rate=DEFAULT_RULE.rate,
        inner_steps=DEFAULT_RULE.steps,
        threshold=local.THRESHOLD,
        unadapted_threshold=local.THRESHOLD,
        two_way_threshold=local.THRESHOLD,
    )
    threshold = float((logit_of(state.threshold) - logit_of(state.default_threshold)).sigmoid())
    return replace(
        state, model=model, threshold=threshold, default_threshold=local.THRESHOLD, origin=None, untaught=untaught
    )


def logit_of(score: float | Sequence[float]) -> torch.Tensor:
    return torch.tensor(score, dtype=torch.float64).logit(eps=1e-12)


class LocalUpdater:
    def __init__(self, state: DetectorState, runner: Runner) -> None:
        self._start, self._earlier = state.origin or state.model.weights, state.lessons
        self._learner, self._rule = runner.learner, InnerRule(state.model.inner_rate, state.model.inner_steps)

    def teach(self, support: Support) -> Update:
        return self.learn(joined(self._earlier, support.examples))

    def teach_without(self, support: Support, left_out: Examples) -> Update:
        """An update that is right for the examples that are left out."""
        earlier = self._earlier
        if earlier and len(earlier.kinds) > NEAREST:
            likeness = _cosines(self._start, earlier, left_out.inputs).amax(dim=1)
            earlier = earlier.take(likeness.topk(NEAREST).indices.numpy())
        return self.learn(joined(earlier, support.examples))

    def learn(self, examples: Examples | None) -> Update:
        """From the meta-learner, on just these."""
        if not examples:
            return Update(self._start, local.THRESHOLD, 1.0)
        if (count := len(examples.kinds)) > MAX_EXAMPLES:
            raise InputError(
                f"the detector would hold {count:,} examples, and the limit is {MAX_EXAMPLES:,}; "
                "withdraw some lessons, or train on them all with `metafas init`"
            )
        support = Batch(examples.inputs, torch.from_numpy(~examples.live).long(), torch.full([count], 1 / count))
        return Update(local.settled(adapt(self._learner, self._start, 2, support, self._rule)), local.THRESHOLD, 1.0)


def _cosines(weights: Weights, examples: Examples, others: torch.Tensor) -> torch.Tensor:
    return local.places_of(weights, examples.inputs) @ local.places_of(weights, others).T


def contradictions(state: DetectorState, examples: Sequence[Example], threshold: float) -> list[str]:
    """Each file whose label is probably a mistake, and why. `threshold` is the one that suits their scores."""
    found = {}
    for example in examples:
        other, logit = ATTACK if example.label == LIVE else LIVE, logit_of(example.face.score) - logit_of(threshold)
        if lesson := _lesson_against(state, example):
            found[example.name] = f"is given as {example.label}, but {lesson} had nearly the same picture as {other}"
        elif other == LIVE and logit > SURE:
            found.setdefault(example.name, "is given as attack, but looks clearly live")
        elif other == ATTACK and logit < -SURE:
            found.setdefault(example.name, "is given as live, but looks clearly like an attack")
    return [f"{name} {why}" for name, why in found.items()]


def _lesson_against(state: DetectorState, example: Example) -> str | None:
    if not state.lessons:
        return None
    likeness = _cosines(state.model.weights, state.lessons, torch.from_numpy(example.face.inputs))[:, 0].numpy()
    nearest = likeness.argmax()
    against = likeness[nearest] > SAME_SCENE and state.lessons.live[nearest] != (example.label == LIVE)
    return state.lessons.groups[nearest].partition("/")[0] if against else None

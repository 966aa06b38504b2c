"""Algorithm 1's inner loop and its exact gradient. Every method trains, is tested and adapts through this."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor
from torch.func import vjp

from metafas.learn.learner import Batch, Learner
from metafas.learn.step_sizes import unfold
from metafas.models.network import Weights


class InnerRule(NamedTuple):
    rate: float  # α, unless the weights bring learned step sizes
    steps: int
    first_order: bool = False  # take the inner gradients for constants


class Task(NamedTuple):
    ways: int
    support: Batch
    query: Batch


def adapt(learner: Learner, weights: Weights, ways: int, support: Batch, rule: InnerRule) -> Weights:
    """New weights, after gradient descent on the support set: θ ← θ − α ∇L(θ), `rule.steps` times."""
    return deque(descent(learner, weights, ways, support, rule), maxlen=1).pop()


def descent(learner: Learner, weights: Weights, ways: int, support: Batch, rule: InnerRule) -> Iterator[Weights]:
    """The weights before the first step of `adapt` and after each."""
    return _descend(learner, *unfold(learner.network, weights, ways, rule.steps), support, rule.rate)


def meta_gradient(learner: Learner, weights: Weights, task: Task, rule: InnerRule) -> tuple[Tensor, Weights]:
    """The query loss after `adapt`, and its second-order gradient with respect to `weights`.

    No graph spans the steps. The query gradient v is carried back through each one as v ← v − H α v, where H is
    the support loss's Hessian at that step, so a further step costs one copy of the weights and no activations.
    A learned α gets the gradient −v ∇L.
    """
    (start, sizes), to_learned = vjp(lambda each: unfold(learner.network, each, task.ways, rule.steps), weights)[:2]
    *visited, adapted = _descend(learner, start, sizes, task.support, rule.rate)
    loss, vector = learner.gradient(adapted, task.query)
    by_size: list[Weights] = []
    for earlier, size in zip(reversed(visited), reversed(sizes), strict=True):
        slope = learner.gradient(earlier, task.support)[1] if size else {}
        by_size.insert(0, {name: (-vector[name] * slope[name]).sum_to_size(size[name].shape) for name in size})
        if not rule.first_order:
            vector = _minus(vector, learner.hessian_product(earlier, task.support, _times(vector, size, rule.rate)))
    return loss, to_learned(({name: vector[name] for name in start}, by_size))[0]


def _descend(
    learner: Learner, weights: Weights, sizes: list[Weights], support: Batch, rate: float
) -> Iterator[Weights]:
    yield (weights := learner.laid_out(weights))
    for size in sizes:
        weights = _minus(weights, _times(learner.gradient(weights, support)[1], size, rate))
        yield weights


def _times(values: Weights, size: Weights, rate: float) -> Weights:
    if size:
        return {name: value * size[name] for name, value in values.items()}
    return dict(zip(values, torch._foreach_mul(list(values.values()), rate), strict=True))


def _minus(values: Weights, change: Weights) -> Weights:
    return dict(zip(values, torch._foreach_sub(list(values.values()), [change[name] for name in values]), strict=True))

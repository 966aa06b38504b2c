"""A network as a function of its weights: losses, their derivatives and scores, a few pictures at a time."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from metafas.learning.engine.passes import Pass, Passes
from metafas.learning.engine.speedups import Speedup, sped_up
from metafas.models.network import Network, Weights


class Batch(NamedTuple):
    inputs: Tensor  # crops (N × S × S × 3 in eight bits), or what the network takes
    target: Tensor  # a depth map or a way's number for each
    share: Tensor  # each picture's share of the loss; they sum to 1


class Task(NamedTuple):
    """An episode as tensors."""

    ways: int
    support: Batch
    query: Batch


class PassPlan(NamedTuple):
    """How passes are run. Only a reduced precision changes a result by more than rounding."""

    chunk: int  # pictures in a pass, at most
    layout: torch.memory_format = torch.contiguous_format
    reduced: torch.dtype | None = None  # for derivatives; weights, their sums and scores stay as they are
    speedups: Sequence[Speedup] = ()
    closed_forms_from: int = 0  # pictures in a Hessian product


class Learner:
    """Every result is a sum over pictures, so it is taken in chunks and memory does not grow with the batch.

    Nothing here changes its arguments, and threads may share one learner.
    """

    def __init__(self, network: Network, plan: PassPlan) -> None:
        self.network, self.plan = network, plan
        passes = Passes(network, plan.layout, plan.reduced, plan.closed_forms_from)
        self._outputs = passes.outputs
        self._gradient, self._product = (sped_up(work, plan.speedups) for work in (passes.gradient, passes.product))

    def laid_out(self, weights: Weights) -> Weights:
        """The same weights, in the order in memory that passes want, so that they need not copy them."""
        layout = self.plan.layout
        return {
            name: weight.contiguous(memory_format=layout) if weight.ndim == 4 else weight
            for name, weight in weights.items()
        }

    def gradient(self, weights: Weights, batch: Batch) -> tuple[Tensor, Weights]:
        """The loss and its gradient."""
        loss, *slopes = self._summed(self._gradient, batch, weights)
        return loss, dict(zip(weights, slopes, strict=True))

    def hessian_product(self, weights: Weights, batch: Batch, vector: Weights) -> Weights:
        """The loss's Hessian times `vector`."""
        return dict(zip(weights, self._summed(self._product, batch, weights, vector), strict=True))

    @torch.no_grad()
    def outputs(self, weights: Weights, inputs: Tensor) -> Tensor:
        return torch.cat([self._outputs(tuple(weights), part, *weights.values())[0] for part in self._chunks(inputs)])

    def scores(self, weights: Weights, inputs: Tensor) -> Tensor:
        return self.network.scores(self.outputs(weights, inputs))

    def _summed(self, work: Pass, batch: Batch, *weights: Weights) -> Sequence[Tensor]:
        names = tuple(weights[0])
        values = [value for named in map(self.laid_out, weights) for value in map(named.__getitem__, names)]
        first, *others = zip(*map(self._chunks, batch), strict=True)
        total = list(work(names, *first, *values))
        if others:  # a pass's results may share memory, so the first sum is made afresh
            total = list(torch._foreach_add(total, list(work(names, *others.pop(0), *values))))
        for part in others:  # no result is named, which would keep it through the next pass
            torch._foreach_add_(total, list(work(names, *part, *values)))
        return total

    def _chunks(self, tensor: Tensor) -> Iterator[Tensor]:
        """Of one size, if a little less than the largest allows that: each size is compiled anew."""
        largest = min(self.plan.chunk, len(tensor))
        even = (size for size in range(largest, math.ceil(largest / 2) - 1, -1) if len(tensor) % size == 0)
        return iter(torch.split(tensor, next(even, largest)))

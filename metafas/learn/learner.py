"""A network as a function of its weights: losses, their derivatives and scores, a few pictures at a time."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from metafas.learn.passes import Pass, Passes
from metafas.learn.speedups import Speedup, sped_up
from metafas.models.network import Network, Weights


class Batch(NamedTuple):
    inputs: Tensor  # crops (N × S × S × 3 in eight bits), or what the network takes
    target: Tensor  # a depth map or a way's number for each
    share: Tensor  # each picture's share of the loss; they sum to 1


class Tuning(NamedTuple):
    """How passes are run. Only a reduced precision changes a result by more than rounding."""

    chunk: int  # pictures in a pass, at most
    layout: torch.memory_format = torch.contiguous_format
    reduced: torch.dtype | None = None  # for derivatives; weights, their sums and scores stay as they are
    speedups: Sequence[Speedup] = ()


class Learner:
    """Every result is a sum over pictures, so it is taken in chunks and memory does not grow with the batch.

    Nothing here changes its arguments, and threads may share one learner.
    """

    def __init__(self, network: Network, tuning: Tuning) -> None:
        self.network, self.tuning = network, tuning
        passes = Passes(network, tuning.layout, tuning.reduced)
        self._outputs = passes.outputs
        self._gradient, self._product = (sped_up(own, tuning.speedups) for own in (passes.gradient, passes.product))

    def laid_out(self, weights: Weights) -> Weights:
        """The same weights, in the order in memory that passes want, so that they need not copy them."""
        layout = self.tuning.layout
        return {name: own.to(memory_format=layout) if own.ndim == 4 else own for name, own in weights.items()}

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
        values = [value for own in map(self.laid_out, weights) for value in map(own.__getitem__, names)]
        results = (work(names, *part, *values) for part in zip(*map(self._chunks, batch), strict=True))
        total = list(next(results))
        if second := next(results, None):  # a pass's results may share memory, so the first sum is made afresh
            total = list(torch._foreach_add(total, list(second)))
        for result in results:
            torch._foreach_add_(total, list(result))
        return total

    def _chunks(self, tensor: Tensor) -> Iterator[Tensor]:
        """Of one size, if a little less than the largest allows that: each size is compiled anew."""
        largest = min(self.tuning.chunk, len(tensor))
        even = (size for size in range(largest, math.ceil(largest / 2) - 1, -1) if len(tensor) % size == 0)
        return iter(torch.split(tensor, next(even, largest)))

"""Arithmetic on a whole set of weights at once: the inner loop's plain steps, and the outer loop's Adam."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam

from metafas.learning.engine.compute import Compute
from metafas.models.network import Weights

CLIP = 10.0  # each element of the gradient, as the authors do
_ADAM: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False, "maximize": False, "fused": True}


def scaled(values: Weights, factor: Weights | float) -> Weights:
    """Each tensor times one number, or times a factor of its own."""
    if isinstance(factor, dict):
        return {name: value * factor[name] for name, value in values.items()}
    return dict(zip(values, torch._foreach_mul(list(values.values()), factor), strict=True))


def subtract(values: Weights, change: Weights) -> Weights:
    return dict(zip(values, torch._foreach_sub(list(values.values()), [change[name] for name in values]), strict=True))


class Adam:
    """torch's Adam, on all the learned weights as one vector, which is what processes exchange and checkpoints hold.

    It calls `torch.optim`'s function and not its class, which loads torch's compiler: 0.8 s and 75 MB in each stage.
    `penalty` times the sum of the squared weights is added to the loss, except for those `unpenalised`. If they are
    `anchored`, it is their distance from the start that is squared.
    """

    def __init__(
        self,
        weights: Weights,
        rate: float,
        compute: Compute,
        penalty: float = 0.0,
        frozen: Collection[str] = (),
        unpenalised: Collection[str] = (),
        *,
        anchored: bool = False,
    ) -> None:
        self._rate, self._compute = rate, compute
        self._start = {name: weights[name].to(compute.device) for name in sorted(weights)}
        self._learned = {name: weight for name, weight in self._start.items() if name not in frozen}
        self.vector = torch.cat([weight.flatten() for weight in self._learned.values()])
        self._anchor = self.vector.clone() if anchored else None
        self._decay = torch.cat(
            [
                torch.full_like(weight.flatten(), 0 if name in unpenalised else 2 * penalty)
                for name, weight in self._learned.items()
            ]
        )
        self._mean, self._square = torch.zeros_like(self.vector), torch.zeros_like(self.vector)
        self._steps = self.vector.new_zeros((), dtype=torch.float32)

    @property
    def state(self) -> dict[str, Tensor]:
        """All that changes. A checkpoint stores it, and a resumed run copies it back."""
        return {"weights": self.vector, "mean": self._mean, "square": self._square, "steps": self._steps}

    @property
    def weights(self) -> Weights:
        return self.named(self.vector)

    def named(self, vector: Tensor) -> Weights:
        """The weights that such a vector stands for, as views of it."""
        parts = vector.split([weight.numel() for weight in self._learned.values()])
        pairs = zip(self._learned.items(), parts, strict=True)
        return self._start | {name: part.view(weight.shape) for (name, weight), part in pairs}

    def mean_gradient[T](
        self, gradient_of: Callable[[Weights, T], tuple[Tensor, Weights]], batch: Sequence[T]
    ) -> tuple[Tensor, Tensor]:
        """The mean loss and gradient of a batch's items at the present weights. Cores and processes share the items."""
        weights = self.weights

        def as_vector(item: T) -> Tensor:
            loss, gradient = gradient_of(weights, item)
            return torch.cat([*(gradient[name].flatten() for name in self._learned), loss[None]])

        mean = self._compute.mean(as_vector, batch, len(self.vector) + 1)
        return mean[-1].clone(), mean[:-1]

    def step(self, gradient: Tensor) -> None:
        away = self.vector if self._anchor is None else self.vector - self._anchor
        gradient = gradient.clamp_(-CLIP, CLIP).addcmul_(away, self._decay)
        adam(
            [self.vector],
            [gradient],
            [self._mean],
            [self._square],
            [],
            [self._steps],
            lr=self._rate,
            weight_decay=0,
            **_ADAM,
        )

"""The optimiser's loop, for meta-training and for supervised training alike."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor
from torch.optim.adam import adam

from metafas.learn.compute import Compute
from metafas.learn.step_sizes import is_step_size
from metafas.models.network import Weights

T = TypeVar("T")
CLIP = 10.0  # each element of the gradient, as the authors do
_ADAM: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False, "maximize": False, "fused": True}


class OuterLoop(Generic[T]):
    """Adam on the mean `gradient` of each batch, whose items (tasks, when meta-training) run side by side."""

    def __init__(
        self,
        gradient: Callable[[Weights, T], tuple[Tensor, Weights]],
        weights: Weights,
        rate: float,
        compute: Compute,
        penalty: float = 0.0,
        frozen: Collection[str] = (),
    ) -> None:
        self._gradient, self._rate, self._compute = gradient, rate, compute
        self._weights = {name: weights[name].to(compute.device) for name in sorted(weights)}
        self._learned = {name: value for name, value in self._weights.items() if name not in frozen}
        flat = torch.cat([value.flatten() for value in self._learned.values()])
        self._decay = torch.cat(
            [
                torch.full_like(own.flatten(), 0 if is_step_size(name) else 2 * penalty)
                for name, own in self._learned.items()
            ]
        )
        # All that changes. A checkpoint stores it, and a resumed run copies it back.
        self.state = {"weights": flat, "mean": torch.zeros_like(flat), "square": torch.zeros_like(flat)}
        self.state["steps"] = flat.new_zeros((), dtype=torch.float32)

    def unflattened(self, flat: Tensor) -> Weights:
        """Views of a vector like `state["weights"]`, by name."""
        parts = flat.split([value.numel() for value in self._learned.values()])
        return self._weights | {
            name: part.view(own.shape) for (name, own), part in zip(self._learned.items(), parts, strict=True)
        }

    def step(self, batch: Sequence[T]) -> Tensor:
        """Returns the loss before the update, without waiting for the device."""
        flat, mean, square, steps = self.state.values()
        weights = self.unflattened(flat)

        def loss_and_gradient(item: T) -> Tensor:
            loss, gradient = self._gradient(weights, item)
            return torch.cat([*(gradient[name].flatten() for name in self._learned), loss[None]])

        result = self._compute.mean(loss_and_gradient, batch, len(flat) + 1)
        slope = result[:-1].clamp_(-CLIP, CLIP).addcmul_(flat, self._decay)
        adam([flat], [slope], [mean], [square], [], [steps], lr=self._rate, weight_decay=0, **_ADAM)
        return result[-1].clone()

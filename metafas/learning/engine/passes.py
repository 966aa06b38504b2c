"""One pass of a network over a few pictures. Each is a pure function of tensors, so it can be compiled or replayed."""

import copy
import threading
from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.func import functional_call

from metafas.learning.engine.closed_forms import with_closed_forms
from metafas.models.network import Network, as_inputs

Names = tuple[str, ...]  # of the weights
Pass = Callable[..., Sequence[Tensor]]  # of the names, and then tensors


class Passes:
    """Threads may share one. Derivatives are worked out in `reduced` precision, if that is given.

    A Hessian product of at least `closed_forms_from` pictures uses our closed forms, and a smaller one autograd's own.
    """

    def __init__(
        self, network: Network, layout: torch.memory_format, reduced: torch.dtype | None, closed_forms_from: int
    ) -> None:
        self._network, self._layout, self._reduced, self._local = network, layout, reduced, threading.local()
        self._closed_forms_from = closed_forms_from
        # Whether layers share a weight. Looking for that in every pass would be slow.
        self._tied = len(dict(network.named_parameters(remove_duplicate=False))) > len(dict(network.named_parameters()))

    def outputs(self, names: Names, inputs: Tensor, *weights: Tensor) -> Sequence[Tensor]:
        return [self._forward("plain", names, inputs, weights)]

    def gradient(self, names: Names, inputs: Tensor, target: Tensor, share: Tensor, *weights: Tensor) -> list[Tensor]:
        """The loss, and then its gradient."""
        leaves = self._leaves(weights)
        loss = self._loss("plain", names, inputs, target, share, leaves)
        slopes = torch.autograd.grad(loss, leaves, materialize_grads=True)
        return [loss.detach(), *_cast(slopes, share.dtype)]

    def product(self, names: Names, inputs: Tensor, target: Tensor, share: Tensor, *both: Tensor) -> Sequence[Tensor]:
        """The loss's Hessian times a vector. `both` is the weights and then the vector."""
        leaves, vector = self._leaves(both[: len(names)]), both[len(names) :]
        kind = "curved" if len(inputs) >= self._closed_forms_from else "plain"
        loss = self._loss(kind, names, inputs, target, share, leaves)
        slopes = torch.autograd.grad(loss, leaves, create_graph=True, allow_unused=True)
        curved = [
            (slope, direction)
            for slope, direction in zip(slopes, _cast(vector, self._reduced), strict=True)
            if slope is not None and slope.requires_grad
        ]
        slopes, vector = zip(*curved, strict=True)
        return _cast(torch.autograd.grad(slopes, leaves, vector, materialize_grads=True), share.dtype)

    def _leaves(self, weights: Sequence[Tensor]) -> list[Tensor]:
        return [weight.detach().requires_grad_() for weight in _cast(weights, self._reduced)]

    def _loss(
        self, kind: str, names: Names, inputs: Tensor, target: Tensor, share: Tensor, weights: Sequence[Tensor]
    ) -> Tensor:
        output = self._forward(kind, names, inputs, weights).to(share.dtype)
        return (self._network.losses(output, target) * share).sum()

    def _forward(self, kind: str, names: Names, inputs: Tensor, weights: Sequence[Tensor]) -> Tensor:
        # functional_call swaps the weights into the module while it runs, so each thread needs its own.
        if not (network := getattr(self._local, kind, None)):
            network = copy.deepcopy(self._network)
            setattr(self._local, kind, with_closed_forms(network) if kind == "curved" else network)
        if (inputs := as_inputs(inputs)).ndim == 4:
            inputs = inputs.to(weights[0].dtype, memory_format=self._layout)
        output: Tensor = functional_call(
            network, dict(zip(names, weights, strict=True)), (inputs,), tie_weights=self._tied
        )
        return output


def _cast(tensors: Sequence[Tensor], kind: torch.dtype | None) -> list[Tensor]:
    """Even a `to` that changes nothing hands the interpreter to another thread, and must wait to get it back."""
    return [tensor.to(kind) if kind and tensor.dtype != kind else tensor for tensor in tensors]

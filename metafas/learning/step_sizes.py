"""Inner step sizes that are learned. They travel among a meta-learner's weights, under names of their own."""

from collections.abc import Callable

import torch

from metafas.learning.engine.learner import Batch
from metafas.models.local import COEFFICIENTS, LocalHead, around
from metafas.models.network import Network, Weights

_EACH, _ALPHA, _GAMMA = "step:", "step_alpha:", "step_gamma:"  # no network's own layer is named so


def with_step_sizes(weights: Weights, kind: str, rate: float) -> Weights:
    """Meta-SGD learns a size for every weight. AIM-FAS learns α and γ, and step j has the size α γ^j."""
    if kind == "meta_sgd":
        return weights | {_EACH + name: torch.full_like(value, rate) for name, value in weights.items()}
    if kind == "aim":
        like = next(iter(weights.values()))
        return weights if _ALPHA in weights else weights | {_ALPHA: like.new_tensor(rate), _GAMMA: like.new_tensor(1.0)}
    return weights


def is_step_size(name: str) -> bool:
    return name.startswith((_EACH, _ALPHA, _GAMMA))


def has_step_sizes(weights: Weights) -> bool:
    return any(map(is_step_size, weights))


def without_step_sizes(learned: Weights) -> Weights:
    return {name: value for name, value in learned.items() if not is_step_size(name)}


def task_start(
    network: Network, learned: Weights, ways: int, support: Batch, rate: float, steps: int
) -> tuple[Weights, list[Weights]]:
    """The weights that a task starts from and the sizes of each step, which are empty if all are plainly `rate`."""
    weights = without_step_sizes(learned)
    rates = [learned[_ALPHA] * learned[_GAMMA] ** step for step in range(steps)] if _ALPHA in learned else []
    if isinstance(network, LocalHead):
        # Only the coefficients move. Each answers for its own example, whatever share of the loss that has.
        start = around(weights, support.inputs)
        still = dict.fromkeys(start, support.share.new_zeros(()))
        return start, [
            still | {COEFFICIENTS: (rates[step] if rates else rate) / support.share} for step in range(steps)
        ]
    start = network.for_task(weights, ways)
    if _ALPHA in learned:
        return start, [dict.fromkeys(start, each) for each in rates]
    if not has_step_sizes(learned):
        return start, [{} for _ in range(steps)]
    # Sizes are copied per way as the weights are, but take none of the offsets that the weights get.
    sizes = network.for_task({name: learned[_EACH + name] for name in weights}, ways)
    offsets = network.for_task({name: torch.zeros_like(value) for name, value in weights.items()}, ways)
    return start, [{name: sizes[name] - offsets[name] for name in start}] * steps


def learned_gradient(
    start_from: Callable[[Weights], tuple[Weights, list[Weights]]],
    learned: Weights,
    start_gradient: Weights,
    size_gradients: list[Weights],
) -> Weights:
    """The chain rule through `task_start`. `torch.func.vjp` would load torch's compiler, as `torch.optim` does."""
    leaves = {name: weight.detach().requires_grad_() for name, weight in learned.items()}
    start, step_sizes = start_from(leaves)
    outputs, gradients = [], []
    for values, gradient in zip([start, *step_sizes], [start_gradient, *size_gradients], strict=True):
        for name, value in values.items():
            if value.requires_grad:
                outputs.append(value)
                gradients.append(gradient[name])
    slopes = torch.autograd.grad(outputs, list(leaves.values()), gradients, materialize_grads=True)
    return dict(zip(leaves, slopes, strict=True))

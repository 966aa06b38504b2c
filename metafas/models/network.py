"""What the inner loop needs from a network, and its two kinds: depth networks and classifiers."""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from metafas.errors import InputError

Weights = dict[str, Tensor]
Loss = Callable[[Tensor, Tensor], Tensor]  # from outputs and targets, one value per picture
# Networks take RGB as (value - PIXEL_CENTRE) / PIXEL_SCALE, channels first.
PIXEL_CENTRE, PIXEL_SCALE = 127.5, 128.0


class Network(nn.Module):
    """A network with its loss and its score. Its output for a picture depends on that picture alone."""

    frozen: frozenset[str] = frozenset()  # the names of weights that are set from the data, and never learned

    def __init__(self, loss: Loss) -> None:
        super().__init__()
        self._loss = loss

    def losses(self, output: Tensor, target: Tensor) -> Tensor:
        losses = self._loss(output, target)
        if losses.shape != output.shape[:1]:
            raise InputError(f"a loss returned the shape {list(losses.shape)}; it must return one value per picture")
        return losses

    def scores(self, output: Tensor) -> Tensor:
        """One score per picture; higher means more likely live."""
        raise NotImplementedError

    def for_task(self, weights: Weights, ways: int) -> Weights:
        """The weights that a task of so many ways starts from, as a differentiable function of the learned ones."""
        return weights


def as_inputs(crops: Tensor) -> Tensor:
    """Crops (N × S × S × 3, in eight bits) as a network takes them. Anything else is as it takes it already."""
    return (crops.permute(0, 3, 1, 2).float() - PIXEL_CENTRE) / PIXEL_SCALE if crops.dtype == torch.uint8 else crops


def picture_norm(channels: int) -> nn.GroupNorm:
    """Normalise each picture by itself, in groups of 16 channels. Smaller groups would erase its colour."""
    return nn.GroupNorm(1 if channels % 16 else channels // 16, channels)


class DepthNetwork(Network):
    """Pictures (N × 3 × S × S) to depth maps (N × S/8 × S/8)."""

    def scores(self, output: Tensor) -> Tensor:
        return output.mean(dim=(1, 2))


class Classifier(Network):
    """Pictures (N × 3 × S × S) to a logit per way, the live way first. `body` gives N × `features`.

    It learns one live and one attack output, and a task copies the latter for each of its attack ways. With
    `fixed_ways`, it learns that many outputs instead, as in the paper.
    """

    def __init__(self, body: nn.Module, features: int, fixed_ways: int | None, loss: Loss) -> None:
        super().__init__(loss)
        self.body, self.fixed_ways = body, fixed_ways
        self.output = nn.Linear(features, fixed_ways or 2)

    def forward(self, pixels: Tensor) -> Tensor:
        logits: Tensor = self.output(self.body(pixels))
        return logits

    def scores(self, output: Tensor) -> Tensor:
        # In single precision, confident pictures would all tie at 1.
        return output.double().softmax(dim=1)[:, 0]

    def for_task(self, weights: Weights, ways: int) -> Weights:
        weight, bias = weights["output.weight"], weights["output.bias"]
        if self.fixed_ways:
            if ways > self.fixed_ways:
                raise InputError(f"a task has {ways} ways, but the network's fixed_ways is {self.fixed_ways}")
            return weights | {"output.weight": weight[:ways], "output.bias": bias[:ways]}
        # The copies share the attack output's probability, so the live score starts the same for any number of ways.
        copies = ways - 1
        return weights | {
            "output.weight": torch.cat([weight[:1], weight[1:].expand(copies, -1)]),
            "output.bias": torch.cat([bias[:1], bias[1:].expand(copies) - math.log(copies)]),
        }


def has_bfloat16(device: torch.device) -> bool:
    """Whether the device has instructions for it. Elsewhere it is emulated, and slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def warn_unless_bfloat16(device: torch.device) -> None:
    if not has_bfloat16(device):
        warnings.warn(f"precision is bfloat16, which {device} must emulate; float32 would be quicker", stacklevel=1)


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep torch to the calling thread, and then put its setting back.

    Its own threads wait for each other by spinning, which is slow on a busy machine, and after a fork they are waited
    for in vain. Several cores are used by giving each a file.
    """
    if (threads := torch.get_num_threads()) == 1:
        yield
        return
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)

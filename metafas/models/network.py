"""What the inner loop needs from a network."""

from collections.abc import Callable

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

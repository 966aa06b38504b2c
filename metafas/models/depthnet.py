"""The network of Meta-FAS-DR (Figure 3b)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from metafas.models.network import DepthNetwork, Loss, picture_norm


def _unit(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU(), picture_norm(outputs))


class DepthNet(DepthNetwork):
    """A width of 16 is the authors' network, and 64 stands for the baseline FAS-TD-SF.

    Theirs ends in a ReLU and this one does not: once a face's whole map is negative, a ReLU leaves no gradient
    to train or adapt with.
    """

    def __init__(self, width: int, loss: Loss) -> None:
        super().__init__(loss)
        one, two, three = width, 2 * width, 3 * width
        self.stem = _unit(3, one)
        self.blocks = nn.ModuleList(
            nn.Sequential(_unit(inputs, two), _unit(two, three), _unit(three, two), nn.MaxPool2d(2))
            for inputs in (one, two, two)
        )
        self.head = nn.Sequential(_unit(3 * two, two), _unit(two, one))
        self.output = nn.Conv2d(one, 1, 3, padding=1)

    def forward(self, pixels: Tensor) -> Tensor:
        features, levels = self.stem(pixels), []
        for block, shrink in zip(self.blocks, (4, 2, 1), strict=True):
            features = block(features)
            levels.append(functional.avg_pool2d(features, shrink) if shrink > 1 else features)
        depth: Tensor = self.output(self.head(torch.cat(levels, dim=1)))[:, 0]
        return depth

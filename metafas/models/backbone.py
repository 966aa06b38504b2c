"""Meta-learning on a frozen, pre-trained backbone: its features, and the small head that learns from them."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from metafas.models.dinov2 import PATCH, WIDTH, Embedding, Frozen, Layer, pretrained
from metafas.models.network import Weights
from metafas.settings.training import View

LENGTH = 8.0  # of a standardised feature vector
DAMPED = 12  # directions
STATISTICS = ("body.fixed_centre", "body.fixed_spread", "body.fixed_common")  # the weights of `Standardise`


class Backbone(nn.Module):
    """Crops (N × 3 × S × S) to features (N × F): the class token and mean patch of each layer of each view."""

    def __init__(self, views: Sequence[View]) -> None:
        super().__init__()
        weights, self.views = pretrained(), views
        self.embeddings = nn.ModuleList(Embedding(weights, view.size) for view in views)
        depth = max(layer for view in views for layer in view.layers)
        self.layers = nn.ModuleList(Layer(weights, f"encoder.layer.{number}.") for number in range(depth))

    def on(self, device: torch.device, precision: str) -> "Backbone":
        """Itself, set up to run quickly there with its linear layers in this precision. Then it cannot be exported."""
        for layer in self.to(device).modules():
            if isinstance(layer, Frozen):
                layer.pack((self.views[0].size // PATCH) ** 2 + 1, getattr(torch, precision))
        return self

    def forward(self, pixels: Tensor) -> Tensor:
        features, side = [], int(pixels.shape[-1])
        for view, embedding in zip(self.views, self.embeddings, strict=True):
            rim = (side - view.size * view.shrink) // 2
            tokens = embedding(functional.avg_pool2d(pixels[..., rim : side - rim, rim : side - rim], view.shrink))
            for number in range(1, max(view.layers) + 1):
                tokens = self.layers[number - 1](tokens)
                if number in view.layers:
                    normal = functional.layer_norm(tokens, [WIDTH])
                    features += [normal[:, 0], normal[:, 1:].mean(dim=1)]
        return torch.cat(features, dim=1)


class Standardise(nn.Module):
    """The body of the head. Each feature gets training's mean and spread, and the whole a fixed length.

    The few directions in which all pictures vary most are damped. A gradient step along them would move everyone's
    score, so without them a lesson changes little but what resembles its examples.
    """

    def __init__(self, views: Sequence[View]) -> None:
        super().__init__()
        self.out_features = count = 2 * WIDTH * sum(len(view.layers) for view in views)
        self.fixed_centre = nn.Parameter(torch.zeros(count))
        self.fixed_spread = nn.Parameter(torch.ones(count))
        self.fixed_common = nn.Parameter(torch.zeros(DAMPED, count))

    def forward(self, features: Tensor) -> Tensor:
        centre, spread, common = self.fixed_centre.detach(), self.fixed_spread.detach(), self.fixed_common.detach()
        standard = (features - centre) / spread
        return LENGTH * functional.normalize(standard - standard @ common.T @ common, dim=1)


def standardised(weights: Weights, features: Tensor) -> Weights:
    """The head's weights, with the statistics of these training features."""
    centre, spread = features.mean(dim=0), features.std(dim=0) + 1e-4
    standard = (features - centre) / spread
    variances, directions = (part.flip(-1) for part in torch.linalg.eigh(standard.T @ standard))
    # Each is brought down to the variance of the first that is left alone.
    kept = (variances[DAMPED].clamp(min=1) / variances[:DAMPED].clamp(min=1)).sqrt()
    common = (directions[:, :DAMPED] * (1 - kept).sqrt()).T.contiguous()
    return weights | dict(zip(STATISTICS, (centre, spread, common), strict=True))

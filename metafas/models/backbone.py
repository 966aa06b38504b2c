"""Meta-learning on a frozen, pre-trained backbone: its features, and the small head that learns from them."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from metafas.models.dinov2 import PATCH, WIDTH, Embedding, Frozen, Layer, pretrained
from metafas.models.network import FIXED, Weights
from metafas.settings.network import View

LENGTH = 8.0  # of a standardised feature vector
DAMPED = 12  # directions


class Backbone(nn.Module):
    """Crops (N × 3 × S × S) to features (N × F): the class token and mean patch of each layer of each view."""

    def __init__(self, views: Sequence[View]) -> None:
        super().__init__()
        weights, self.views = pretrained(), views
        self.embeddings = nn.ModuleList(Embedding(weights, view.size) for view in views)
        depth = max(layer for view in views for layer in view.layers)
        self.layers = nn.ModuleList(Layer(weights, f"encoder.layer.{number}.") for number in range(depth))

    def on(self, device: torch.device) -> "Backbone":
        """Itself, set up to run quickly there. After this it cannot be exported."""
        if device.type == "cpu" and torch.backends.mkldnn.is_available():
            for layer in self.modules():
                if isinstance(layer, Frozen):
                    layer.pack((self.views[0].size // PATCH) ** 2 + 1)
            return self
        return self.to(device)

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
        starts = {"centre": torch.zeros(count), "spread": torch.ones(count), "common": torch.zeros(DAMPED, count)}
        for name, start in starts.items():
            self.register_parameter(FIXED + name, nn.Parameter(start))

    def forward(self, features: Tensor) -> Tensor:
        centre, spread, common = (getattr(self, FIXED + name).detach() for name in ("centre", "spread", "common"))
        standard = (features - centre) / spread
        return LENGTH * functional.normalize(standard - standard @ common.T @ common, dim=1)


def standardised(weights: Weights, features: Tensor) -> Weights:
    """The head's weights, with the statistics of these training features."""
    centre, spread = features.mean(dim=0), features.std(dim=0) + 1e-4
    standard = (features - centre) / spread
    variances, directions = (own.flip(-1) for own in torch.linalg.eigh(standard.T @ standard))
    # Each is brought down to the variance of the first that is left alone.
    kept = (variances[DAMPED].clamp(min=1) / variances[:DAMPED].clamp(min=1)).sqrt()
    statistics = {"centre": centre, "spread": spread, "common": (directions[:, :DAMPED] * (1 - kept).sqrt()).T}
    return weights | {f"body.{FIXED}{name}": value.contiguous() for name, value in statistics.items()}

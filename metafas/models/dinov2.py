"""DINOv2-small (Oquab et al., 2023), frozen: the small backbone."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from metafas.models.network import Weights
from metafas.models.transformer import Frozen, Layer, after_norm, joined, on_grid, published_weights, viewed
from metafas.settings.training import View

WIDTH, PATCH = 384, 14


class DinoV2(nn.Module):
    """Crops (N × 3 × S × S) to features (N × F): the class token and mean patch of each layer of each view.

    With `grid`, the patches of the last of those layers follow.
    """

    width = WIDTH

    def __init__(self, views: Sequence[View], *, grid: bool) -> None:
        super().__init__()
        self.grid = grid
        weights, self.views, self.tokens = published_weights("dinov2"), views, (views[0].size // PATCH) ** 2 + 1
        self.embeddings = nn.ModuleList(Embedding(weights, view.size) for view in views)
        depth = max(layer for view in views for layer in view.layers)
        self.layers = nn.ModuleList(_layer(weights, f"encoder.layer.{number}.") for number in range(depth))

    @staticmethod
    def feature_count(views: Sequence[View]) -> int:
        return 2 * WIDTH * sum(len(view.layers) for view in views)

    def forward(self, pixels: Tensor) -> Tensor:
        features = []
        for view, embedding in zip(self.views, self.embeddings, strict=True):
            tokens = embedding(viewed(pixels, view))
            for number in range(1, max(view.layers) + 1):
                tokens = self.layers[number - 1](tokens)
                if number in view.layers:
                    normal = functional.layer_norm(tokens, [WIDTH])
                    features += [normal[:, 0], normal[:, 1:].mean(dim=1)]
        if self.grid:
            features.append(on_grid(normal[:, 1:], view.size // PATCH))
        return torch.cat(features, dim=1)


def _layer(weights: Weights, prefix: str) -> Layer:
    def scaled(name: str, layer_scale: str) -> Frozen:
        (weight, bias), scale = joined(weights, prefix + name), weights[f"{prefix}{layer_scale}.lambda1"]
        return Frozen(weight * scale[:, None], bias * scale)

    attention = (f"{prefix}attention.attention.{part}" for part in ("query", "key", "value"))
    return Layer(
        attend=after_norm(weights, f"{prefix}norm1", *attention),
        mix=scaled("attention.output.dense", "layer_scale1"),
        widen=after_norm(weights, f"{prefix}norm2", f"{prefix}mlp.fc1"),
        narrow=scaled("mlp.fc2", "layer_scale2"),
        gelu="none",
    )


class Embedding(nn.Module):
    """RGB in [-1, 1], of `size` × `size` pixels, to the class token and a token for each patch."""

    kernel: Tensor
    bias: Tensor
    places: Tensor
    first: Tensor

    def __init__(self, weights: dict[str, Tensor], size: int) -> None:
        super().__init__()
        kernel, bias = (weights[f"embeddings.patch_embeddings.projection.{part}"] for part in ("weight", "bias"))
        mean, spread = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]  # ImageNet's
        self.register_buffer("kernel", kernel / (2 * spread))
        self.register_buffer("bias", bias + (kernel * (0.5 - mean) / spread).sum(dim=(1, 2, 3)))
        first, places = weights["embeddings.position_embeddings"].tensor_split([1], dim=1)
        grid = places.unflatten(1, (math.isqrt(places.shape[1]), -1)).permute(0, 3, 1, 2)
        self.register_buffer("places", functional.interpolate(grid, size // PATCH, mode="bicubic"))
        self.register_buffer("first", weights["embeddings.cls_token"] + first)

    def forward(self, pixels: Tensor) -> Tensor:
        patches = (functional.conv2d(pixels, self.kernel, self.bias, PATCH) + self.places).flatten(2).transpose(1, 2)
        return torch.cat([self.first.expand(patches.shape[0], -1, -1), patches], dim=1)

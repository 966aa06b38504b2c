"""The image tower of SigLIP (Zhai et al., 2023), frozen: the large backbone. It has learned what things are called."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from metafas.models.network import PIXEL_CENTRE, PIXEL_SCALE, Weights
from metafas.models.transformer import Frozen, Layer, after_norm, joined, normalised, on_grid, published_weights, viewed
from metafas.settings.training import View

WIDTH, PATCH, SIZE, DEPTH = 768, 16, 224, 12


class SigLip(nn.Module):
    """Crops (N × 3 × 224 × 224) to features (N × F): the mean patch of each layer of the view, and the embedding.

    With `grid`, the patches of the last of those layers follow.
    """

    width = WIDTH
    places: Tensor

    def __init__(self, views: Sequence[View], *, grid: bool) -> None:
        super().__init__()
        self.grid = grid
        weights, (self.view,), self.tokens = published_weights("siglip", "vision_model."), views, (SIZE // PATCH) ** 2
        kernel, bias = joined(weights, "embeddings.patch_embedding")
        self.patches = Frozen(kernel.flatten(1) * (PIXEL_SCALE / PIXEL_CENTRE), bias)
        self.register_buffer("places", weights["embeddings.position_embedding.weight"].clone())
        self.layers = nn.ModuleList(_layer(weights, f"encoder.layers.{number}.") for number in range(DEPTH))
        self.pooling = _Pooling(weights)

    @staticmethod
    def feature_count(views: Sequence[View]) -> int:
        return WIDTH * (len(views[0].layers) + 1)

    def forward(self, pixels: Tensor) -> Tensor:
        cells = viewed(pixels, self.view).unflatten(3, (SIZE // PATCH, PATCH)).unflatten(2, (SIZE // PATCH, PATCH))
        tokens, features = self.patches(cells.permute(0, 2, 4, 1, 3, 5).flatten(3).flatten(1, 2)) + self.places, []
        for number, layer in enumerate(self.layers, 1):
            tokens = layer(tokens)
            if number in self.view.layers:
                features.append((normal := normalised(tokens)).mean(dim=1))
        features.append(self.pooling(tokens))
        if self.grid:
            features.append(on_grid(normal, SIZE // PATCH))
        return torch.cat(features, dim=1)


def _layer(weights: Weights, prefix: str) -> Layer:
    return Layer(
        attend=after_norm(weights, f"{prefix}layer_norm1", *(f"{prefix}self_attn.{part}_proj" for part in "qkv")),
        mix=Frozen(*joined(weights, f"{prefix}self_attn.out_proj")),
        widen=after_norm(weights, f"{prefix}layer_norm2", f"{prefix}mlp.fc1"),
        narrow=Frozen(*joined(weights, f"{prefix}mlp.fc2")),
        gelu="tanh",
        mild=True,
    )


class _Pooling(nn.Module):
    """The embedding: one learned query attends to all patches."""

    query: Tensor

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        weight, bias = weights["head.attention.in_proj_weight"], weights["head.attention.in_proj_bias"]
        query = functional.linear(weights["head.probe"], weight[:WIDTH], bias[:WIDTH])
        self.register_buffer("query", query.view(1, -1, 1, Layer.HEAD_WIDTH))
        projection = {"keys.weight": weight[WIDTH:], "keys.bias": bias[WIDTH:]}
        self.attend = after_norm(weights | projection, "post_layernorm", "keys")
        self.mix = Frozen(*joined(weights, "head.attention.out_proj"))
        self.widen = after_norm(weights, "head.layernorm", "head.mlp.fc1")
        self.narrow = Frozen(*joined(weights, "head.mlp.fc2"))

    def forward(self, tokens: Tensor) -> Tensor:
        projected = (
            self.attend(normalised(tokens)).float().unflatten(2, (2, WIDTH // Layer.HEAD_WIDTH, Layer.HEAD_WIDTH))
        )
        key, value = projected.permute(2, 0, 3, 1, 4).unbind()
        query = self.query + 0 * key[:, :, :1]  # one for each picture; `expand` would fix the size of an export's batch
        attended = functional.scaled_dot_product_attention(query, key, value)
        pooled = self.mix(attended.flatten(1)).float()
        return torch.add(pooled, self.narrow(self.widen(normalised(pooled), "tanh")))

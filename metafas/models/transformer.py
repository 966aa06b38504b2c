"""What the frozen backbones share: their weights, and the layers of a vision transformer."""

import hashlib
from functools import cache
from typing import cast

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn
from torch.nn import functional

from metafas.errors import InputError
from metafas.models.network import Weights, has_bfloat16
from metafas.models.published import FILE, FOLDER_VARIABLE, PUBLISHED
from metafas.settings.training import View

GRID = 7  # cells a side, to which patch tokens are averaged for a depth head


def published_weights(backbone: str, prefix: str = "") -> Weights:
    """Those whose names start so. They are mapped from the file, and read only as they are used."""
    file = (published := PUBLISHED[backbone]).file()
    try:
        with safe_open(file, "pt") as stored:
            weights = {name: stored.get_tensor(name) for name in sorted(stored.keys()) if name.startswith(prefix)}
    except (OSError, SafetensorError):
        weights = {}
    if _checksum(weights) != published.checksum:
        raise InputError(
            f"{file} is missing, or is not the {FILE} of {published.name}; delete it, or correct {FOLDER_VARIABLE}"
        )
    return {name.removeprefix(prefix): weight for name, weight in weights.items()}


def _checksum(weights: Weights) -> str:
    digest = hashlib.sha256()
    for name, weight in weights.items():
        digest.update(name.encode())
        digest.update(weight.numpy().data)
    return digest.hexdigest()


class Frozen(nn.Module):
    """A linear layer that does not learn."""

    weight: Tensor
    bias: Tensor

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.register_buffer("weight", weight)
        self.register_buffer("bias", bias)

    def pack(self, tokens: int, kind: torch.dtype) -> None:
        """On a processor, lay the weights out for oneDNN, which halves the time of so few tokens."""
        self.weight = self.weight.to(kind)
        usable = kind == torch.float32 or has_bfloat16(self.weight.device)
        if self.weight.is_cpu and torch.backends.mkldnn.is_available() and usable:
            self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, tokens)

    def forward(self, tokens: Tensor) -> Tensor:
        if not self.weight.is_mkldnn:
            return functional.linear(tokens.to(self.weight.dtype), self.weight).float() + self.bias
        product = torch.ops.mkldnn._linear_pointwise(
            tokens.to(self.weight.dtype), self.weight, self.bias, "none", [], ""
        )
        return cast(Tensor, product.float())


def joined(weights: Weights, *names: str) -> tuple[Tensor, Tensor]:
    """The weight and the bias of these layers, side by side."""
    weight, bias = (torch.cat([weights[f"{name}.{part}"] for name in names]) for part in ("weight", "bias"))
    return weight, bias


def after_norm(weights: Weights, norm: str, *names: str) -> Frozen:
    """Linear layers as one, with the scale and shift of the norm before them folded in."""
    (scale, shift), (weight, bias) = joined(weights, norm), joined(weights, *names)
    return Frozen(weight * scale, bias + weight @ shift)


def viewed(pixels: Tensor, view: View) -> Tensor:
    """Crops (N × 3 × S × S) at the view's size."""
    side = int(pixels.shape[-1])
    if view.shrink:
        rim = (side - view.size * view.shrink) // 2
        return functional.avg_pool2d(pixels[..., rim : side - rim, rim : side - rim], view.shrink)
    if side == view.size:
        return pixels
    resize = torch.tensor(_resizing(side, view.size), device=pixels.device)  # as a matrix, which ONNX can hold
    return resize @ pixels @ resize.T


@cache
def _resizing(side: int, size: int) -> NDArray[np.float32]:
    """Each new pixel is the mean of the old ones that it covers."""
    old, edges = np.arange(side), np.linspace(0, side, size + 1)[:, None]
    covered = (np.minimum(edges[1:], old + 1) - np.maximum(edges[:-1], old)).clip(0)
    return np.asarray(covered * size / side, np.float32)


def on_grid(patches: Tensor, side: int) -> Tensor:
    """Patch tokens (N × side² × W), averaged to a coarse grid and flattened (N × GRID² W)."""
    rows = _resizing(side, GRID)
    return (torch.tensor(np.kron(rows, rows), device=patches.device) @ patches).flatten(1)


def normalised(tokens: Tensor) -> Tensor:
    return functional.layer_norm(tokens, [int(tokens.shape[-1])], eps=1e-6)


class Layer(nn.Module):
    """Attention and then a two-layer perceptron. `attend` gives the query, key and value at once."""

    HEAD_WIDTH = 64

    def __init__(self, attend: Frozen, mix: Frozen, widen: Frozen, narrow: Frozen, gelu: str) -> None:
        super().__init__()
        self.attend, self.mix, self.widen, self.narrow, self.gelu = attend, mix, widen, narrow, gelu
        self.heads = len(mix.bias) // self.HEAD_WIDTH

    def forward(self, tokens: Tensor) -> Tensor:
        projected = self.attend(normalised(tokens)).unflatten(2, (3, self.heads, self.HEAD_WIDTH))
        attended = functional.scaled_dot_product_attention(*projected.permute(2, 0, 3, 1, 4).unbind())
        tokens = tokens + self.mix(attended.transpose(1, 2).flatten(2))
        return torch.add(tokens, self.narrow(functional.gelu(self.widen(normalised(tokens)), approximate=self.gelu)))

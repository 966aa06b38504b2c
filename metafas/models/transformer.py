"""What the frozen backbones share: their weights, and the layers of a vision transformer."""

import hashlib
from functools import cache, partial
from typing import cast

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn
from torch.nn import functional

from metafas.models.network import Weights, has_bfloat16, one_thread
from metafas.models.published import PUBLISHED
from metafas.runtime.parallel import side_by_side
from metafas.settings.training import View

GRID = 7  # cells a side, to which patch tokens are averaged for a depth head


def published_weights(backbone: str, prefix: str = "") -> Weights:
    """Those whose names start so. They are mapped from the file, and read only as they are used."""
    file = (published := PUBLISHED[backbone]).file()
    try:
        with safe_open(file, "pt") as stored:
            weights = {name: stored.get_tensor(name) for name in sorted(stored.keys()) if name.startswith(prefix)}
    except OSError, SafetensorError:
        weights = {}
    if _checksum(weights) != published.checksum:
        raise published.wrong_file()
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
        self.kind = weight.dtype

    def pack(self, tokens: int, kind: torch.dtype) -> None:
        """On a processor, lay the weights out for oneDNN, which halves the time of so few tokens.

        One without bfloat16 multiplies the rounded numbers in float32. The products are the same, and much quicker.
        """
        self.weight, self.kind = self.weight.to(kind), kind
        if self.weight.is_cpu and not has_bfloat16(self.weight.device):
            self.weight = self.weight.float()
        if self.weight.is_cpu and torch.backends.mkldnn.is_available():
            self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, tokens)

    def forward(self, tokens: Tensor, gelu: str | None = None) -> Tensor:
        """With the name of an approximation, a GELU follows. Packed weights give the result their own precision."""
        tokens = tokens.to(self.kind).to(self.weight.dtype)
        if self.weight.is_mkldnn:
            after = "gelu" if gelu else "none"
            return cast(Tensor, torch.ops.mkldnn._linear_pointwise(tokens, self.weight, self.bias, after, [], gelu))
        product = functional.linear(tokens, self.weight).float() + self.bias
        return functional.gelu(product, approximate=gelu) if gelu else product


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
    """Attention and then a two-layer perceptron. `attend` gives the query, key and value at once.

    Attention is in float32, unless it is `mild` enough to lose nothing in the precision of the linear layers.
    """

    HEAD_WIDTH = 64

    def __init__(
        self, attend: Frozen, mix: Frozen, widen: Frozen, narrow: Frozen, gelu: str, mild: bool = False
    ) -> None:
        super().__init__()
        self.attend, self.mix, self.widen, self.narrow, self.gelu = attend, mix, widen, narrow, gelu
        self.heads, self.mild = len(attend.bias) // (3 * self.HEAD_WIDTH), mild

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = tokens + self.attention(normalised(tokens))
        return tokens + self.perceptron(normalised(tokens))

    def attention(self, normal: Tensor) -> Tensor:
        query, key, value = self.attend(normal).unflatten(2, (3, self.heads, self.HEAD_WIDTH)).permute(2, 0, 3, 1, 4)
        if self.mild and query.dtype == torch.bfloat16:  # from which a processor's fused kernel gains nothing
            attended = ((query * self.HEAD_WIDTH**-0.5) @ key.mT).softmax(dim=-1) @ value
        else:
            attended = functional.scaled_dot_product_attention(query.float(), key.float(), value.float())
        return cast(Tensor, self.mix(attended.transpose(1, 2).flatten(2)))

    def perceptron(self, normal: Tensor) -> Tensor:
        return cast(Tensor, self.narrow(self.widen(normal, self.gelu)))

    def half_of(self, number: int) -> Layer:
        """The first or second half of the heads and of the hidden units. Their changes add up to the whole's."""

        def outputs(layer: Frozen, kinds: int) -> Frozen:
            weight, bias = (each.unflatten(0, (kinds, 2, -1))[:, number] for each in (layer.weight, layer.bias))
            return Frozen(weight.flatten(0, 1), bias.flatten())

        def inputs(layer: Frozen) -> Frozen:
            return Frozen(layer.weight.chunk(2, dim=1)[number].contiguous(), layer.bias / 2)

        return Layer(
            outputs(self.attend, 3), inputs(self.mix), outputs(self.widen, 1), inputs(self.narrow), self.gelu, self.mild
        )


class HalvedLayer(nn.Module):
    """A layer in two halves, so that a spare core can take one."""

    def __init__(self, layer: Layer) -> None:
        super().__init__()
        self.first, self.second = layer.half_of(0), layer.half_of(1)

    def forward(self, tokens: Tensor) -> Tensor:
        for step in (Layer.attention, Layer.perceptron):
            normal = normalised(tokens).to(self.first.attend.weight.dtype)
            first, second = side_by_side(
                partial(step, self.first, normal), partial(one_thread()(step), self.second, normal)
            )
            tokens = (tokens + first).add_(second)
        return tokens

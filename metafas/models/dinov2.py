"""The first layers of DINOv2 (Oquab et al., 2023; Apache 2.0), frozen, from the model hub or from a folder."""

import errno
import hashlib
import math
import os
from pathlib import Path
from typing import cast

import torch
from safetensors.torch import load
from torch import Tensor, nn
from torch.nn import functional

from metafas.errors import InputError, refuse_unless_writable
from metafas.models.network import has_bfloat16

NAME, REVISION, FILE = "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056", "model.safetensors"
DIGEST = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
FOLDER_VARIABLE = "METAFAS_BACKBONE"
WIDTH, HEADS, PATCH = 384, 6, 14


def pretrained() -> dict[str, Tensor]:
    file = Path(folder, FILE) if (folder := os.environ.get(FOLDER_VARIABLE)) else _from_hub()
    if not file.is_file() or hashlib.sha256(data := file.read_bytes()).hexdigest() != DIGEST:
        raise InputError(f"{file} is missing, or is not the {FILE} of {NAME}; delete it, or correct {FOLDER_VARIABLE}")
    return load(data)


def _from_hub() -> Path:
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(NAME, FILE, revision=REVISION), str):
        return Path(cached)
    refuse_unless_writable(Path(constants.HF_HUB_CACHE), f"{NAME} (88 MB)", "HF_HOME")
    try:
        return Path(hf_hub_download(NAME, FILE, revision=REVISION))
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES):
            raise InputError(
                f"{NAME} (88 MB) could not be stored ({error.strerror}); name another folder in HF_HOME"
            ) from None
        raise InputError(
            f"{NAME} (88 MB) could not be downloaded. Without a network, copy its {FILE} from another machine "
            f"and name that folder in {FOLDER_VARIABLE}"
        ) from None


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


class Layer(nn.Module):
    """The norms' scales and the layer scales are folded into the products, and query, key and value are one."""

    def __init__(self, weights: dict[str, Tensor], prefix: str) -> None:
        super().__init__()

        def pair(*names: str) -> list[Tensor]:
            return [torch.cat([weights[f"{prefix}{name}.{part}"] for name in names]) for part in ("weight", "bias")]

        def after_norm(norm: str, *names: str) -> Frozen:
            (scale, shift), (weight, bias) = pair(norm), pair(*names)
            return Frozen(weight * scale, bias + weight @ shift)

        def scaled(name: str, layer_scale: str) -> Frozen:
            (weight, bias), scale = pair(name), weights[f"{prefix}{layer_scale}.lambda1"]
            return Frozen(weight * scale[:, None], bias * scale)

        self.attend = after_norm("norm1", *(f"attention.attention.{part}" for part in ("query", "key", "value")))
        self.mix = scaled("attention.output.dense", "layer_scale1")
        self.widen, self.narrow = after_norm("norm2", "mlp.fc1"), scaled("mlp.fc2", "layer_scale2")

    def forward(self, tokens: Tensor) -> Tensor:
        projected = self.attend(functional.layer_norm(tokens, [WIDTH], eps=1e-6))
        query, key, value = projected.unflatten(2, (3, HEADS, WIDTH // HEADS)).permute(2, 0, 3, 1, 4).unbind()
        tokens = tokens + self.mix(
            functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        )
        wide = functional.gelu(self.widen(functional.layer_norm(tokens, [WIDTH], eps=1e-6)))
        return torch.add(tokens, self.narrow(wide))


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

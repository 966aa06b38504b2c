"""PRNet's forward pass, which gives the same results as TensorFlow's."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from metafas.depth.prnet.layers import DECODER, ENCODER, NORM_TENSORS, STEM, Block, Convolution

EPSILON = 1e-3


class PRNet:
    """Holds nothing but constant weights, so threads may share it."""

    def __init__(self, tensors: dict[str, NDArray[np.float32]], device: torch.device) -> None:
        self._device = device
        self._tensors = {name: _to_torch(tensor).to(device) for name, tensor in tensors.items()}

    def __call__(self, pixels: NDArray[np.float32]) -> NDArray[np.float32]:
        """From 256 × 256 × RGB in [0, 1] to the UV map's 256 × 256 × (x, y, z), each a sigmoid in [0, 1]."""
        features = self._unit(STEM, torch.tensor(pixels, device=self._device)[None].permute(0, 3, 1, 2)).relu_()
        for block in ENCODER:
            features = self._block(block, features).relu_()
        for layer in DECODER[:-1]:
            features = self._unit(layer, features).relu_()
        return self._unit(DECODER[-1], features).sigmoid_()[0].permute(1, 2, 0).cpu().numpy()

    def _block(self, block: Block, features: Tensor) -> Tensor:
        shortcut = self._convolve(block.shortcut, features) if block.shortcut else features
        features = self._unit(block.spatial, self._unit(block.narrow, features).relu_()).relu_()
        return self._normalise(block.name, self._convolve(block.widen, features) + shortcut)

    def _unit(self, layer: Convolution, features: Tensor) -> Tensor:
        return self._normalise(layer.name, self._convolve(layer, features))

    def _normalise(self, name: str, features: Tensor) -> Tensor:
        mean, variance, gamma, beta = (self._tensors[f"{name}/BatchNorm/{tensor}"] for tensor in NORM_TENSORS)
        return functional.batch_norm(features, mean, variance, gamma, beta, eps=EPSILON)

    def _convolve(self, layer: Convolution, features: Tensor) -> Tensor:
        """With TensorFlow's "SAME" padding, which puts an odd row and column at the bottom and right."""
        kernel = self._tensors[f"{layer.name}/weights"]
        if layer.transposed:
            side = features.shape[-1] * layer.stride
            return functional.conv_transpose2d(features, kernel, stride=layer.stride, padding=1)[..., :side, :side]
        if layer.kernel > 1:
            features = functional.pad(features, (1, 3 - layer.stride) * 2)
        return functional.conv2d(features, kernel, stride=layer.stride)


def _to_torch(tensor: NDArray[np.float32]) -> Tensor:
    """TensorFlow's kernels begin with height and width, and list their channels the other way round."""
    if tensor.ndim == 1:
        return torch.from_numpy(tensor)
    return torch.from_numpy(tensor).permute(3, 2, 0, 1).contiguous(memory_format=torch.channels_last)

"""PRNet's layers, under the names that its checkpoint gives them. Checking a checkpoint thus needs no torch."""

from typing import NamedTuple

SIZE = 256  # the side of the input picture and of the UV map
NORM_TENSORS = ("moving_mean", "moving_variance", "gamma", "beta")


class Convolution(NamedTuple):
    name: str
    inputs: int
    outputs: int
    kernel: int
    stride: int = 1
    transposed: bool = False


class Block(NamedTuple):
    """A residual block. `widen` and `shortcut` have no batch norm of their own, but their sum has."""

    name: str
    narrow: Convolution
    spatial: Convolution
    widen: Convolution
    shortcut: Convolution | None


def _numbered(kind: str, number: int) -> str:
    return f"resfcn256/{kind}_{number}" if number else f"resfcn256/{kind}"


def _block(number: int, inputs: int, outputs: int) -> Block:
    """A block that adds channels also halves the picture."""
    name, half, stride = _numbered("resBlock", number), outputs // 2, 1 if inputs == outputs else 2
    return Block(
        name,
        Convolution(f"{name}/Conv", inputs, half, 1),
        Convolution(f"{name}/Conv_1", half, half, 4, stride),
        Convolution(f"{name}/Conv_2", half, outputs, 1),
        Convolution(f"{name}/shortcut", inputs, outputs, 1, stride) if stride == 2 else None,
    )


# Channels before and after each layer.
_DOWN = (16, 32, 32, 64, 64, 128, 128, 256, 256, 512, 512)
_UP = (512, 512, 256, 256, 256, 128, 128, 128, 64, 64, 64, 32, 32, 16, 16, 3, 3, 3)
_DOUBLING = (1, 4, 7, 10, 12)

STEM = Convolution(_numbered("Conv", 0), 3, _DOWN[0], 4)
ENCODER = [_block(n, _DOWN[n], _DOWN[n + 1]) for n in range(len(_DOWN) - 1)]
DECODER = [
    Convolution(_numbered("Conv2d_transpose", n), _UP[n], _UP[n + 1], 4, 2 if n in _DOUBLING else 1, transposed=True)
    for n in range(len(_UP) - 1)
]


def tensor_shapes() -> dict[str, tuple[int, ...]]:
    """The tensors that the network needs, sorted by name, with their shapes in the checkpoint."""
    normed = [STEM, *(layer for block in ENCODER for layer in (block.narrow, block.spatial)), *DECODER]
    bare = [layer for block in ENCODER for layer in (block.widen, block.shortcut) if layer]
    norms = {layer.name: layer.outputs for layer in normed} | {block.name: block.widen.outputs for block in ENCODER}
    shapes: dict[str, tuple[int, ...]] = {
        f"{name}/BatchNorm/{tensor}": (channels,) for name, channels in norms.items() for tensor in NORM_TENSORS
    }
    for layer in normed + bare:
        channels = (layer.outputs, layer.inputs) if layer.transposed else (layer.inputs, layer.outputs)
        shapes[f"{layer.name}/weights"] = (layer.kernel, layer.kernel, *channels)
    return dict(sorted(shapes.items()))

"""The network of Meta-FAS-CS (Figure 3a), and its deeper relatives of Table 11."""

from typing import cast

from torch import Tensor, nn

from metafas.models.network import picture_norm

# Blocks in each of the four stages, and how much wider a block's output is than its inside.
PLANS = {"resnet10": ((1, 1, 1, 1), 1), "resnet18": ((2, 2, 2, 2), 1), "resnet50": ((3, 4, 6, 3), 4)}


def _unit(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False), picture_norm(outputs))


class _Block(nn.Module):
    def __init__(self, inputs: int, inside: int, outputs: int, stride: int) -> None:
        super().__init__()
        if inside == outputs:
            self.body = nn.Sequential(_unit(inputs, inside, 3, stride), nn.ReLU(), _unit(inside, outputs, 3))
        else:
            narrow = _unit(inputs, inside, 1), nn.ReLU(), _unit(inside, inside, 3, stride), nn.ReLU()
            self.body = nn.Sequential(*narrow, _unit(inside, outputs, 1))
        self.rectify = nn.ReLU()
        self.shortcut = nn.Identity() if (inputs, stride) == (outputs, 1) else _unit(inputs, outputs, 1)
        self.stride = stride

    def forward(self, features: Tensor) -> Tensor:
        # This equals a stride in the shortcut's 1 × 1 convolution. With one, oneDNN's gradient of the kernel writes
        # past its buffer if the channels come last and are fewer than a vector holds.
        sampled = features[..., :: self.stride, :: self.stride]
        return cast(Tensor, self.rectify(self.body(features) + self.shortcut(sampled)))


class ResNet(nn.Module):
    """Pictures to N × `out_features`. A width of 64 is the usual network."""

    def __init__(self, name: str, width: int) -> None:
        super().__init__()
        counts, widening = PLANS[name]
        self.stem = nn.Sequential(nn.Conv2d(3, width, 7, 2, 3), picture_norm(width), nn.ReLU(), nn.MaxPool2d(3, 2, 1))
        self.blocks, self.out_features = nn.Sequential(), width
        for stage, count in enumerate(counts):
            for number in range(count):
                inside, stride = width * 2**stage, 2 if stage and not number else 1
                self.blocks.append(_Block(self.out_features, inside, inside * widening, stride))
                self.out_features = inside * widening

    def forward(self, pixels: Tensor) -> Tensor:
        features: Tensor = self.blocks(self.stem(pixels)).mean(dim=(2, 3))
        return features

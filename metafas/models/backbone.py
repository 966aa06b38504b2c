"""Meta-learning on a frozen, pre-trained backbone: its features, and the small head that learns from them."""

from typing import Literal, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from metafas.models.dinov2 import DinoV2
from metafas.models.hub import HubBackbone, hub_feature_count
from metafas.models.network import Weights, warn_unless_bfloat16
from metafas.models.published import PUBLISHED
from metafas.models.siglip import SigLip
from metafas.models.transformer import GRID, Frozen, HalvedLayer, Layer
from metafas.settings.training import NetworkSettings

LENGTH = 8.0  # of a standardised feature vector
MOST_STANDARDISED = 10_000  # pictures from which the statistics of the features are taken
WORTH_HALVING = 768  # a backbone's width. A narrower one's threads would mostly wait for each other
DAMPED = 12  # directions
STATISTICS = ("body.fixed_centre", "body.fixed_spread", "body.fixed_common")  # the weights of `Standardise`


BACKBONES: dict[str, type[DinoV2] | type[SigLip]] = {"dinov2": DinoV2, "siglip": SigLip}


def build_backbone(network: NetworkSettings) -> nn.Module:
    """From crops (N × 3 × S × S) to what the head takes (N × `input_count`)."""
    if network.revision:
        return HubBackbone(network.name, network.revision, network.views)
    return BACKBONES[network.name](network.views, grid=network.predicts_depth)


def quick_backbone(network: NetworkSettings, device: torch.device, precision: str) -> nn.Module:
    """The same, set up to run quickly there with its linear layers in this precision. It cannot be exported."""
    if network.revision:
        if precision == "bfloat16":
            warn_unless_bfloat16(device)
        return HubBackbone(network.name, network.revision, network.views, precision).to(device)
    backbone = BACKBONES[network.name](network.views, grid=network.predicts_depth).to(device)
    if device.type == "cpu" and backbone.width >= WORTH_HALVING:
        for number, whole in enumerate(backbone.layers):
            backbone.layers[number] = HalvedLayer(cast(Layer, whole))
    for layer in backbone.modules():
        if isinstance(layer, Frozen):
            layer.pack(backbone.tokens, getattr(torch, precision))
    return backbone


def backbone_alone(network: NetworkSettings) -> NetworkSettings:
    """Without the settings of its head, so that it is equal for all that can share one backbone."""
    output: Literal["depth"] | None = "depth" if network.predicts_depth else None
    return NetworkSettings(name=network.name, revision=network.revision, views=network.views, output=output)


def credit(network: NetworkSettings) -> str:
    if network.revision:
        return f"{network.name}, under the licence that its page on the model hub gives"
    return f"{PUBLISHED[network.name].credit}, under Apache 2.0"


def feature_count(network: NetworkSettings) -> int:
    if network.revision:
        return hub_feature_count(network.name, network.revision, network.views)
    return BACKBONES[network.name].feature_count(network.views)


def input_count(network: NetworkSettings) -> int:
    """A depth head also takes a grid of patch tokens, after the features."""
    return feature_count(network) + (GRID**2 * BACKBONES[network.name].width if network.predicts_depth else 0)


class Standardise(nn.Module):
    """The body of the head. Each feature gets training's mean and spread, and the whole a fixed length.

    Under a linear head, the few directions in which all pictures vary most are damped, since a gradient step along
    them would move everyone's score.
    """

    def __init__(self, count: int) -> None:
        super().__init__()
        self.out_features = count
        self.fixed_centre = nn.Parameter(torch.zeros(count))
        self.fixed_spread = nn.Parameter(torch.ones(count))
        self.fixed_common = nn.Parameter(torch.zeros(DAMPED, count))

    def forward(self, features: Tensor) -> Tensor:
        return self.apply_to(features, self.fixed_centre, self.fixed_spread, self.fixed_common)

    @staticmethod
    def apply_to(features: Tensor, centre: Tensor, spread: Tensor, common: Tensor) -> Tensor:
        standard, common = (features - centre.detach()) / spread.detach(), common.detach()
        return LENGTH * functional.normalize(standard - standard @ common.T @ common, dim=1)


def standardised(weights: Weights, features: Tensor) -> Weights:
    """The head's weights, with the statistics of these training features."""
    features = features[:, : len(weights[STATISTICS[0]])]
    centre, spread = features.mean(dim=0), features.std(dim=0) + 1e-4
    standard = (features - centre) / spread
    variances, directions = (part.flip(-1) for part in torch.linalg.eigh(standard.T @ standard))
    # Each is brought down to the variance of the first that is left alone.
    kept = (variances[DAMPED].clamp(min=1) / variances[:DAMPED].clamp(min=1)).sqrt()
    common = (directions[:, :DAMPED] * (1 - kept).sqrt()).T.contiguous()
    return weights | dict(zip(STATISTICS, (centre, spread, common), strict=True))

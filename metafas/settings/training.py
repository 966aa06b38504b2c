"""Settings of networks, episodes, pre-training and meta-training."""

import re
from dataclasses import dataclass
from typing import Literal

from metafas.settings.section import Section, limited

# A class or function in the project's own folder, such as custom.networks.Tiny. A colon would need quotes in
# params.yaml, which `dvc exp run` drops.
CUSTOM = re.compile(r"custom(\.[A-Za-z_]\w*){2,}")
BACKBONES = ("dinov2", "siglip")
_OUTPUTS = {
    "depthnet": "depth",
    **dict.fromkeys([*BACKBONES, "alexnet", "resnet10", "resnet18", "resnet50"], "features"),
}


@dataclass(frozen=True, kw_only=True)
class View(Section):
    """The middle `size` × `shrink` pixels of a crop, averaged down to `size`, as seen by these layers of a backbone."""

    size: int = limited(ge=14, multiple_of=14)
    shrink: int = limited(ge=1)
    layers: tuple[int, ...] = limited(min_length=1)

    def __post_init__(self) -> None:
        if not all(1 <= layer <= 12 for layer in self.layers) or len(set(self.layers)) < len(self.layers):
            raise ValueError("layers must be distinct, and from 1 to 12")


@dataclass(frozen=True, kw_only=True)
class NetworkSettings(Section):
    name: str
    width: int = limited(16, ge=2, le=256)
    views: tuple[View, ...] = ()  # of the backbone
    output: Literal["depth", "features"] | None = None  # what a custom network returns
    loss: str | None = None  # by default, the paper's for this kind of network
    # Of derivatives, and of a backbone's features. Weights, their sums and scores are always float32.
    precision: Literal["float32", "bfloat16"] = "float32"
    # Classifiers only: learn one output for each of this many ways, as the paper does.
    fixed_ways: int | None = limited(None, ge=2)

    def __post_init__(self) -> None:
        if self.name in _OUTPUTS:
            if self.output not in (None, _OUTPUTS[self.name]):
                raise ValueError("output is for custom networks; remove it")
        elif not CUSTOM.fullmatch(self.name):
            raise ValueError(f"name is {self.name}; choose from {', '.join(_OUTPUTS)}, or write custom.MODULE.NAME")
        elif not self.output:
            raise ValueError("output is missing; say whether the network returns depth or features")
        if bool(self.views) != (self.name in BACKBONES):
            raise ValueError(f"views is for {' and '.join(BACKBONES)}, which need at least one")
        if self.name == "siglip" and [(view.size, view.shrink) for view in self.views] != [(224, 1)]:
            raise ValueError("views must be one view, of size 224 and shrink 1, for siglip")
        if self.views and self.loss not in (None, "cross_entropy"):
            raise ValueError(f"loss is {self.loss}, but {self.name} takes only cross_entropy")
        losses = ("contrastive", "mse") if self.predicts_depth else ("cross_entropy",)
        if self.loss is not None and self.loss not in losses and not CUSTOM.fullmatch(self.loss):
            raise ValueError(f"loss is {self.loss}; choose from {', '.join(losses)}, or write custom.MODULE.NAME")
        if self.fixed_ways and self.predicts_depth:
            raise ValueError("fixed_ways is for classifiers; remove it")

    @property
    def predicts_depth(self) -> bool:
        return (self.output or _OUTPUTS[self.name]) == "depth"

    @property
    def is_custom(self) -> bool:
        """Whether the network or its loss is the user's own code."""
        return bool(CUSTOM.fullmatch(self.name) or CUSTOM.fullmatch(self.loss or ""))

    @property
    def starts_from_scratch(self) -> bool:
        """Whether meta-training never uses its pre-trained weights, as with the paper's classifier."""
        return not (self.predicts_depth or self.views or self.is_custom)


@dataclass(frozen=True, kw_only=True)
class EpisodeSettings(Section):
    attack_ways: int = limited(ge=1)
    same_domain: bool = False  # take the attack ways from the live way's domain


@dataclass(frozen=True, kw_only=True)
class PretrainSettings(Section):
    steps: int = limited(ge=1)
    batch: int = limited(ge=2)
    rate: float = limited(gt=0)
    weight_penalty: float = limited(0.0, ge=0)
    validations: int = limited(5, ge=1)


@dataclass(frozen=True, kw_only=True)
class MetaTrainSettings(Section):
    tasks: int = limited(ge=1)
    batch: int = limited(ge=1)
    queries: int = limited(ge=1)
    inner_steps: int = limited(ge=1)
    inner_rate: float = limited(gt=0)
    outer_rate: float = limited(gt=0)
    validations: int = limited(4, ge=1)
    validation_tasks: int = limited(12, ge=1)
    weight_penalty: float = limited(0.0, ge=0)  # times the sum of the squared weights
    first_order: bool = False
    step_size: Literal["fixed", "meta_sgd", "aim"] = "fixed"
    mixed_shots: tuple[
        int, ...
    ] = ()  # each training task draws its shot count from these; with 0, it takes no inner step
    pretrained: bool | None = None  # by default, depth networks start pre-trained and classifiers do not

    def __post_init__(self) -> None:
        if min(self.mixed_shots, default=0) < 0 or max(self.mixed_shots, default=1) < 1:
            raise ValueError("mixed_shots must all be 0 or more, and not all 0")

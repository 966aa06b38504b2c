"""Any vision model on the model hub as a frozen backbone, through `transformers`."""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

from metafas.errors import InputError, needing
from metafas.models.network import PIXEL_CENTRE, PIXEL_SCALE
from metafas.models.published import FILE, hub_file
from metafas.models.transformer import normalised, viewed
from metafas.settings.training import View


class HubBackbone(nn.Module):
    """Crops (N × 3 × S × S) to features (N × F): the mean patch of each layer of each view, and the pooled output."""

    mean: Tensor
    spread: Tensor

    def __init__(self, name: str, revision: str, views: Sequence[View], precision: str = "float32") -> None:
        super().__init__()
        self.name, self.views, self.kind = name, views, getattr(torch, precision)
        self.model, scaling = _downloaded(name, revision, self.kind)
        for key, buffer, neutral in (("image_mean", "mean", 0.0), ("image_std", "spread", 1.0)):
            value = scaling.get(key, neutral) if scaling.get("do_normalize", True) else neutral
            self.register_buffer(buffer, torch.tensor(value).view(-1, 1, 1))

    def forward(self, pixels: Tensor) -> Tensor:
        scaled, features = ((pixels * PIXEL_SCALE + PIXEL_CENTRE) / 255 - self.mean) / self.spread, []
        for view in self.views:
            output = self.model(pixel_values=viewed(scaled, view).to(self.kind), output_hidden_states=True)
            if max(view.layers) >= len(output.hidden_states):
                raise InputError(f"{self.name} has the layers 1 to {len(output.hidden_states) - 1}; correct its views")
            for layer in (output.hidden_states[number].float() for number in view.layers):
                tokens = layer.flatten(2).transpose(1, 2) if layer.ndim == 4 else layer  # a convolutional network's
                features.append(normalised(tokens).mean(dim=1))
            if (pooled := getattr(output, "pooler_output", None)) is not None:
                features.append(pooled.float().flatten(1))
        return torch.cat(features, dim=1)


@cache
@torch.no_grad()
def hub_feature_count(name: str, revision: str, views: tuple[View, ...]) -> int:
    backbone, side = HubBackbone(name, revision, views), max(view.size * (view.shrink or 1) for view in views)
    try:
        return int(backbone(torch.zeros(1, 3, side, side)).shape[1])
    except (ValueError, RuntimeError, TypeError) as error:
        raise InputError(f"{name} cannot take pictures of its views' size, or is no vision model: {error}") from None


def _downloaded(name: str, revision: str, kind: torch.dtype) -> tuple[nn.Module, dict[str, Any]]:
    """Its image tower, and how it wants pixels scaled. No code of the model's is run, and no pickle is read."""
    with needing("hub"):
        from transformers import AutoModel, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    needs = f"It needs a {FILE} and a preprocessor_config.json, and an architecture that transformers knows"
    advice = f"Check its revision and the network. {needs}"
    preprocessing, *_ = (
        hub_file(name, revision, file, advice=advice) for file in ("preprocessor_config.json", "config.json", FILE)
    )
    try:
        scaling = json.loads(preprocessing.read_bytes())
        model, loading = AutoModel.from_pretrained(
            preprocessing.parent, dtype=kind, use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
    except (OSError, ValueError) as error:
        raise InputError(f"{name} could not be loaded ({str(error).strip().splitlines()[0]}). {needs}") from None
    # What the file lacks would be random, and differ each time.
    if any(not key.startswith("pooler.") for key in loading["missing_keys"]):
        raise InputError(f"the file of {name} lacks some of its weights; choose another model")
    if loading["missing_keys"]:
        model.pooler = None
    return getattr(model, "vision_model", model).eval().requires_grad_(False), scaling

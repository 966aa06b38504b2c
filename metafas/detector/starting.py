"""A starter's weights and guard set, as the place where a method's training starts."""

import json
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors.torch import save

from metafas.detector import stored
from metafas.detector.crop_model import STARTERS
from metafas.errors import InputError
from metafas.models.backbone import backbone_alone
from metafas.models.local import GUARD
from metafas.models.model import Model, save_model
from metafas.settings.data import CropSettings
from metafas.settings.training import NetworkSettings


def write_start(network: NetworkSettings, crop: CropSettings, key: str, folder: Path) -> None:
    """`key` names the network's settings, which must see pictures as the starter does."""
    state = stored.read(STARTERS[str(network.start)])
    starter, guard = state.model, state.guard
    if (backbone_alone(network), crop) != (backbone_alone(starter.network), starter.crop):
        views = [{"size": view.size, "layers": list(view.layers)} for view in starter.network.views]
        wanted = json.dumps({"name": starter.network.name, "views": views, "crop": asdict(starter.crop)})
        raise InputError(f"params.yaml: to start from {network.start}, {key} needs {wanted}")
    model = Model(
        weights=starter.weights,
        network=network,
        crop=crop,
        synthetic=False,
        inner_rate=starter.inner_rate,
        inner_steps=starter.inner_steps,
    )
    save_model(model, folder)
    assert guard
    (folder / GUARD).write_bytes(save({"features": guard.inputs, "live": torch.tensor(guard.live)}))

"""Choose how to run a network on a device. The choice depends on no timing, so a run can be repeated to the byte."""

import copy
import shutil
import sysconfig
from importlib.util import find_spec
from pathlib import Path

import torch
from torch import nn

from metafas.learn.learner import Learner, Tuning
from metafas.learn.speedups import Replayed, compiled
from metafas.models.factory import build_network
from metafas.models.precision import has_bfloat16
from metafas.settings.network import NetworkSettings

FEATURES_AT_ONCE = 4096
# Activations per pass. On a processor this many stay near the cache; a GPU wants many more.
ACTIVATIONS = {"cpu": 12_000_000, "cuda": 1_200_000_000}
# Each pass also lays out every weight and its gradient. It pays to give a heavy network this many activations for each.
PER_WEIGHT, MOST_GROWTH = 5, 3
# Multiplications per picture, below which converting to bfloat16 costs a processor more than it saves.
WORTH_REDUCING = 30e6
SMALLEST_REDUCED = 64  # pixels; oneDNN leaves part of a bfloat16 kernel's gradient unwritten on a 1 × 1 feature map
# Activations in all the passes of a run, from which compiling repays a GPU. Processors gain too little.
WORTH_COMPILING = 6e12


def learner_for(
    settings: NetworkSettings, size: int, device: torch.device, *, pictures: float = 0, exact: bool = False
) -> Learner:
    """For a run whose gradients and products see about so many `pictures` in all. `exact` keeps to float32."""
    network = build_network(settings)
    if settings.views:
        return Learner(network.to(device), Tuning(FEATURES_AT_ONCE))
    activations, multiplications = _cost(network, size)
    least, weights = ACTIVATIONS[device.type], sum(own.numel() for own in network.parameters())
    tuning = Tuning(max(1, min(max(least, PER_WEIGHT * weights), MOST_GROWTH * least) // activations))
    if settings.family == "custom":  # which may assume a layout or a type, or branch on its data
        return Learner(network.to(device), tuning)
    if device.type == "cpu":
        tuning = tuning._replace(layout=torch.channels_last)
        reduce = multiplications > WORTH_REDUCING and size >= SMALLEST_REDUCED
    elif reduce := pictures * activations > WORTH_COMPILING and _can_compile():
        tuning = tuning._replace(layout=torch.channels_last, speedups=[compiled, Replayed()])
    else:  # a GPU's own group norm wants channels first, and gains little from bfloat16
        tuning = tuning._replace(speedups=[Replayed()])
    reduced = torch.bfloat16 if reduce and has_bfloat16(device) and not exact else None
    return Learner(network.to(device), tuning._replace(reduced=reduced))


def _cost(network: nn.Module, size: int) -> tuple[int, int]:
    """Of one picture: its activations, and the multiplications in its convolutions."""
    probe, activations, multiplications = copy.deepcopy(network), [], []

    def count(layer: nn.Module, _: object, output: object) -> None:
        activations.append(output.numel() if isinstance(output, torch.Tensor) else 0)
        multiplications.append(activations[-1] * layer.weight[0].numel() if isinstance(layer, nn.Conv2d) else 0)

    for layer in probe.modules():
        if not list(layer.children()):
            layer.register_forward_hook(count)
    with torch.no_grad():
        probe(torch.zeros(1, 3, size, size))
    return sum(activations), sum(multiplications)


def _can_compile() -> bool:
    """Triton builds its launchers with a C compiler and Python's headers."""
    headers = Path(sysconfig.get_path("include"), "Python.h")
    return bool(find_spec("triton") and (shutil.which("gcc") or shutil.which("clang"))) and headers.exists()

"""Choose how to run a network on a device. The choice depends on no timing, so a run can be repeated to the byte."""

import copy
import shutil
import sysconfig
from importlib.util import find_spec
from pathlib import Path

import torch
from torch import nn

from metafas.episodes.sampler import EpisodeShape
from metafas.learning.engine.learner import Learner, PassPlan
from metafas.learning.engine.speedups import Replayed, compiled
from metafas.models.factory import build_network
from metafas.models.network import warn_unless_bfloat16
from metafas.settings.training import MetaTrainSettings, NetworkSettings

FEATURES_AT_ONCE, MOST_PIECES = 4096, 8
# Activations per pass. On a processor this many stay near the cache; a GPU wants many more.
ACTIVATIONS = {"cpu": 12_000_000, "cuda": 1_200_000_000}
# Each pass also lays out every weight and its gradient. It pays to give a heavy network this many activations for each.
PER_WEIGHT, MOST_GROWTH = 5, 3
SMALLEST_BFLOAT16 = 64  # pixels; oneDNN leaves part of a bfloat16 kernel's gradient unwritten on a 1 × 1 feature map
# Activations in a pass. Below this, threads lose more by waiting for the interpreter than closed forms save.
WORTH_CLOSED_FORMS = 2_000_000
# Activations in all the passes of a run, from which compiling repays a GPU. Processors gain too little.
WORTH_COMPILING = 6e12


def learner_for(settings: NetworkSettings, size: int, device: torch.device, *, pictures: float = 0) -> Learner:
    """For a run whose gradients and products see about so many `pictures` in all."""
    network = build_network(settings)
    if settings.views:
        return Learner(network.to(device), PassPlan(FEATURES_AT_ONCE))
    activations = _activations(network, size)
    least, weights = ACTIVATIONS[device.type], sum(weight.numel() for weight in network.parameters())
    chunk = max(1, min(max(least, PER_WEIGHT * weights), MOST_GROWTH * least) // activations)
    plan = PassPlan(
        chunk, reduced=torch.bfloat16 if settings.precision == "bfloat16" and size >= SMALLEST_BFLOAT16 else None
    )
    if plan.reduced:
        warn_unless_bfloat16(device)
    if settings.is_custom:  # which may assume a layout, or branch on its data
        return Learner(network.to(device), plan)
    if device.type == "cpu":
        plan = plan._replace(layout=torch.channels_last, closed_forms_from=WORTH_CLOSED_FORMS // activations)
    elif pictures * activations > WORTH_COMPILING and _can_compile():
        plan = plan._replace(layout=torch.channels_last, speedups=[compiled, Replayed()])
    else:  # a GPU's own group norm wants channels first
        plan = plan._replace(speedups=[Replayed()])
    return Learner(network.to(device), plan)


def pictures_in_meta_training(settings: MetaTrainSettings, shape: EpisodeShape, ways: int) -> float:
    """For `learner_for`. A Hessian product costs about three gradients, and each shot count is compiled anew."""
    per_way = 4 * settings.inner_steps * shape.shots + shape.queries
    return settings.tasks * ways * per_way / max(1, len(settings.mixed_shots))


def pieces_of_a_batch(batch: int, learner: Learner, device: torch.device) -> int:
    """Cores share a batch in pieces. Their number changes the last bits, so it does not depend on the cores'."""
    return min(MOST_PIECES, max(2, batch // learner.plan.chunk)) if device.type == "cpu" else 1


def _activations(network: nn.Module, size: int) -> int:
    """Of one picture."""
    probe, counts = copy.deepcopy(network), []

    def count(_layer: nn.Module, _inputs: object, output: object) -> None:
        counts.append(output.numel() if isinstance(output, torch.Tensor) else 0)

    for layer in probe.modules():
        if not list(layer.children()):
            layer.register_forward_hook(count)
    with torch.no_grad():
        probe(torch.zeros(1, 3, size, size))
    return sum(counts)


def _can_compile() -> bool:
    """Triton builds its launchers with a C compiler and Python's headers."""
    headers = Path(sysconfig.get_path("include"), "Python.h")
    return bool(find_spec("triton") and (shutil.which("gcc") or shutil.which("clang"))) and headers.exists()

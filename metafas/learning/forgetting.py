"""Keep a retrained starter from forgetting the people and attacks that the user's data lacks.

The starter's guard set stands for those. Training never sees it; it only limits how much of the change is kept.
"""

import math
from dataclasses import replace
from pathlib import Path

import torch
from safetensors.torch import load_file

from metafas.learning.engine.checkpoints import TrainingRun
from metafas.learning.engine.plan import learner_for
from metafas.learning.step_sizes import without_step_sizes
from metafas.models.local import GUARD, THRESHOLD
from metafas.models.model import Model, load_model, save_model

SHARES = (1.0, 0.8, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.0)  # of the change, tried in turn
LINEAR_PART = ("output.weight", "output.bias")  # all that a local head's score depends on before it has examples


def held_back(trained: Model, before: Model, starter_folder: Path, run: TrainingRun) -> Model:
    """The model moved back towards what it was `before` this training, until it is not clearly worse than the starter.

    It replaces the one in the run's folder.
    """
    guard, cpu = load_file(starter_folder / GUARD), torch.device("cpu")
    learner = learner_for(trained.network, trained.crop.size, cpu)
    weights = {name: weight.to(cpu) for name, weight in trained.weights.items()}

    def errors(model: Model) -> int:
        scores = learner.scores(without_step_sizes(model.weights), guard["features"])
        return int(((scores >= THRESHOLD) != guard["live"]).sum())

    starter_errors = errors(load_model(starter_folder))
    for share in SHARES:
        blend = {name: torch.lerp(before.weights[name], weights[name], share) for name in LINEAR_PART}
        model = replace(trained, weights=weights | blend)
        if errors(model) <= starter_errors + 2 * math.sqrt(starter_errors):
            break
    if share < 1 and run.folder:
        save_model(model, run.folder)
        run.say(
            f"{run.title}: kept {share:.0%} of the change, since more does clearly worse on the starter's guard set"
        )
    return model

"""A model, ready to turn crops into scores."""

from collections.abc import Hashable, Sequence
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from metafas.detector.crop_model import Inputs
from metafas.detector.stored import DetectorState
from metafas.errors import InputError
from metafas.learning.engine.plan import learner_for
from metafas.learning.step_sizes import without_step_sizes
from metafas.models.backbone import backbone_alone, quick_backbone
from metafas.models.model import Model
from metafas.models.network import Weights, as_inputs, has_bfloat16, one_thread
from metafas.settings.training import NetworkSettings

CPU = torch.device("cpu")
PRECISION = "bfloat16" if has_bfloat16(CPU) else "float32"  # of our own backbones


@lru_cache(2)
def _backbone(network: NetworkSettings) -> nn.Module:
    """Detectors share it, so that loading or unpickling another is quick."""
    return quick_backbone(network, CPU, "float32" if network.on_the_hub else PRECISION)


class Runner:
    def __init__(self, model: Model) -> None:
        self.backbone = _backbone(backbone_alone(model.network)) if model.network.views else None
        self.learner = learner_for(model.network, model.crop.size, CPU)

    @torch.no_grad()
    def inputs(self, crops: Sequence[NDArray[np.uint8]]) -> Tensor:
        """One at a time, since a batch's arithmetic differs in its last bits."""
        pixels = [as_inputs(torch.tensor(crop[None])) for crop in crops]
        return torch.cat(list(map(self.backbone, pixels)) if self.backbone else pixels)

    def outputs(self, weights: Weights, inputs: Tensor) -> Tensor:
        return self.learner.outputs(self.learner.network.for_task(without_step_sizes(weights), 2), inputs)

    def scores(self, weights: Weights, inputs: Tensor) -> NDArray[np.float64]:
        scores = self.learner.network.scores(self.outputs(weights, inputs)).double().numpy()
        if not np.isfinite(scores).all():
            raise InputError("the detector gave a score that is no number; it is damaged")
        return scores


class TorchModel:
    """A detector as scoring needs it."""

    @one_thread()
    def __init__(self, state: DetectorState) -> None:
        self.state, self.runner, self.description = state, Runner(state.model), state.description
        self.backbone: Hashable = backbone_alone(state.model.network) if state.model.network.views else "pixels"

    @one_thread()
    def inputs(self, crop: NDArray[np.uint8]) -> Inputs:
        return self.runner.inputs([crop]).numpy()

    @one_thread()
    def score(self, inputs: Inputs) -> float:
        return float(self.runner.scores(self.state.model.weights, torch.from_numpy(inputs))[0])

    @one_thread()
    def depth(self, inputs: Inputs) -> NDArray[np.float32] | None:
        if not self.state.model.network.predicts_depth:
            return None
        return self.runner.outputs(self.state.model.weights, torch.from_numpy(inputs))[0].numpy()

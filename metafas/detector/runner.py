"""A model, ready to turn crops into scores."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from metafas.data.parallel import in_order
from metafas.errors import InputError
from metafas.learn.step_sizes import unfold
from metafas.learn.tuning import learner_for
from metafas.models.backbone import Backbone
from metafas.models.network import Weights, as_inputs
from metafas.models.stored import Model
from metafas.settings.machine import Machine

T = TypeVar("T")
R = TypeVar("R")
CPU = torch.device("cpu")


def a_file_per_core(work: Callable[[T], R], files: Sequence[T]) -> Iterator[R]:
    """That is quicker than sharing each small network out. The caller's own threads stay as they were."""
    threads, workers = torch.get_num_threads(), max(1, min(Machine().cores, len(files)))

    def alone(file: T) -> R:
        torch.get_num_threads()  # a thread's first call takes over the process's setting
        torch.set_num_threads(max(1, threads // workers))
        return work(file)

    try:
        yield from in_order(alone, files, workers)
    finally:
        torch.set_num_threads(threads)


class Runner:
    def __init__(self, model: Model) -> None:
        self.backbone = Backbone(model.network.views).on(CPU) if model.network.views else None
        self.learner = learner_for(model.network, model.crop.size, CPU)

    @torch.no_grad()
    def inputs(self, crops: Sequence[NDArray[np.uint8]]) -> Tensor:
        """One at a time, since a batch's arithmetic differs in its last bits."""
        pixels = [as_inputs(torch.tensor(crop[None])) for crop in crops]
        return torch.cat(list(map(self.backbone, pixels)) if self.backbone else pixels)

    def outputs(self, weights: Weights, inputs: Tensor) -> Tensor:
        return self.learner.outputs(unfold(self.learner.network, weights, 2, 0)[0], inputs)

    def scores(self, weights: Weights, inputs: Tensor) -> NDArray[np.float64]:
        scores = self.learner.network.scores(self.outputs(weights, inputs)).double().numpy()
        if not np.isfinite(scores).all():
            raise InputError("the detector gave a score that is no number; it is damaged")
        return scores

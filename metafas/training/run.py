"""Follow a training run: keep the weights that do best on validation, and a checkpoint to go on from."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch

from metafas.errors import InputError
from metafas.evaluation.curve import CURVE, Point
from metafas.evaluation.trials import Merit
from metafas.learn.compute import Compute
from metafas.learn.outer_loop import OuterLoop
from metafas.models.stored import Model, save_model
from metafas.progress import say, track
from metafas.storage.tables import write_table
from metafas.storage.work import INTERVAL, Arrays, Work

T = TypeVar("T")
CHECKPOINT = "checkpoint"


@dataclass(frozen=True)
class Run:
    title: str
    compute: Compute
    folder: Path | None  # for the best model and the learning curve; of several processes, only the first has one
    work: Work | None = None

    def train(
        self,
        start: Model,
        loop: OuterLoop[T],
        batches: Sequence[Sequence[T]],
        validate: Callable[[Model], Merit],
        validations: int,
    ) -> Model:
        """Validate at even intervals. A resumed run ends with the same bytes as an unbroken one."""
        due = sorted({math.ceil(len(batches) * (index + 1) / validations) for index in range(validations)})
        flat = loop.state["weights"]
        losses, merits = flat.new_zeros(len(batches)), torch.full((len(due), 2), math.inf, dtype=torch.float64)
        state = loop.state | {"best": flat.clone(), "losses": losses, "merits": merits}
        for name, value in self._checkpoint().items():
            state[name].copy_(torch.from_numpy(value))
        steps, saved = range(int(state["steps"]) + 1, len(batches) + 1), time.monotonic()
        if self.folder and self.compute.processes > 1:
            say(f"{self.title}: {self.compute.processes} processes share each batch")
        if self.folder and steps.start > 1:
            say(f"{self.title}: going on after step {steps.start - 1}")
        for step in track(steps, self.title, len(steps)) if self.folder else steps:
            losses[step - 1] = loop.step(batches[step - 1])
            if step in due:
                self._refuse_unless(bool(losses.isfinite().all() & flat.isfinite().all()), step)
                merit = validate(replace(start, weights=loop.unflattened(flat)))
                self._refuse_unless(math.isfinite(merit.error), step)
                if list(merit) <= min(merits.tolist()):
                    state["best"].copy_(flat)
                merits[due.index(step)] = torch.tensor(merit, dtype=torch.float64)
            if self.work and self.folder and time.monotonic() - saved >= INTERVAL:
                self._refuse_unless(bool(losses.isfinite().all()), step)
                self.work.save(CHECKPOINT, {name: value.cpu().numpy() for name, value in state.items()})
                saved = time.monotonic()
        model = replace(start, weights=loop.unflattened(state["best"]))
        if self.folder:
            save_model(model, self.folder)
            self._write_curve(self.folder, due, losses.cpu(), merits.tolist(), synthetic=model.synthetic)
        return model

    def _checkpoint(self) -> Arrays:
        """The first process's, if there is one."""
        arrays = {}
        if self.work and self.folder and CHECKPOINT in self.work.names():
            with self.work.opened(CHECKPOINT) as stored, self.work.refusing_damage(CHECKPOINT):
                arrays = {name: np.array(value) for name, value in stored.items()}
        keys, checkpoints = zip(*self.compute.gathered((self.work and self.work.key, arrays)), strict=True)
        if len(set(keys)) > 1:
            raise InputError(
                "the machines differ in their code, libraries, settings or data; check out one commit and `dvc pull`"
            )
        return dict(checkpoints[0])

    def _refuse_unless(self, finite: bool, step: int) -> None:
        if not finite:
            raise InputError(f"training diverged by step {step}; lower the rates under {self.title}")

    def _write_curve(
        self, folder: Path, due: list[int], losses: torch.Tensor, merits: list[list[float]], *, synthetic: bool
    ) -> None:
        chosen = max(step for step, merit in zip(due, merits, strict=True) if merit == min(merits))
        points = [
            Point(step, float(losses[since:step].mean()), error, int(step == chosen))
            for since, step, (error, _) in zip([0, *due], due, merits, strict=False)
        ]
        write_table(folder / CURVE, Point, points)
        data = "synthetic validation" if synthetic else "validation"
        say(f"{self.title}: kept step {chosen} of {due[-1]}, with {min(merits)[0]:.1f}% error on {data} data")

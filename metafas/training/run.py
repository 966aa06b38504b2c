"""Follow a training run, and keep the weights that do best on validation."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import torch

from metafas.errors import InputError
from metafas.evaluation.curve import CURVE, Point
from metafas.evaluation.trials import Merit
from metafas.learn.outer_loop import Update
from metafas.models.stored import Model, save_model
from metafas.progress import say, track
from metafas.storage.tables import write_table


def keep_best(
    start: Model,
    updates: Iterable[Update],
    steps: int,
    validate: Callable[[Model], Merit],
    validations: int,
    title: str,
    folder: Path,
) -> Model:
    """Validate at even intervals, and write the best model and the learning curve into `folder`."""
    due = {math.ceil(steps * (index + 1) / validations) for index in range(validations)}
    best: tuple[Merit, int, Model] | None = None
    losses, points = [], []
    for step, update in enumerate(track(updates, title, steps), 1):
        losses.append(update.loss)
        if step in due:
            model, loss = replace(start, weights=update.weights), float(torch.stack(losses).mean())
            losses.clear()
            if not math.isfinite(loss) or not math.isfinite((merit := validate(model)).error):
                raise InputError(f"training diverged by step {step}; lower the rates under {title}")
            points.append(Point(step, loss, merit.error, 0))
            if best is None or merit <= best[0]:
                best = merit, step, model
    assert best
    merit, chosen, model = best
    save_model(model, folder)
    write_table(folder / CURVE, Point, (point._replace(chosen=int(point.step == chosen)) for point in points))
    data = "synthetic validation" if model.synthetic else "validation"
    say(f"{title}: kept step {chosen} of {steps}, with {merit.error:.1f}% error on {data} data")
    return model

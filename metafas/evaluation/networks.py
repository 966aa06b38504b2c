"""Evaluate a meta-learner, or a supervised baseline."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from metafas.data.labels import ATTACK, LIVE
from metafas.evaluation.adapting import Bench
from metafas.evaluation.protocol import Protocol
from metafas.evaluation.scores import DEPTH_BY_STEP
from metafas.evaluation.summary import Outcome
from metafas.learn.compute import Compute
from metafas.learn.step_sizes import has_step_sizes
from metafas.models.stored import Model, save_model
from metafas.settings.evaluate import EvaluateSettings

STEPS_SHOWN = (0, 1, 2, 5, 10)  # besides the last, which alone makes a result


def evaluate_meta(model: Model, protocol: Protocol, settings: EvaluateSettings, compute: Compute, folder: Path) -> None:
    """Write the results after adaptation and before it."""
    bench, model = _bench(model, protocol, settings, compute), replace(model, inner_steps=settings.inner_steps)
    outcomes = _by_step(bench, model, protocol)
    shown = _depth_by_step(bench, model, protocol, folder) if model.network.predicts_depth else []
    before, after = protocol.two_way_thresholds(bench.method(model, [0, model.inner_steps]), compute.map)
    model = replace(model, unadapted_threshold=before, two_way_threshold=after)
    _write(model, outcomes, protocol, folder / "adapted", shown_crops=shown)
    _write(replace(model, inner_steps=0, two_way_threshold=before), {0: outcomes[0]}, protocol, folder / "unadapted")


def evaluate_baseline(
    model: Model, protocol: Protocol, settings: EvaluateSettings, compute: Compute, folder: Path
) -> None:
    """Write the results of fine-tuning for as many steps as a meta-learner gets, at the best rate on validation.

    A zero-shot test has nothing to fine-tune on.
    """
    bench = _bench(model, protocol, settings, compute)
    if not protocol.zero_shot:
        model = replace(model, inner_steps=settings.inner_steps)
        model = bench.with_best_rate(model, settings.fine_tune_rates, protocol.validation)
    _write(model, _by_step(bench, model, protocol), protocol, folder)


def _bench(model: Model, protocol: Protocol, settings: EvaluateSettings, compute: Compute) -> Bench:
    pictures = settings.inner_steps * sum(len(episode.support) for episode in protocol.episodes)
    return Bench(model.network, protocol.pool, compute, pictures)


def _steps(model: Model) -> list[int]:
    return [step for step in STEPS_SHOWN if step < model.inner_steps] + [model.inner_steps]


def _by_step(bench: Bench, model: Model, protocol: Protocol) -> dict[int, Outcome]:
    outcomes = protocol.measure(bench.method(model, _steps(model)), "evaluate", bench.compute.map)
    return dict(zip(_steps(model), outcomes, strict=True))


def _write(model: Model, outcomes: dict[int, Outcome], protocol: Protocol, folder: Path, **facts: object) -> None:
    outcome = outcomes[model.inner_steps]
    rule = {
        "inner_rate": "learned" if has_step_sizes(model.weights) else model.inner_rate,
        "inner_steps": model.inner_steps,
    }
    protocol.write(outcome, folder, **rule, acer_by_step={step: own.acer for step, own in outcomes.items()}, **facts)
    save_model(replace(model, threshold=outcome.threshold), folder / "model")


def _depth_by_step(bench: Bench, model: Model, protocol: Protocol, folder: Path) -> list[int]:
    """Figure 8: save the maps (steps × pictures × side × side) of two live and two attack queries, and name them."""
    episode = protocol.test[0]
    classes = [[picture for picture in episode.query if picture.file.label == label] for label in (LIVE, ATTACK)]
    shown = [own[end] for own in classes for end in (0, -1)]
    inputs = bench.feeder.inputs(shown)
    maps = [bench.learner.outputs(weights, inputs) for weights in bench.adapted(model, episode, _steps(model))]
    np.save(folder / DEPTH_BY_STEP, torch.stack(maps).cpu().numpy())
    return [picture.crop for picture in shown]

"""Meta-training: Algorithm 1 of the paper."""

from dataclasses import replace

import numpy as np
from torch import Tensor

from metafas.data.episodes import Episode, Episodes, Shape
from metafas.data.held_out import for_selection, with_support
from metafas.data.placements import TRAIN, ZERO_SHOT
from metafas.data.pool import Pool
from metafas.evaluation.adapting import Bench
from metafas.evaluation.trials import merit
from metafas.learn.inner_loop import InnerRule, Task, meta_gradient
from metafas.learn.outer_loop import OuterLoop
from metafas.learn.step_sizes import with_step_sizes
from metafas.models.network import Weights
from metafas.models.stored import Model
from metafas.settings.meta_train import MetaTrainSettings
from metafas.training.run import Run


def meta_train(start: Model, pool: Pool, shape: Shape, settings: MetaTrainSettings, seed: int, run: Run) -> Model:
    """Learn weights that do well on a task's queries after a few steps on its support."""
    counts = settings.mixed_shots or [shape.shots]
    streams = [Episodes(pool, TRAIN, shape._replace(shots=max(1, count)), seed) for count in counts]
    # A Hessian product costs about three gradients, and each shot count would be compiled anew.
    pictures = settings.tasks * streams[0].way_count * (4 * settings.inner_steps * shape.shots + shape.queries)
    bench = Bench(start.network, pool, run.compute, pictures / len(counts))
    validation = for_selection(pool, shape, seed, settings.validation_tasks)
    rule = InnerRule(settings.inner_rate, settings.inner_steps, settings.first_order)

    def episode_of(number: int) -> tuple[Episode, InnerRule]:
        stream = np.random.default_rng([seed, number]).integers(len(streams))
        return streams[stream][number], rule if counts[stream] else rule._replace(steps=0)

    start = replace(
        start,
        weights=with_step_sizes(start.weights, settings.step_size, rule.rate),
        inner_rate=rule.rate,
        inner_steps=rule.steps,
        last_task=tuple(picture.crop for picture in episode_of(settings.tasks - 1)[0].support),
    )
    if pool.protocol == ZERO_SHOT:
        validation = with_support(validation, pool, start.last_task)

    def gradient(weights: Weights, number: int) -> tuple[Tensor, Weights]:
        episode, own_rule = episode_of(number)
        support, query = (bench.feeder.of_episode(episode, own, start.live_share) for own in episode[1:])
        return meta_gradient(bench.learner, weights, Task(len(episode.ways), support, query), own_rule)

    batches = [
        range(settings.tasks)[first : first + settings.batch] for first in range(0, settings.tasks, settings.batch)
    ]
    loop = OuterLoop(
        gradient, start.weights, settings.outer_rate, run.compute, settings.weight_penalty, bench.learner.network.frozen
    )
    return run.train(start, loop, batches, lambda model: merit(bench.trials(model, validation)), settings.validations)

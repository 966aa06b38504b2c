"""Algorithm 1 of the paper: model-agnostic meta-learning (MAML), for Meta-FAS-DR and Meta-FAS-CS alike.

It learns weights θ that do well on a task's queries after a few gradient steps on its support set. Comments give the
paper's line numbers. A `Learner` works out each loss and derivative; how it does so quickly is in `engine/`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from torch import Tensor

from metafas.episodes.fold import FoldData
from metafas.episodes.sampler import Episode, EpisodeShape, TrainingTasks
from metafas.episodes.trials import Trial, ValidationScore, validation_score
from metafas.learning.engine.batches import BatchLoader
from metafas.learning.engine.checkpoints import Tracker, TrainingRun
from metafas.learning.engine.learner import Batch, Learner, Task
from metafas.learning.engine.optimiser import Adam, scaled, subtract
from metafas.learning.engine.plan import learner_for, pictures_in_meta_training
from metafas.learning.step_sizes import is_step_size, learned_gradient, task_start, with_step_sizes
from metafas.models.model import Model
from metafas.models.network import Weights
from metafas.settings.training import MetaTrainSettings


class InnerRule(NamedTuple):
    rate: float  # α, unless the weights bring learned step sizes
    steps: int
    first_order: bool = False  # take the inner gradients for constants


def adaptation_path(
    learner: Learner, weights: Weights, ways: int, support: Batch, rule: InnerRule
) -> Iterator[Weights]:
    """The inner loop (lines 11 and 12). It yields the weights before the first step, and after each."""
    weights, step_sizes = task_start(learner.network, weights, ways, support, rule.rate, rule.steps)
    weights = learner.laid_out(weights)
    yield weights
    for step_size in step_sizes:
        _, gradient = learner.gradient(weights, support)  # line 11: the support loss, and its gradient
        weights = subtract(weights, scaled(gradient, step_size or rule.rate))  # line 12: θ′ ← θ − α ∇L
        yield weights


def adapt(learner: Learner, weights: Weights, ways: int, support: Batch, rule: InnerRule) -> Weights:
    """The weights θ′ at the end of the inner loop. The given weights are left as they are."""
    for adapted in adaptation_path(learner, weights, ways, support, rule):  # noqa: B007
        pass
    return adapted


def meta_gradient(learner: Learner, weights: Weights, task: Task, rule: InnerRule) -> tuple[Tensor, Weights]:
    """One task's query loss after adapting (lines 11 to 13), and its gradient with respect to θ, for line 15.

    The gradient v of the query loss is carried back through each inner step as v ← v − H α v, where H is the support
    loss's Hessian at that step. That is exact, and needs only each step's weights, not a graph that spans the steps.
    """
    visited = list(adaptation_path(learner, weights, task.ways, task.support, rule))  # lines 11 and 12
    loss, vector = learner.gradient(visited.pop(), task.query)  # line 13

    # A task's start and step sizes are functions of what is learned: a classifier's head is copied for each way.
    def start_from(learned: Weights) -> tuple[Weights, list[Weights]]:
        return task_start(learner.network, learned, task.ways, task.support, rule.rate, rule.steps)

    _, step_sizes = start_from(weights)
    size_gradients: list[Weights] = [{} for _ in step_sizes]
    for step in reversed(range(rule.steps)):
        if step_size := step_sizes[step]:  # a learned α gets the gradient −v ∇L
            _, gradient = learner.gradient(visited[step], task.support)
            for name, size in step_size.items():
                size_gradients[step][name] = (-vector[name] * gradient[name]).sum_to_size(size.shape)
        if not rule.first_order:
            direction = scaled(vector, step_size or rule.rate)
            vector = subtract(vector, learner.hessian_product(visited[step], task.support, direction))
    return loss, learned_gradient(start_from, weights, vector, size_gradients)


def meta_train(
    start: Model, data: FoldData, shape: EpisodeShape, settings: MetaTrainSettings, seed: int, run: TrainingRun
) -> Model:
    """The outer loop. It returns the weights that did best on validation episodes."""
    tasks = TrainingTasks(data, shape, settings, seed)  # lines 2 to 6
    rule = InnerRule(settings.inner_rate, settings.inner_steps, settings.first_order)
    weights = with_step_sizes(start.weights, settings.step_size, rule.rate)  # line 7
    start = replace(start, weights=weights, inner_rate=rule.rate, inner_steps=rule.steps, last_task=tasks.last_support)

    device, pictures = run.compute.device, pictures_in_meta_training(settings, shape, tasks.way_count)
    learner = learner_for(start.network, data.crop.size, device, pictures=pictures)
    loader = BatchLoader(data, start.network.predicts_depth, device, start.live_share)
    step_sizes = set(filter(is_step_size, weights))
    optimiser = Adam(
        weights,
        settings.outer_rate,
        run.compute,
        settings.weight_penalty,
        learner.network.frozen,
        step_sizes,
        anchored=bool(start.network.start),
    )

    def task_gradient(weights: Weights, number: int) -> tuple[Tensor, Weights]:
        episode, has_support = tasks[number]
        return meta_gradient(learner, weights, loader.task(episode), rule if has_support else rule._replace(steps=0))

    validate = partial(_validate, learner, loader, rule, tasks.validation, run)
    tracker = Tracker(run, optimiser, tasks.batch_count, validate, settings.validations)
    for step in tracker.remaining_steps():  # line 8
        batch = tasks.batch(step)  # line 9
        loss, gradient = optimiser.mean_gradient(task_gradient, batch)  # lines 10 to 14, a task on each core
        optimiser.step(gradient)  # line 15, with Adam in place of plain descent
        tracker.record(step, loss)
    return tracker.finish(start)


def _validate(
    learner: Learner,
    loader: BatchLoader,
    rule: InnerRule,
    episodes: Sequence[Episode],
    run: TrainingRun,
    weights: Weights,
) -> ValidationScore:
    def trial(episode: Episode) -> Trial:
        adapted = adapt(learner, weights, episode.class_count, loader.support(episode), rule)
        return Trial(episode.query, loader.scores(learner, adapted, episode.query))

    return validation_score(run.compute.spread(trial, episodes))

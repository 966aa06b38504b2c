"""Supervised training: the start of Meta-FAS-DR, and every baseline."""

from dataclasses import replace

import numpy as np
from torch import Tensor

from metafas.data.labels import ATTACK, LIVE
from metafas.data.placements import TRAIN, VALIDATION
from metafas.data.pool import Pool
from metafas.evaluation.trials import Merit, Trial, merit
from metafas.learn.batches import Feeder, loss_shares
from metafas.learn.outer_loop import OuterLoop
from metafas.learn.tuning import learner_for
from metafas.models.backbone import standardised
from metafas.models.network import Weights
from metafas.models.stored import Model
from metafas.settings.pretrain import PretrainSettings
from metafas.training.run import Run

MOST_PIECES = 8


def pretrain(start: Model, pool: Pool, settings: PretrainSettings, seed: int, run: Run) -> Model:
    """Learn live against attack on batches that are half of each."""
    device, seen = run.compute.device, settings.steps * settings.batch
    learner = learner_for(start.network, pool.crop.size, device, pictures=seen)
    feeder, held_out = Feeder(pool, start.network.predicts_depth, device), pool.of(VALIDATION)
    classes = [[picture for picture in pool.of(TRAIN) if picture.file.label == label] for label in (LIVE, ATTACK)]
    if start.network.views:
        training = pool.of(TRAIN)
        start = replace(
            start, weights=standardised(start.weights, feeder.inputs(training[:: len(training) // 10_000 + 1]))
        )
    ways = [index % 2 for index in range(settings.batch)]
    # Cores share a batch in pieces, whose number does not depend on theirs, since it changes the last bits.
    pieces = min(MOST_PIECES, max(2, settings.batch // learner.tuning.chunk))
    pieces = pieces if device.type == "cpu" and not start.network.views else 1
    shares = [pieces * share for share in loss_shares(ways, start.live_share)]

    def gradient(weights: Weights, item: tuple[int, int]) -> tuple[Tensor, Weights]:
        step, own = item[0], slice(item[1], None, pieces)
        draws = np.random.default_rng([seed, step]).integers([len(classes[way]) for way in ways])
        pictures = [classes[way][draw] for way, draw in zip(ways, draws, strict=True)]
        return learner.gradient(weights, feeder.batch(pictures[own], ways[own], shares[own]))

    def validate(model: Model) -> Merit:
        parts = [held_out[first : first + 64] for first in range(0, len(held_out), 64)]
        return merit(run.compute.map(lambda part: Trial(part, feeder.scores(learner, model.weights, part)), parts))

    batches = [[(step, piece) for piece in range(pieces)] for step in range(settings.steps)]
    loop = OuterLoop(
        gradient, start.weights, settings.rate, run.compute, settings.weight_penalty, learner.network.frozen
    )
    return run.train(start, loop, batches, validate, settings.validations)

"""A network as a few-shot method."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from metafas.data.episodes import Episode
from metafas.data.pool import Pool
from metafas.errors import InputError
from metafas.evaluation.trials import Method, Trial, merit
from metafas.learn.batches import Feeder
from metafas.learn.compute import Compute
from metafas.learn.inner_loop import InnerRule, descent
from metafas.learn.tuning import learner_for
from metafas.models.network import Weights
from metafas.models.stored import Model
from metafas.progress import track
from metafas.settings.network import NetworkSettings


class Bench:
    """One kind of network, set up to run on a pool, where its derivatives will see about so many `pictures`."""

    def __init__(self, network: NetworkSettings, pool: Pool, compute: Compute, pictures: float = 0) -> None:
        self.compute = compute
        self.learner = learner_for(network, pool.crop.size, compute.device, pictures=pictures)
        self.feeder = Feeder(pool, network.predicts_depth, compute.device)

    def adapted(self, model: Model, episode: Episode, steps: Collection[int]) -> Iterator[Weights]:
        """The model's weights after each of these numbers of steps on the episode's support."""
        weights = {name: value.to(self.compute.device) for name, value in model.weights.items()}
        support = self.feeder.of_episode(episode, episode.support, model.live_share)
        ways = max(episode.classes(episode.support)) + 1
        path = descent(self.learner, weights, ways, support, InnerRule(model.inner_rate, max(steps)))
        return (own for step, own in enumerate(path) if step in steps)

    def method(self, model: Model, steps: Collection[int]) -> Method:
        model = replace(model, weights={name: value.to(self.compute.device) for name, value in model.weights.items()})
        return lambda episode: np.stack(
            [self.feeder.scores(self.learner, own, episode.query) for own in self.adapted(model, episode, steps)]
        )

    def trials(self, model: Model, episodes: Sequence[Episode]) -> list[Trial]:
        scores = self.compute.spread(self.method(model, [model.inner_steps]), episodes)
        return [Trial(episode.query, own) for episode, (own,) in zip(episodes, scores, strict=True)]

    def with_best_rate(self, model: Model, rates: Sequence[float], validation: Sequence[Episode]) -> Model:
        """The model with the inner rate that does best on these validation episodes."""
        candidates = [replace(model, inner_rate=rate) for rate in rates]
        merits = [merit(self.trials(each, validation)) for each in track(candidates, "choose a rate", len(rates))]
        if not np.isfinite(min(merits).error):
            raise InputError("fine-tuning diverges at every rate; add a smaller one to evaluate.fine_tune_rates")
        return candidates[merits.index(min(merits))]

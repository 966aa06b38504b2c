"""The test that every method takes: fit a threshold on validation episodes, then score the test episodes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from metafas.episodes.fold import FoldData, Picture
from metafas.episodes.sampler import Episode, EpisodeShape, held_out, sample, with_support
from metafas.episodes.trials import Method, Trial, pooled
from metafas.errors import InputError
from metafas.evaluation.summary import Outcome, summarise
from metafas.measures.thresholds import RULES
from metafas.records.results import ScoreRow
from metafas.records.split import STRANGERS, TEST, VALIDATION, ZERO_SHOT
from metafas.runtime.metadata import write_metadata
from metafas.runtime.progress import track
from metafas.runtime.tables import write_table
from metafas.settings.evaluation import EvaluateSettings
from metafas.settings.training import EpisodeSettings

STRANGERS_PER_EPISODE = 30
WHOLE_VIDEO = -1  # in place of a frame's number
Mapper = Callable[[Method, Sequence[Episode]], Iterable[NDArray[np.float64]]]


class Protocol:
    """The fixed episodes of one fold and shot count. A zero-shot test adapts to `last_task`, if that is given.

    A method that has its `own_threshold` is tested at that, and none is fitted for it.
    """

    def __init__(
        self,
        data: FoldData,
        episode: EpisodeSettings,
        shots: int,
        settings: EvaluateSettings,
        last_task: Sequence[int] = (),
        own_threshold: float | None = None,
    ) -> None:
        self.data, self._shots = data, shots
        self._rule = settings.threshold if own_threshold is None else "own"
        self._threshold = RULES[settings.threshold] if own_threshold is None else lambda scores: own_threshold
        self.zero_shot = data.protocol == ZERO_SHOT
        shape = EpisodeShape(episode.attack_ways, shots, settings.queries, episode.same_domain)
        self.validation = held_out(data, VALIDATION, shape, settings.seed, settings.validation_tasks)
        self.test = held_out(data, TEST, shape, settings.seed, settings.tasks)
        self._two_ways = partial(
            held_out, data, VALIDATION, shape._replace(attack_ways=1), settings.seed, settings.validation_tasks
        )
        if self.zero_shot and last_task:
            self.validation, self.test = (
                with_support(episodes, data, last_task) for episodes in (self.validation, self.test)
            )
        strangers, widened = data.of(STRANGERS), []
        for number, test in enumerate(self.test):
            generator = np.random.default_rng([settings.seed, number])
            more = sample(strangers, min(len(strangers), STRANGERS_PER_EPISODE), generator)
            widened.append(test._replace(query=test.query + more))
        self.episodes = self.validation + widened  # all that a method is asked

    def run(self, method: Method, title: str, folder: Path) -> None:
        self.write(self.measure(method, title)[0], folder)

    def measure(self, method: Method, title: str, mapper: Mapper = map) -> list[Outcome]:
        """An outcome for each row of scores that the method gives an episode."""
        scores = self._scores(method, self.episodes, title, mapper)
        return [self._outcome(row) for row in zip(*scores, strict=True)]

    def two_way_thresholds(self, method: Method, mapper: Mapper = map) -> list[float]:
        """A threshold for each row of scores, on validation episodes with one attack way, as a lesson has."""
        episodes = self._two_ways()
        scores = self._scores(method, episodes, "fit the detector's threshold", mapper)
        queries = [episode.query for episode in episodes]
        return [self._threshold(pooled(map(Trial, queries, row, strict=True))) for row in zip(*scores, strict=True)]

    def _scores(
        self, method: Method, episodes: Sequence[Episode], title: str, mapper: Mapper
    ) -> list[NDArray[np.float64]]:
        scores = [np.atleast_2d(rows) for rows in track(mapper(method, episodes), title, len(episodes))]
        if not all(np.isfinite(rows).all() for rows in scores):
            raise InputError(f"{title}: adaptation diverged; lower evaluate.inner_steps or the method's inner rate")
        return scores

    def write(self, outcome: Outcome, folder: Path, **facts: object) -> None:
        folder.mkdir(exist_ok=True)
        tables = {"validation": outcome.validation, "scores": outcome.test, "strangers": outcome.strangers}
        for name, trials in tables.items():
            write_table(folder / f"{name}.csv", ScoreRow, self._rows(trials, outcome.threshold))
        test = {"shots": self._shots, "ways": len(self.test[0].ways), "threshold_rule": self._rule}
        write_metadata(
            folder, "result", synthetic=self.data.synthetic, **test, **facts, **summarise(outcome, self.data)
        )

    def _outcome(self, scores: Sequence[NDArray[np.float64]]) -> Outcome:
        trials, strangers = [], []
        for episode, asked, row in zip(self.validation + self.test, self.episodes, scores, strict=True):
            count = len(episode.query)
            trials.append(_by_video(episode.query, row) if self.zero_shot else Trial(episode.query, row[:count]))
            strangers.append(Trial(asked.query[count:], row[count:]))
        first = len(self.validation)
        return Outcome(trials[:first], self._threshold(pooled(trials[:first])), trials[first:], strangers[first:])

    def _rows(self, trials: list[Trial], threshold: float) -> Iterable[ScoreRow]:
        kind = "synthetic" if self.data.synthetic else "real"
        for number, trial in enumerate(trials):
            for (_, frame, file), score in zip(*trial, strict=True):
                where = (file.way, file.subject, file.video, file.dataset, file.path, frame)
                yield ScoreRow(file.label, file.attack_type, float(score), threshold, number, *where, kind)


def _by_video(pictures: Sequence[Picture], scores: NDArray[np.float64]) -> Trial:
    """A video's score is the mean of its frames'."""
    rows = defaultdict(list)
    for row, picture in enumerate(pictures):
        rows[picture.file].append(row)
    videos = [pictures[frames[0]]._replace(frame=WHOLE_VIDEO) for frames in rows.values()]
    return Trial(videos, np.array([scores[frames].mean() for frames in rows.values()]))

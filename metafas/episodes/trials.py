"""Run a method over episodes. A method sees the support's labels and only the queries' pixels."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metafas.episodes.fold import Picture
from metafas.episodes.sampler import Episode
from metafas.measures.rates import Scores, error_rates, scores_of
from metafas.measures.thresholds import equal_error_threshold

# Learn from an episode's support, then score its queries. It may give several rows of scores, one for each stage
# of its learning.
Method = Callable[[Episode], NDArray[np.float64]]


class Trial(NamedTuple):
    pictures: Sequence[Picture]
    scores: NDArray[np.float64]


def pooled(trials: Iterable[Trial]) -> Scores:
    return scores_of(
        (picture.file.label, picture.file.attack_type, score)
        for trial in trials
        for picture, score in zip(*trial, strict=True)
    )


class ValidationScore(NamedTuple):
    """How good validation scores are; the smaller tuple is the better."""

    error: float  # the equal error rate, in percent
    overlap: float  # the classes' spread over the distance between them, which settles ties at no error


def validation_score(trials: Iterable[Trial]) -> ValidationScore:
    scores = pooled(trials)
    if not np.isfinite(scores.score).all():
        return ValidationScore(np.inf, np.inf)
    lives, attacks = scores.score[scores.live], scores.score[~scores.live]
    distance = lives.mean() - attacks.mean()
    overlap = (lives.std() + attacks.std()) / distance if distance > 0 else np.inf
    return ValidationScore(error_rates(scores, equal_error_threshold(scores)).hter, float(overlap))

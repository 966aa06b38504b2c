"""Choose a threshold. Only validation scores come here, but for the figures that are named "oracle"."""

import numpy as np
from numpy.typing import NDArray

from metafas.measures.rates import Scores


def equal_error_threshold(scores: Scores) -> float:
    """Where the pooled APCER and the BPCER are closest.

    The candidates are the lowest score and the midpoints between neighbouring scores, and a tie goes to the
    higher one, as in Bob. If all scores are equal, all are accepted.
    """
    lives, attacks = np.sort(scores.score[scores.live]), np.sort(scores.score[~scores.live])
    distinct = np.unique(scores.score)
    candidates = np.concatenate([distinct[:1], distinct[:-1] / 2 + distinct[1:] / 2])
    rejected, accepted = np.searchsorted(lives, candidates), len(attacks) - np.searchsorted(attacks, candidates)
    gaps = np.abs(rejected * len(attacks) - accepted * len(lives))  # in whole numbers, so that ties are exact
    return float(candidates[np.flatnonzero(gaps == gaps.min())[-1]])


def midpoint_threshold(scores: Scores) -> float:
    """Halfway between the mean live score and the mean attack score.

    The equal-error point hugs whichever class is tighter on validation, and a new camera or attack moves that
    class across it. This leaves both classes room.
    """
    return float((scores.score[scores.live].mean() + scores.score[~scores.live].mean()) / 2)


def allowing_attacks(attacks: NDArray[np.float64], count: int) -> float:
    """The lowest threshold that accepts at most so many of these, which must be fewer than all."""
    return float(np.nextafter(np.sort(attacks)[-count - 1], np.inf))


def rejecting_lives(lives: NDArray[np.float64], count: int) -> float:
    """The highest threshold that rejects at most so many of these."""
    return float(np.sort(lives)[count])


RULES = {"midpoint": midpoint_threshold, "equal_error": equal_error_threshold}

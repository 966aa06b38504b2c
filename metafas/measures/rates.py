"""Count errors as ISO/IEC 30107-3 does, at one threshold or over all. Rates are in percent."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metafas.records.labels import LIVE


class Scores(NamedTuple):
    """Parallel arrays. A higher score means more likely live."""

    score: NDArray[np.float64]
    live: NDArray[np.bool_]
    attack_type: NDArray[np.str_]

    def take(self, rows: list[int] | NDArray[np.intp]) -> Scores:
        return Scores(self.score[rows], self.live[rows], self.attack_type[rows])


def scores_of(rows: Iterable[tuple[str, str, float]]) -> Scores:
    """From rows of label, attack type and score."""
    labels, kinds, values = zip(*rows, strict=True)
    return Scores(np.array(values, np.float64), np.array(labels) == LIVE, np.array(kinds))


class Rates(NamedTuple):
    apcer_by_type: dict[str, float]  # attacks accepted
    pooled_apcer: float
    bpcer: float  # live faces rejected

    @property
    def apcer(self) -> float:
        return max(self.apcer_by_type.values())

    @property
    def acer(self) -> float:
        return (self.apcer + self.bpcer) / 2

    @property
    def hter(self) -> float:
        return (self.pooled_apcer + self.bpcer) / 2


def error_rates(scores: Scores, threshold: float) -> Rates:
    """A score equal to the threshold is live. Both classes must be present."""
    wrong = 100.0 * ((scores.score >= threshold) != scores.live)
    attacks, kinds = wrong[~scores.live], scores.attack_type[~scores.live]
    by_type = {str(kind): float(attacks[kinds == kind].mean()) for kind in np.unique(kinds)}
    return Rates(by_type, float(attacks.mean()), float(wrong[scores.live].mean()))


def acer_with_rejections(rates: Rates, lost_live: float, lost_attacks: Mapping[str, float]) -> float:
    """The ACER if pictures without a face count as rejected, given their share of each class and attack type."""
    apcer = max(rate * (1 - lost_attacks.get(kind, 0)) for kind, rate in rates.apcer_by_type.items())
    return (apcer + 100 * lost_live + (1 - lost_live) * rates.bpcer) / 2


def error_curve(scores: Scores) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The pooled APCER and the BPCER in percent, from the threshold that accepts all to the one that rejects all."""
    lives, attacks = np.sort(scores.score[scores.live]), np.sort(scores.score[~scores.live])
    thresholds = np.append(np.unique(scores.score), np.inf)
    accepted = len(attacks) - np.searchsorted(attacks, thresholds)
    return 100.0 * accepted / len(attacks), 100.0 * np.searchsorted(lives, thresholds) / len(lives)


def auc(scores: Scores) -> float:
    """The chance, in percent, that a live face outscores an attack; a tie counts half."""
    apcer, bpcer = error_curve(scores)
    return float(100 + np.trapezoid(bpcer, apcer) / 100)


def bpcer_at(scores: Scores, apcer: float) -> float:
    """The least BPCER with a pooled APCER of at most this."""
    apcers, bpcers = error_curve(scores)
    return float(bpcers[apcers <= apcer].min())

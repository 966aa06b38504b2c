"""How far a figure could be off: a mean over episodes, or a count of errors."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Draws(NamedTuple):
    """A method's ACER on each of some test sets, which are the same for every method."""

    acers: Sequence[float]
    resampled: bool  # a bootstrap of one test set, and not episodes

    @property
    def interval(self) -> float:
        """Half of a 95% interval. For episodes it is Eq. 4."""
        return float(1.96 * np.std(self.acers) / (1 if self.resampled else len(self.acers)) ** 0.5)

    def minus(self, other: Draws) -> Draws:
        return self._replace(acers=np.subtract(self.acers, other.acers).tolist())


CONFIDENCE = 0.95


class Count(NamedTuple):
    wrong: int
    total: int

    def upper(self, confidence: float = CONFIDENCE) -> float:
        """The one-sided Clopper–Pearson bound, in percent. None wrong out of five gives 45."""
        if self.wrong >= self.total:
            return 100.0
        low, high = self.wrong / self.total, 1.0
        for _ in range(30):
            rate = (low + high) / 2
            low, high = (rate, high) if self._chance_of_so_few(rate) > 1 - confidence else (low, rate)
        return 100 * high

    def interval(self) -> tuple[float, float]:
        """Two-sided, in percent."""
        each = (1 + CONFIDENCE) / 2
        return 100 - Count(self.total - self.wrong, self.total).upper(each), self.upper(each)

    def _chance_of_so_few(self, rate: float) -> float:
        def log_term(k: int) -> float:
            ways = math.lgamma(self.total + 1) - math.lgamma(k + 1) - math.lgamma(self.total - k + 1)
            return ways + k * math.log(rate) + (self.total - k) * math.log1p(-rate)

        return sum(math.exp(log_term(k)) for k in range(self.wrong + 1))

    def __str__(self) -> str:
        return f"{self.wrong:,} of {self.total:,}"


def fewest_to_show(percent: float) -> int:
    """How many trials, with none wrong, show that a rate is below this. For 1% it is 299."""
    return math.ceil(math.log(1 - CONFIDENCE) / math.log1p(-max(percent / 100, 1e-300)))


def most_wrong(total: int, percent: float) -> int:
    """How many errors still show it, if there are enough trials at all."""
    return max(0, bisect_left(range(total), True, key=lambda wrong: Count(wrong, total).upper() > percent) - 1)


def paired_difference(recordings: Sequence[Sequence[int]]) -> tuple[float, float, float]:
    """The difference of two error rates on the same files, and the ends of its 95% interval, in points.

    Each file is 1 if only the first is wrong there, -1 if only the second is, and otherwise 0. Files of one recording
    vary together. As Agresti and Min (2005) do, it adds half a recording to each outcome, so that agreement on a few
    files does not read as certainty.
    """
    sums, sizes = np.array([sum(files) for files in recordings]), np.array([len(files) for files in recordings])
    total = sizes.sum() + 2 * sizes.mean()
    centre = sums.sum() / total
    half = 1.96 * math.sqrt(np.square(sums - centre * sizes).sum() + sizes.mean() ** 2) / total
    return (
        float(100 * sums.sum() / sizes.sum()),
        float(100 * max(-1, centre - half)),
        float(100 * min(1, centre + half)),
    )

"""How far a figure could be off: a mean over episodes, or a count of errors."""

import math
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

    def minus(self, other: "Draws") -> "Draws":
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
        return f"{self.wrong} of {self.total} (the true rate could be up to {self.upper():.0f}%)"

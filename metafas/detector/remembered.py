"""What a detector keeps of pictures to learn from again: a network's inputs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from metafas.records.labels import LIVE


class Examples(NamedTuple):
    inputs: Tensor  # a backbone's features or, for other networks, crops
    kinds: tuple[str, ...]  # `live`, or the type of attack
    groups: tuple[str, ...]  # shared by near copies, which count as one
    discounts: tuple[float, ...] = ()  # for the quality of each picture, where that is known

    @property
    def live(self) -> NDArray[np.bool_]:
        return np.array([kind == LIVE for kind in self.kinds], bool)

    @property
    def every_discount(self) -> tuple[float, ...]:
        return self.discounts or (1.0,) * len(self.kinds)

    def by_group(self, scores: NDArray[np.float64], *, live: bool) -> NDArray[np.float64]:
        """The median score of each group of one class."""
        groups = np.array(self.groups)
        return np.array([np.median(scores[groups == group]) for group in np.unique(groups[self.live == live])])

    def take(self, rows: Sequence[int] | NDArray[np.intp]) -> Examples:
        numbers = list(map(int, rows))
        kinds, groups = (tuple(column[n] for n in numbers) for column in (self.kinds, self.groups))
        return Examples(self.inputs[numbers], kinds, groups, tuple(np.take(self.every_discount, numbers)))


def joined(*parts: Examples | None) -> Examples | None:
    if not (filled := [part for part in parts if part and part.kinds]):
        return None
    kinds = tuple(kind for part in filled for kind in part.kinds)
    groups = tuple(group for part in filled for group in part.groups)
    discounts = tuple(discount for part in filled for discount in part.every_discount)
    return Examples(torch.cat([part.inputs for part in filled]), kinds, groups, discounts)

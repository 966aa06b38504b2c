"""Turn a pool's pictures into tensors."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from metafas.data.episodes import Episode
from metafas.data.pool import Picture, Pool
from metafas.learn.learner import Batch, Learner
from metafas.models.network import Weights

READ_AT_ONCE = 256  # pictures


def loss_shares(ways: Sequence[int], live_share: float) -> list[float]:
    """Way 0, the live one, gets `live_share` of the loss and the others equal parts, whatever their counts."""
    counts = Counter(ways)
    attack_share = (1 - live_share) / (len(counts) - 1)
    return [(attack_share if way else live_share) / counts[way] for way in ways]


def upload(array: NDArray[Any], device: torch.device) -> Tensor:
    """From pinned memory a GPU copies without being waited for, so the next batch is read while it works."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


@dataclass(frozen=True)
class Feeder:
    pool: Pool
    predicts_depth: bool
    device: torch.device

    def inputs(self, pictures: Sequence[Picture]) -> Tensor:
        """Their features if the pool has any, and otherwise their crops, still in eight bits."""
        shards = self.pool.features or self.pool.pixel_shards
        return upload(shards.take([picture.crop for picture in pictures]), self.device)

    def batch(self, pictures: Sequence[Picture], ways: Sequence[int], shares: Sequence[float]) -> Batch:
        target = self.pool.depth(pictures) if self.predicts_depth else np.array(ways, np.int64)
        rest = (upload(own, self.device) for own in (target, np.array(shares, np.float32)))
        return Batch(self.inputs(pictures), *rest)

    def of_episode(self, episode: Episode, pictures: Sequence[Picture], live_share: float) -> Batch:
        return self.batch(pictures, ways := episode.classes(pictures), loss_shares(ways, live_share))

    def scores(self, learner: Learner, weights: Weights, pictures: Sequence[Picture]) -> NDArray[np.float64]:
        parts = (pictures[first : first + READ_AT_ONCE] for first in range(0, len(pictures), READ_AT_ONCE))
        return torch.cat([learner.scores(weights, self.inputs(part)) for part in parts]).double().cpu().numpy()

"""The plainest baseline. If it does as well as a network, the data is separable by colour alone."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from metafas.episodes.fold import FoldData, Picture
from metafas.episodes.sampler import Episode
from metafas.episodes.trials import Method
from metafas.records.labels import LIVE
from metafas.records.split import TRAIN

SCALE_SAMPLE = 500  # training pictures that set the statistics' scale


def colour_method(data: FoldData) -> Method:
    """Nearest way by the mean and spread of red, green, blue and saturation.

    The score is the distance to the nearest attack way's centre, as a share of that plus the distance to the live's.
    """

    def statistics(pictures: Sequence[Picture]) -> NDArray[np.float64]:
        return np.array([_statistics(data.pixels([picture])[0]) for picture in pictures])

    training = data.of(TRAIN)
    scale = statistics(training[:: max(1, len(training) // SCALE_SAMPLE)]).std(axis=0) + 1e-6

    def run(episode: Episode) -> NDArray[np.float64]:
        centres = [statistics([p for p in episode.support if p.file.way == way]).mean(axis=0) for way in episode.ways]
        distances = np.linalg.norm((statistics(episode.query)[:, None] - np.array(centres)) / scale, axis=2) + 1e-12
        lives = np.isin(episode.ways, [p.file.way for p in episode.support if p.file.label == LIVE])
        live, attack = distances[:, lives].min(axis=1), distances[:, ~lives].min(axis=1)
        return np.asarray(attack / (attack + live))

    return run


def _statistics(pixels: NDArray[np.uint8]) -> NDArray[np.float64]:
    channels = np.ascontiguousarray(pixels.reshape(-1, 3).T) / 255
    saturation = np.ptp(channels, axis=0) / (channels.max(axis=0) + 1e-6)
    planes = np.vstack([channels, saturation])
    return np.concatenate([planes.mean(axis=1), planes.std(axis=1)])

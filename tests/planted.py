"""Folds of noise pictures, in which attacks carry a planted cue."""

from itertools import product

import numpy as np

from metafas.episodes.fold import FoldData, Picture
from metafas.records.split import Placement
from metafas.settings.data import CropSettings

SIZE = 16
PARTS = [
    ("train", "either", 24),
    *((name, role, 12) for name in ("validation", "test") for role in ("support", "query")),
]


class Rows:
    """Stands in for shards."""

    def __init__(self, array):
        self.array = array

    def take(self, rows):
        return self.array[list(rows)]


def changing_cue_data():
    """In half of the domains attacks are redder than live faces, and in the rest the reverse.

    So a picture alone says nothing, and only a method that learns from an episode's support can beat chance.
    """
    generator, pictures, pixels = np.random.default_rng(0), [], []
    for (name, role, videos), domain, label in product(PARTS, range(4), ("live", "attack")):
        way, redder = f"{domain}/{label}", (label == "attack") == (domain % 2 == 0)
        for video in (f"{name}/{role}/{way}/{index}" for index in range(videos)):
            where = (1, name, role, way, video, "all", "folder", f"{video}.avi", "")
            kind = "print" if label == "attack" else ""
            pictures.append(Picture(len(pictures), 0, Placement(*where, label, kind, "", video, str(domain))))
            pixels.append(generator.integers(60, 160, (SIZE, SIZE, 3)) + ((50, 0, 0) if redder else (0, 0, 50)))
    return _fold(pictures, np.array(pixels, np.uint8))


def planted_data(*, shuffled=False, per_video=2):
    """Prints are redder and replays bluer. If `shuffled`, the pictures are dealt to the labels at random."""
    generator = np.random.default_rng(0)
    pictures, pixels = [], []
    for name, role, videos in PARTS:
        for kind, tint in (("", (0, 0, 0)), ("print", (50, 0, 0)), ("replay", (0, 0, 50))):
            for index in range(videos * per_video):
                video, label = f"{name}/{role}/{kind}/{index // per_video}", "attack" if kind else "live"
                where = (1, name, role, kind or "live", video, "all", "folder", f"{video}.avi", "")
                pictures.append(
                    Picture(len(pictures), index % per_video, Placement(*where, label, kind, "", video, ""))
                )
                pixels.append(generator.integers(60, 160, (SIZE, SIZE, 3)) + tint)
    pixels = np.array(pixels, np.uint8)
    if shuffled:
        generator.shuffle(pixels)
    return _fold(pictures, pixels)


def _fold(pictures, pixels):
    depth = np.array([np.full((2, 2), 0.5 * (p.file.label == "live"), np.float32) for p in pictures])
    rows = {row: row for row in range(len(pictures))}
    return FoldData(pictures, [], CropSettings(size=SIZE, margin=1.4), True, Rows(pixels), Rows(depth), rows)

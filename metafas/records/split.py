"""The split: each file's place in each fold of a benchmark."""

from pathlib import Path
from typing import NamedTuple

from metafas.runtime.metadata import read_metadata
from metafas.runtime.tables import read_table

# Sets. Strangers come from a domain with one class: they are scored, and never learned from.
TRAIN, VALIDATION, TEST, STRANGERS = "train", "validation", "test", "strangers"
# Roles. A training file may be drawn for either.
SUPPORT, QUERY, EITHER = "support", "query", "either"
# How a benchmark tests: on many small episodes, on one task with every way, or with no support from the test set.
EPISODIC, ONE_TASK, ZERO_SHOT = "episodic", "one task", "zero-shot"
TABLE, COUNTS = "split.csv", "counts.csv"


class Placement(NamedTuple):
    fold: int  # from 1
    set: str
    role: str
    way: str
    group: str  # near copies, which an episode keeps on one side: a video, or a block of pictures
    frames: str  # the rule of `frame_numbers`
    dataset: str
    path: str
    digest: str
    label: str
    attack_type: str
    subject: str
    video: str
    domain: str
    face: str = ""  # as in `Entry`

    @property
    def learned_from(self) -> bool:
        return self.role != QUERY


def load_split(folder: Path) -> list[Placement]:
    read_metadata(folder, "split")
    return read_table(folder / TABLE, Placement)

"""Let another program take the test: episodes go out as CSV, and come back with a score for each query."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from metafas.episodes.fold import Picture
from metafas.episodes.sampler import Episode
from metafas.episodes.trials import Method
from metafas.errors import InputError, some
from metafas.evaluation.protocol import Protocol
from metafas.records.split import QUERY, SUPPORT
from metafas.runtime.metadata import write_metadata
from metafas.runtime.tables import write_table
from metafas.runtime.user_tables import number_in, read_user_table

EPISODES = "episodes.csv"
Key = tuple[str, str, str, float]  # episode, dataset, path and frame


class EpisodeRow(NamedTuple):
    episode: str
    role: str
    dataset: str
    path: str
    frame: int
    crop: int  # its row in the shards of crops
    # Of support pictures only.
    label: str = ""
    attack_type: str = ""
    way: str = ""


def write_episodes(protocol: Protocol, folder: Path) -> None:
    """Queries come in an order that says nothing of their labels."""
    rows, generator = [], np.random.default_rng(0)
    for name, support, query in protocol.episodes:
        for crop, frame, file in support:
            known = (file.label, file.attack_type, file.way)
            rows.append(EpisodeRow(name, SUPPORT, file.dataset, file.path, frame, crop, *known))
        for crop, frame, file in (query[index] for index in generator.permutation(len(query))):
            rows.append(EpisodeRow(name, QUERY, file.dataset, file.path, frame, crop))
    write_table(folder / EPISODES, EpisodeRow, rows)
    write_metadata(folder, "episodes", synthetic=protocol.data.synthetic)


def external_method(file: Path, protocol: Protocol) -> Method:
    """The scores in a file, which must have one for every query and none for anything else."""
    if not file.is_file():
        raise InputError(f"{file} is missing; score the queries of outputs/episodes, or edit compare.external")
    scores: dict[Key, float] = {}
    for line in read_user_table(file, [["episode"], ["dataset"], ["path"], ["frame"], ["score"]]):
        cells = line.cells
        if cells.get("role", QUERY).lower() != SUPPORT:
            key = (
                cells["episode"].lower(),
                cells["dataset"].lower(),
                _slashed(cells["path"]),
                number_in(line, "frame"),
            )
            if scores.setdefault(key, score := number_in(line, "score")) != score:
                raise InputError(f"{line.where}: this query already has another score")
    asked = {_key(episode, picture) for episode in protocol.episodes for picture in episode.query}
    for fault, keys in (("has no score for", asked - scores.keys()), ("has unknown queries:", scores.keys() - asked)):
        if keys:
            named = [f"{path} frame {frame:g} in {episode}" for episode, _, path, frame in sorted(keys)]
            raise InputError(f"{file} {fault} {some(named)}. If the episodes have changed, score them again")
    return lambda episode: np.array([scores[_key(episode, picture)] for picture in episode.query])


def _key(episode: Episode, picture: Picture) -> Key:
    return episode.name, picture.file.dataset, _slashed(picture.file.path), picture.frame


def _slashed(path: str) -> str:
    return path.replace("\\", "/").strip()

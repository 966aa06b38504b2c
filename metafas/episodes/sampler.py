"""Seeded few-shot episodes: one live way and some attack ways, each with support and query pictures."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from metafas.episodes.fold import FoldData, Picture
from metafas.errors import InputError
from metafas.records.labels import ATTACK, LIVE
from metafas.records.split import EITHER, ONE_TASK, QUERY, SUPPORT, TEST, TRAIN, VALIDATION, ZERO_SHOT
from metafas.runtime.sorting import grouped
from metafas.settings.training import MetaTrainSettings

FEWEST_QUERIES = 2  # of a way, beside one support picture
_STREAMS = {TRAIN: 0, VALIDATION: 1, TEST: 2}


class Episode(NamedTuple):
    name: str  # its set and number, such as test-0
    support: list[Picture]
    query: list[Picture]

    @property
    def ways(self) -> list[str]:
        return list(dict.fromkeys(picture.file.way for picture in self.support))

    @property
    def class_count(self) -> int:
        """The live ways are one class, and each attack way another."""
        return max(self.classes(self.support)) + 1

    def classes(self, pictures: Sequence[Picture]) -> list[int]:
        """0 for a picture of any live way, and from 1 for each attack way. One that the support lacks counts as 1."""
        attacks = dict.fromkeys(picture.file.way for picture in self.support if picture.file.label == ATTACK)
        numbers = {way: number for number, way in enumerate(attacks, 1)}
        return [0 if picture.file.label == LIVE else numbers.get(picture.file.way, 1) for picture in pictures]


class EpisodeShape(NamedTuple):
    attack_ways: int  # or as many as there are
    shots: int
    queries: int  # per way
    same_domain: bool = False


class Episodes:
    """The endless episodes of one set. Number i depends only on the set, the shape, the seed and i.

    Support and query never share a group, which is a video or a block of neighbouring pictures. A way that
    cannot fill the shape gives what it has, and one that is too small is left out. Where the benchmark tests on one
    task, that has every way and every query.
    """

    def __init__(self, data: FoldData, set_name: str, shape: EpisodeShape, seed: int) -> None:
        self._set, self._key = set_name, (seed, _STREAMS[set_name], shape.shots)
        self._whole = (data.protocol, set_name) == (ONE_TASK, TEST)
        shape = shape._replace(queries=1) if self._whole else shape
        pictures = grouped(data.of(set_name), lambda picture: picture.file.way)
        files = {loss.file.way: loss.file for loss in data.lost if loss.file.set == set_name}
        files |= {name: members[0].file for name, members in pictures.items()}
        self._ways = {name: _Way(pictures.get(name, []), shape) for name in sorted(files)}
        real = {name: way for name, way in self._ways.items() if not files[name].variant}
        self.left_out = [name for name, way in real.items() if not way.usable]
        self.shrunk = {
            name: (way.shots, way.queries)
            for name, way in real.items()
            if way.usable and (way.shots, way.queries) != (shape.shots, shape.queries)
        }
        lives, self._attacks = (
            [name for name, way in self._ways.items() if way.usable and files[name].label == label]
            for label in (LIVE, ATTACK)
        )
        for label, ways in ((LIVE, lives), (ATTACK, self._attacks)):
            if not ways:
                raise InputError(
                    f"too few {label} files: no way of the {set_name} set has a support picture and {FEWEST_QUERIES} "
                    "queries that share no video. Give a dozen videos or 50 pictures of each class. If you have, see "
                    "skipped.csv, and how `metafas index` reads your folders"
                )
        rivals = dict.fromkeys(lives, self._attacks)  # the attack ways that each live way may meet
        if shape.same_domain:
            domains = grouped(self._attacks, lambda name: files[name].domain)
            rivals = {name: domains[files[name].domain] for name in lives if files[name].domain in domains}
        if not rivals:
            raise InputError(f"episode.same_domain needs a domain with enough of both classes in the {set_name} set")
        self._live, self._rivals = list(rivals), rivals
        self.way_count = 1 + min(shape.attack_ways, max(map(len, rivals.values())))  # at most
        # How many different sets of ways an episode can have, without simulated ones.
        counts = [sum(rival in real for rival in rivals[name]) for name in rivals if name in real]
        self.kinds = sum(math.comb(count, min(count, shape.attack_ways)) for count in counts if count)

    def __getitem__(self, number: int) -> Episode:
        generator = np.random.default_rng([*self._key, number])
        if self._whole:
            ways = [self._ways[name] for name in self._live + self._attacks]
            drawn = [(way.draw(generator)[0], way.query) for way in ways]
        else:
            # Lines 3 to 5 of Algorithm 1: a live way, the attack ways, and each way's support and queries.
            live = self._live[generator.integers(len(self._live))]
            rivals = self._rivals[live]
            attacks = [
                rivals[index]
                for index in generator.choice(len(rivals), min(len(rivals), self.way_count - 1), replace=False)
            ]
            drawn = [self._ways[name].draw(generator) for name in (live, *attacks)]
        support, query = ([picture for way in drawn for picture in way[side]] for side in (0, 1))
        return Episode(f"{self._set}-{number}", support, query)


class TrainingTasks:
    """The task list of Algorithm 1 (lines 2 to 6), and the validation episodes on which its weights are chosen.

    A task is drawn when it is asked for, and task i is always the same.
    """

    def __init__(self, data: FoldData, shape: EpisodeShape, settings: MetaTrainSettings, seed: int) -> None:
        self._seed, self._numbers, self._batch = seed, range(settings.tasks), settings.batch
        self._everyone, self._others, self._one_class = data.of(TRAIN), settings.others, settings.one_class
        self._shots = settings.mixed_shots or (shape.shots,)
        self._episodes = [Episodes(data, TRAIN, shape._replace(shots=max(1, shots)), seed) for shots in self._shots]
        self.way_count, self.batch_count = self._episodes[0].way_count, math.ceil(settings.tasks / settings.batch)
        last, _ = self[settings.tasks - 1]
        self.last_support = tuple(picture.crop for picture in last.support)  # which a zero-shot test adapts to
        self.validation = for_selection(data, shape, seed, settings.validation_tasks)
        if data.protocol == ZERO_SHOT:
            self.validation = with_support(self.validation, data, self.last_support)

    def __getitem__(self, number: int) -> tuple[Episode, bool]:
        """A task, and whether its support is to be used. With `mixed_shots`, a task may have no shots."""
        generator = np.random.default_rng([self._seed, number])
        kind = generator.integers(len(self._shots))
        episode = self._episodes[kind][number]
        if generator.random() < self._one_class:
            label = (LIVE, ATTACK)[generator.integers(2)]
            episode = episode._replace(support=[picture for picture in episode.support if picture.file.label == label])
        others = sample(self._everyone, min(self._others, len(self._everyone)), generator)
        return episode._replace(query=episode.query + others), self._shots[kind] > 0

    def batch(self, step: int) -> range:
        """The numbers of that step's tasks."""
        return self._numbers[step * self._batch : (step + 1) * self._batch]


class _Way:
    """A way's pictures. Those without a fixed role are given one per episode, a whole group at a time."""

    def __init__(self, pictures: list[Picture], shape: EpisodeShape) -> None:
        groups = defaultdict(list)
        for picture in pictures:
            if picture.file.role == EITHER:
                groups[picture.file.group].append(picture)
        self._groups = list(groups.values())
        # One division that works if any is likely to, for when a random one does not.
        by_size, total = sorted(self._groups, key=len), sum(map(len, self._groups))
        enough = total >= shape.shots + shape.queries
        support, query = _deal(by_size[:-1], shape.shots if enough else min(shape.shots, total // 2))
        query += by_size[-1] if by_size else []
        self.support = support + [picture for picture in pictures if picture.file.role == SUPPORT]
        self.query = query + [picture for picture in pictures if picture.file.role == QUERY]
        self.shots, self.queries = min(shape.shots, len(self.support)), min(shape.queries, len(self.query))
        self.usable = self.shots > 0 and self.queries >= min(FEWEST_QUERIES, shape.queries)

    def draw(self, generator: np.random.Generator) -> tuple[list[Picture], list[Picture]]:
        shots, queries = self.shots, self.queries
        shuffled = [self._groups[index] for index in generator.permutation(len(self._groups))]
        support, query = _deal(shuffled, max(shots, (len(self.support) + len(self.query)) // 3))
        if len(support) < shots or len(query) < queries:
            support, query = self.support, self.query
        return sample(support, shots, generator), sample(query, queries, generator)


def _deal(groups: list[list[Picture]], wanted: int) -> tuple[list[Picture], list[Picture]]:
    """Whole groups go to the first side until it has the pictures wanted, and the rest to the second."""
    first: list[Picture] = []
    second: list[Picture] = []
    for group in groups:
        (first if len(first) < wanted else second).extend(group)
    return first, second


def sample(pictures: Sequence[Picture], count: int, generator: np.random.Generator) -> list[Picture]:
    return [pictures[index] for index in generator.choice(len(pictures), count, replace=False).tolist()]


def held_out(data: FoldData, set_name: str, shape: EpisodeShape, seed: int, count: int) -> list[Episode]:
    """The first `count` episodes of the validation or test set.

    A zero-shot benchmark has just one: the whole set as queries, with the support of a training task.
    """
    if data.protocol != ZERO_SHOT:
        episodes = Episodes(data, set_name, shape, seed)
        return [episodes[number] for number in range(count)]
    queries = data.of(set_name)
    for label in (LIVE, ATTACK):
        if not any(picture.file.label == label for picture in queries):
            raise InputError(f"no {label} file of the {set_name} set gave a face; see skipped.csv")
    return [Episode(f"{set_name}-0", Episodes(data, TRAIN, shape._replace(queries=1), seed)[0].support, queries)]


def for_selection(data: FoldData, shape: EpisodeShape, seed: int, count: int) -> list[Episode]:
    """Validation episodes that are small enough to run often during training."""
    episodes = held_out(data, VALIDATION, shape, seed, count)
    if data.protocol != ZERO_SHOT:
        return episodes
    generator, most = np.random.default_rng(seed), count * shape.queries * shape.attack_ways
    classes = [[p for p in episodes[0].query if p.file.label == label] for label in (LIVE, ATTACK)]
    return [
        episodes[0]._replace(
            query=[p for pictures in classes for p in sample(pictures, min(most, len(pictures)), generator)]
        )
    ]


def with_support(episodes: Sequence[Episode], data: FoldData, crops: Sequence[int]) -> list[Episode]:
    """The same queries, after adapting to these training crops."""
    training = {picture.crop: picture for picture in data.of(TRAIN)}
    return [episode._replace(support=[training[crop] for crop in crops]) for episode in episodes]

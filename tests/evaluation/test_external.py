import csv

import numpy as np
import pytest

from metafas.errors import InputError
from metafas.evaluation.colour import colour_method
from metafas.evaluation.external import external_method, write_episodes
from metafas.evaluation.protocol import Protocol
from metafas.settings.evaluation import EvaluateSettings
from metafas.settings.training import EpisodeSettings
from tests.planted import planted_data

SETTINGS = EvaluateSettings(
    tasks=3, validation_tasks=2, queries=4, inner_steps=1, fine_tune_rates=(1,), threshold="midpoint", seed=0
)
PROTOCOL = Protocol(planted_data(), EpisodeSettings(attack_ways=4), 2, SETTINGS)
COLOUR = colour_method(PROTOCOL.data)


@pytest.fixture
def answered(tmp_path):
    """The exported rows, with the colour method's scores."""
    write_episodes(PROTOCOL, tmp_path)
    scores = {(e.name, p.crop): s for e in PROTOCOL.episodes for p, s in zip(e.query, COLOUR(e), strict=True)}
    with (tmp_path / "episodes.csv").open() as stream:
        return [row | {"score": scores.get((row["episode"], int(row["crop"])), "")} for row in csv.DictReader(stream)]


def read(rows, folder):
    with (folder / "mine.csv").open("w", encoding="utf-8-sig") as stream:
        writer = csv.DictWriter(stream, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(rows)
    return external_method(folder / "mine.csv", PROTOCOL)


def test_scores_come_back_in_any_order_and_queries_go_out_without_labels(answered, tmp_path):
    method = read(answered[::-1], tmp_path)
    assert all(np.array_equal(method(episode), COLOUR(episode)) for episode in PROTOCOL.episodes)
    assert {(row["role"], bool(row["label"] + row["way"])) for row in answered} == {("support", True), ("query", False)}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows[:-1], "has no score for test/query/.* in test-2"),
        (lambda rows: [*rows, rows[-1] | {"episode": "test-3"}], "has unknown queries"),
        (lambda rows: [*rows, rows[-1] | {"score": 7}], "already has another score"),
        (lambda rows: [*rows[:-1], rows[-1] | {"score": "nan"}], "plain finite number"),
    ],
)
def test_scores_that_do_not_fit_the_episodes_are_refused(answered, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        read(change(answered), tmp_path)

"""What each format version stored must always open. The samples are synthetic, made from a public-domain portrait.

A new version gets a folder of its own, and the old ones never change.
"""

from pathlib import Path

import numpy as np
import pytest

import metafas
from metafas.detector import stored
from metafas.detector.seen import pixel_digest
from metafas.episodes.fold import load_fold
from metafas.records.index import load_index
from metafas.records.split import load_split
from metafas.runtime import metadata
from metafas.runtime.shards import Shards

ONE, TWO = Path(__file__).with_name("1"), Path(__file__).with_name("2")


def test_the_present_versions_have_samples():
    assert all(ONE.with_name(str(version)).is_dir() for version in (*metadata.VERSIONS.values(), stored.VERSION))


def test_version_1_of_the_prepared_data():
    data = load_fold(ONE / "split", ONE / "crop", ONE / "depth", 1)
    assert {entry.path for entry in load_index(ONE / "index")["folder"].entries} == {p.file.path for p in data.pictures}
    assert data.pixels(data.pictures).sum() == 756_690
    assert data.depth([p for p in data.pictures if p.file.learned_from]).sum() == pytest.approx(3.9288003)
    assert Shards(ONE / "crop", "thumbnails", 8).take([7]).shape == (1, 8, 8, 3)
    assert Shards(ONE / "crop", "landmarks", 8).take([7]).shape == (1, 468, 3)
    assert np.abs(Shards(ONE / "features", "features", 8).take(range(8))).mean() == pytest.approx(0.5483, abs=1e-4)
    assert "by subject" in metadata.read_metadata(ONE / "notes", "notes")["notes"][0][0]


def test_version_1_of_a_result_and_its_model(portraits):
    assert metadata.read_metadata(ONE / "result", "result")["acer"] == 87.5
    assert metafas.metrics(ONE / "result/scores.csv")["episodes"]["acer"] == 87.5
    assert metafas.load(ONE / "result/model").score(portraits[0], channels="rgb").score == pytest.approx(
        0.089, abs=0.01
    )


def test_version_1_of_a_detector_scores_and_learns_on(portraits):
    detector = metafas.load(ONE / "detector.safetensors")
    assert detector.score(portraits[0], channels="rgb").score == pytest.approx(0.818, abs=0.03)
    assert len(detector.adapt(live=portraits[0], attack=portraits[1], channels="rgb", force=True).provenance) == 3


@pytest.mark.parametrize("file", [ONE / "detector.safetensors", ONE / "targeted.safetensors"])
def test_version_1_of_a_detector_learns_live_examples_alone_and_gives_its_lesson_back(file, portraits):
    detector = metafas.load(file)
    taught = detector.adapt(live=portraits[1], channels="rgb", force=True, default_threshold=True)
    assert taught.score(portraits[1], channels="rgb").score > 0.9
    assert len(taught._state.lessons.kinds) == len(taught._state.pictures)
    assert taught._state.taught == detector._state.taught | {pixel_digest(portraits[1]): "live"}
    earlier = range(1, len(detector.provenance))
    state = taught.withdraw(lessons=earlier)._state
    assert (state.lessons.kinds, len(state.thumbnails["live"])) == (("live",), 1)
    untaught = detector.withdraw(lessons=earlier)._state
    assert (untaught.lessons, untaught.taught) == (None, {})


@pytest.mark.parametrize("file", [ONE / "targeted.safetensors", TWO / "detector.safetensors"])
def test_a_detector_keeps_its_target_and_knows_its_examples(file, portraits):
    detector = metafas.load(file)
    assert (detector.threshold, detector._state.default_threshold) == pytest.approx((0.825, 0.5), abs=0.01)
    assert detector._state.target == ("APCER", 80, False, False) and detector._state.description.seen("live").includes(
        portraits[0]
    )
    assert detector.score(portraits[0], channels="rgb").score == pytest.approx(0.89, abs=0.03)


def test_version_2_of_a_model():
    state = metafas.load(TWO / "model")._state
    assert (state.threshold, state.model.threshold, state.model.network.precision) == (0.25, 0.5, "float32")


def test_a_linear_head_keeps_what_it_learned_until_that_is_withdrawn(portraits, tmp_path):
    old = metafas.load(ONE / "detector.safetensors")
    old.adapt(live=portraits[1], channels="rgb", force=True).save(tmp_path / "new")
    kept, erased = (metafas.load(tmp_path / "new").withdraw(lessons=number)._state for number in (2, 1))
    for state, linear in ((kept, old._state.model.weights), (erased, old._state.origin)):
        assert state.origin["output.weight"].equal(linear["output.weight"][:1] - linear["output.weight"][1:2])
    assert kept.untaught and not erased.untaught


def test_version_2_of_a_split():
    files = load_split(TWO / "split")
    assert len(files) == 12 and [file.label for file in files if file.variant] == ["live", "live", "attack", "attack"]

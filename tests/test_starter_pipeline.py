"""The starter's own recipe, at a tiny size."""

import shutil
from pathlib import Path

import pytest

import metafas
from metafas.detector import stored
from metafas.detector.crop_model import STARTERS
from metafas.episodes.fold import load_fold
from metafas.episodes.sampler import Episodes, EpisodeShape
from metafas.settings.loading import load
from metafas.settings.params import Params
from tests.projects import configure, dvc, write_faces

PARAMS = Path(__file__).parents[1] / "starters/params.yaml"


@pytest.mark.parametrize("name", STARTERS)
def test_a_starter_is_what_its_recipe_describes(name):
    params, model = load(Params, file=PARAMS), stored.read(STARTERS[name]).model
    assert (model.network, model.crop) == (params.network[name], params.crop)
    assert model.inner_steps == params.evaluate.inner_steps


def test_simulated_sessions_repeat_and_each_has_both_classes(tmp_path, portraits):
    source = write_faces(tmp_path / "source", portraits[0], [("lab", 1)])
    one, two = (metafas.simulate(source, tmp_path / name, 3) for name in ("one", "two"))
    entries = metafas.index("folder", one)
    assert [entry.label for entry in entries] == (["live"] * 4 + ["attack"] * 4) * 3
    assert all((one / entry.path).read_bytes() == (two / entry.path).read_bytes() for entry in entries)
    assert len({(entry.domain, entry.label) for entry in entries}) == 3 * 2


@pytest.mark.slow  # it downloads 813 MB
def test_the_recipe_ends_in_a_detector(tmp_path, portraits):
    sessions = metafas.simulate(write_faces(tmp_path / "source", portraits[0], [("lab", 2)]), tmp_path / "sessions", 40)
    shutil.copy(PARAMS, (project := metafas.init(tmp_path / "project", {"folder": sessions})) / "params.yaml")
    few = {"tasks": 20, "validation_tasks": 10}
    configure(project, meta_train={"starter": few, "fast": few}, evaluate=few)
    dvc(project, "repro")
    episodes = Episodes(
        load_fold(project / "outputs/split", project / "outputs/crop", None, 1), "train", EpisodeShape(4, 1, 2, True), 0
    )
    assert all(len({p.file.domain for p in episodes[n].support + episodes[n].query}) == 1 for n in range(9))
    metafas.load(project / "outputs/meta_train/starter-1shot-fold1-seed0").save(tmp_path / "mine")
    unseen = metafas.simulate(tmp_path / "source", tmp_path / "unseen", 20, seed=1)
    checked = metafas.check(unseen, detector=tmp_path / "mine")
    assert checked["bpcer"]["total"] == checked["pooled_apcer"]["total"] == len(list(unseen.rglob("*.jpg"))) / 2 > 70
    assert checked["bpcer"]["interval"][1] < 50 and checked["pooled_apcer"]["interval"][1] < 50  # surely not chance

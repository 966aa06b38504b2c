from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file

from metafas.detector import stored
from metafas.detector.crop_model import STARTERS
from metafas.detector.starting import write_start
from metafas.learning.engine.checkpoints import TrainingRun
from metafas.learning.engine.compute import Compute
from metafas.learning.engine.plan import learner_for
from metafas.learning.forgetting import held_back
from metafas.learning.step_sizes import without_step_sizes
from metafas.models.local import GUARD
from metafas.models.model import load_model


@pytest.fixture
def start(tmp_path):
    fast = stored.read(STARTERS["fast"]).model
    write_start(replace(fast.network, start="fast"), fast.crop, "network.tuned", tmp_path / "start")
    return load_model(tmp_path / "start")


def shifted(model, by):
    return replace(model, weights=model.weights | {"output.bias": model.weights["output.bias"] + by})


def test_a_harmless_change_is_kept_whole(start, tmp_path):
    run, trained = TrainingRun("tuned", Compute("cpu", 1), tmp_path / "out"), shifted(start, 0.01)
    kept = held_back(trained, start, tmp_path / "start", run)
    assert torch.equal(kept.weights["output.bias"], trained.weights["output.bias"])


def test_a_change_that_lets_the_guard_sets_attacks_in_is_kept_in_part(start, tmp_path):
    said, guard = [], load_file(tmp_path / "start" / GUARD)
    run, trained = TrainingRun("tuned", Compute("cpu", 1), tmp_path / "out", say=said.append), shifted(start, 4)
    held_back(trained, start, tmp_path / "start", run)
    learner, saved = learner_for(start.network, 224, torch.device("cpu")), load_model(tmp_path / "out")
    before, whole, after = (
        int(((learner.scores(without_step_sizes(model.weights), guard["features"]) >= 0.5) != guard["live"]).sum())
        for model in (start, trained, saved)
    )
    assert after <= before + 2 * before**0.5 < whole
    assert start.weights["output.bias"] < saved.weights["output.bias"] < trained.weights["output.bias"]
    assert "of the change" in said[0]

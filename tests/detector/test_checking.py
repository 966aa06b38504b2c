import json
import subprocess

import numpy as np
import pytest

import metafas
from metafas.detector.runner import Runner
from metafas.detector.suggesting import most_worth_a_look
from metafas.measures.intervals import paired_difference

pytestmark = pytest.mark.xdist_group("detector")


@pytest.fixture
def data(frames, save, tmp_path):
    save("data/door/live/1.png", frames[1]["live"]), save("data/door/attack/1.png", frames[1]["phone"])
    save("data/lab/live/wall.png", np.zeros((50, 50, 3), np.uint8))
    for step in range(6):
        save(f"data/lab/attack/{step}.png", np.roll(frames[0]["phone"], 12, axis=1) // 8 * 8 + step)
    return tmp_path / "data"


@pytest.fixture(scope="module")
def taught(starter, frames):
    return starter.adapt(attack=np.fliplr(frames[0]["phone"][40:]), channels="rgb")


def test_errors_by_domain_and_over_thresholds(lax, data):
    result = lax.check(data)
    assert (result["detector"], result["threshold"]) == (lax.digest, 1e-6)
    wrong = {name: [rate["wrong"] for rate in rates.values()] for name, rates in result["by_domain"].items()}
    assert wrong == {"door": [0, 1], "lab": [1, 6]}
    assert result["auc"] == pytest.approx(50)  # one live picture is above every attack, and the wall is below
    steps = [(row["pooled_apcer"], row["bpcer"]) for row in result["trade_off"]]
    assert steps == [(100, 50), (0, 50)] and json.dumps(result, allow_nan=False)


def test_detectors_are_compared_on_the_same_files_with_one_pass_of_the_backbone(lax, taught, data, monkeypatch):
    alone, passes, inputs = taught.check(data), [], Runner.inputs
    monkeypatch.setattr(Runner, "inputs", lambda *given: passes.append(1) or inputs(*given))
    both = metafas.compare(data, [lax, taught])
    assert len(passes) == 8 and both["detectors"][1] == alone
    (difference,) = both["differences"]
    assert (difference["pooled_apcer"]["verdict"], difference["bpcer"]["verdict"]) == ("better", "unclear")
    assert difference["pooled_apcer"]["difference"] == -100


def test_a_paired_interval_by_hand():
    # With half added to each outcome, 8.5 and 2.5 of 102 differ.
    half = 196 * np.sqrt(11 - 36 / 102) / 102
    assert paired_difference([[1]] * 8 + [[-1]] * 2 + [[0]] * 90) == pytest.approx(
        (6, 600 / 102 - half, 600 / 102 + half), abs=0.01
    )
    assert paired_difference([[1] * 10] + [[0] * 10] * 9)[1] < 0 < paired_difference([[1]] * 10 + [[0]] * 90)[1]


def test_the_commands_print_what_they_find(lax, taught, data, tmp_path):
    def run(*words):
        return subprocess.check_output(["metafas", *words], cwd=tmp_path, text=True)

    lax.save(tmp_path / "old"), taught.save(tmp_path / "new")
    told = run("check", "--detector", "old", "data")
    assert all(words in told for words in (lax.digest, "threshold 1e-06", "AUC", "lab ", "now"))
    assert "better" in run("check", "--detector", "old", "--detector", "new", "data")
    assert "lesson  holds 0 live and 1 attack pictures" in run("info", "new")
    listed = json.loads(run("suggest", "--detector", "old", "--format", "json", "data"))
    assert sum("lab/attack" in each["path"] for each in listed) == 1 and len(listed) == 3


def test_suggestions_prefer_doubt_and_novelty_and_skip_copies():
    places = np.eye(4, dtype=np.float32)[[0, 0, 1, 2, 3]]
    assert most_worth_a_look(places, np.array([0.2, 0.1, 9, 1, 0]), places[4:], 9) == [1, 3, 2]

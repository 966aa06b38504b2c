import subprocess

import numpy as np
import pytest
from safetensors.numpy import load_file

import metafas
from metafas.detector import update as teaching
from metafas.errors import InputError

pytestmark = pytest.mark.xdist_group("detector")


def shifted(frame, count):
    return [np.roll(frame, 3 * step, axis=1) for step in range(count)]


def teach(detector, frames, kind, **options):
    return detector.adapt(
        live=shifted(frames[0]["live"], 2), attack=shifted(frames[0][kind], 2), channels="rgb", **options
    )


def verdicts(detector, frames, *kinds):
    return [detector.score(np.roll(frames[0][kind], -5, axis=0), channels="rgb").verdict for kind in kinds]


def test_a_second_lesson_keeps_the_first_through_a_file_and_the_original_is_left_alone(starter, frames, tmp_path):
    before = starter.score(frames[0]["band"], channels="rgb").score
    teach(starter, frames, "band").save(tmp_path / "first")
    second = teach(metafas.load(tmp_path / "first"), frames, "dots")
    assert verdicts(second, frames, "live", "band", "dots") == ["live", "attack", "attack"]
    assert (
        starter.score(frames[0]["band"], channels="rgb").score
        == before
        > second.score(frames[0]["band"], channels="rgb").score
    )
    assert len(second.provenance) == 3 and max(value.ndim for value in load_file(tmp_path / "first").values()) == 2
    assert teach(second, frames, "dots").provenance[-1]["left_out"]["attack"].total == 0  # it has been seen
    with pytest.raises(InputError, match="an earlier lesson had it as attack"):
        second.adapt(live=frames[0]["band"], attack=frames[0]["phone"], channels="rgb")


def test_live_examples_are_optional(starter, frames):
    taught = starter.adapt(attack=frames[0]["band"], channels="rgb")
    assert (
        taught.score(frames[0]["band"], channels="rgb").score < starter.score(frames[0]["band"], channels="rgb").score
    )
    assert taught.provenance[-1]["left_out"]["live"].total == 0


def test_an_update_that_would_harm_the_guard_set_is_held_back(starter, frames, monkeypatch):
    swapped = {
        "live": [frames[n]["phone"] for n in frames],
        "attack": [frames[n]["live"] for n in frames],
        "channels": "rgb",
    }

    def harm(lesson):
        return sum(lesson["guard"][label].wrong - lesson["guard_before"][label].wrong for label in ("live", "attack"))

    anchored = starter.adapt(**swapped).provenance[-1]
    monkeypatch.setattr(teaching, "ANCHORING", 0)
    held = starter.adapt(**swapped).provenance[-1]
    monkeypatch.setattr(teaching, "SLACK", 1)
    free = starter.adapt(**swapped).provenance[-1]
    assert held["share_of_update"] < free["share_of_update"] == 1 and max(harm(held), harm(anchored)) < harm(free)


def test_the_command_counts_near_copies_and_a_video_once_and_replaces_nothing(frames, save, write_video, tmp_path):
    for number, frame in enumerate([*shifted(frames[0]["live"], 3), frames[1]["live"]]):
        save(f"live/{number}.png", frame)
    write_video(tmp_path / "clip.mp4", [frames[0]["phone"], frames[1]["phone"]])
    command = ["metafas", "adapt", "--live", "live", "--attack", "clip.mp4", "--out", "door"]
    told = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert "4 live and 2 attack" in told and "Operating point" in told
    assert [count[1] for count in metafas.load(tmp_path / "door").provenance[-1]["left_out"].values()] == [2, 1]
    assert "of 1 (the true rate could be up to" in told
    with pytest.raises(InputError, match="door exists"):
        metafas.adapt(attack=tmp_path / "clip.mp4", out=tmp_path / "door")


def test_bad_examples_are_named(starter, frames, save):
    live, wall = save("me.png", frames[0]["live"]), save("wall.png", np.full((99, 99, 3), 90, np.uint8))
    with pytest.raises(InputError, match=r"wall\.png \(no face\)"):
        starter.adapt(live=live, attack=wall)
    with pytest.raises(InputError, match=r"me\.png is given as live and .*copy\.bmp as attack"):
        starter.adapt(live=live, attack=save("copy.bmp", frames[0]["live"]))


def test_a_target_moves_the_threshold_unless_the_data_cannot_support_it(starter, frames):
    strict, lenient = teach(starter, frames, "phone", max_apcer=7), teach(starter, frames, "phone", max_bpcer=4)
    assert strict.threshold > lenient.threshold and "APCER below 7%" in strict.operating_point
    count = strict.provenance[-1]["guard"]["attack"]
    assert count.wrong / count.total < 0.08
    with pytest.raises(InputError, match=r"cannot show that APCER is below 0\.1%"):
        teach(starter, frames, "phone", max_apcer=0.1)
    with pytest.raises(InputError, match="would leave the detector useless"):
        teach(starter, frames, "phone", max_apcer=1)

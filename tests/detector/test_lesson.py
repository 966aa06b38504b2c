import subprocess

import numpy as np
import pytest
from safetensors.numpy import load_file

import metafas
from metafas.cli import text
from metafas.detector import local
from metafas.detector.guard import read_guard
from metafas.detector.operating_point import Evidence, Target, threshold_for
from metafas.detector.remembered import joined
from metafas.detector.update import scores_on
from metafas.errors import InputError

pytestmark = pytest.mark.xdist_group("detector")


def shifted(frame, count):
    return [np.roll(frame, 3 * step, axis=1) for step in range(count)]


def teach(detector, frames, kind, **options):
    """The marks that stand for new attacks are small, so those pictures look like near copies of the live ones."""
    examples = {"live": shifted(frames[0]["live"], 2), "attack": shifted(frames[0][kind], 2)}
    return detector.adapt(**examples, channels="rgb", force=kind != "phone", **options)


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


@pytest.mark.parametrize(("label", "kind"), [("attack", "band"), ("live", "phone")])
def test_one_class_is_enough_and_other_people_keep_their_verdicts(starter, frames, label, kind):
    taught = starter.adapt(**{label: frames[0][kind]}, channels="rgb", force=True)
    assert verdicts(starter, frames, kind) != verdicts(taught, frames, kind) == [label]
    assert [taught.score(frames[1][other], channels="rgb").verdict for other in ("live", "phone")] == ["live", "attack"]
    lesson = taught.provenance[-1]
    assert (lesson["wrong_before"], lesson["still_wrong"], taught.threshold) == (1, 0, starter.threshold)
    assert all(lesson["guard"][each].wrong <= lesson["guard_before"][each].wrong + 3 for each in ("live", "attack"))
    assert "is better on the examples themselves (0 of 1 wrong, down from 1)" in text.lesson(taught.provenance, "")


def test_a_lesson_is_the_same_on_one_core_and_on_two(starter, frames, monkeypatch):
    digests = set()
    for cores in (1, 2):
        monkeypatch.setattr("metafas.settings.machine.Machine.cores", cores)
        digests.add(teach(starter, frames, "phone").digest)
    assert len(digests) == 1 and starter.digest not in digests


def test_swapped_labels_are_refused_by_name_unless_forced(starter, frames, save, monkeypatch):
    monkeypatch.setattr(local, "SURE", 0.6)  # it is less sure of studio portraits than of a camera's pictures
    swapped = {"live": save("phone.png", frames[0]["phone"]), "attack": save("me.png", frames[1]["live"])}
    with pytest.raises(InputError, match=r"(?s)phone\.png is given as live.*me\.png is given as attack.*--force"):
        starter.adapt(**swapped)
    with pytest.raises(InputError, match=r"phone\.png is given as live, but looks clearly like an attack"):
        starter.adapt(live=swapped["live"])
    forced = starter.adapt(**swapped, force=True)
    assert [result.verdict for result in forced.score_all(list(swapped.values()))] == ["live", "attack"]


def test_a_near_copy_with_the_other_label_names_the_lesson_and_force_relabels_a_picture(starter, frames):
    mistaken = starter.adapt(live=frames[0]["phone"], channels="rgb", force=True)
    with pytest.raises(InputError, match="lesson 1 had nearly the same picture as live"):
        mistaken.adapt(attack=np.roll(frames[0]["phone"], 2, axis=1), channels="rgb")
    mended = mistaken.adapt(attack=frames[0]["phone"], channels="rgb", force=True)
    assert verdicts(mended, frames, "phone") == ["attack"] and list(mended._state.taught.values()) == ["attack"]


def test_the_examples_have_a_limit(detector, frames, monkeypatch):
    monkeypatch.setattr(local, "MAX_EXAMPLES", 2)
    with pytest.raises(InputError, match="would hold 3 examples, and the limit is 2"):
        detector.adapt(live=frames[1]["live"], channels="rgb")


def test_the_command_counts_near_copies_and_a_video_once_and_replaces_nothing(frames, save, write_video, tmp_path):
    for number, frame in enumerate([*shifted(frames[0]["live"], 3), frames[1]["live"]]):
        save(f"live/{number}.png", frame)
    write_video(tmp_path / "clip.mp4", [frames[0]["phone"], frames[1]["phone"]])
    command = ["metafas", "adapt", "--from", "fast", "--live", "live", "--attack", "clip.mp4", "--out", "door"]
    told = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert "4 live and 2 attack" in told and "Operating point" in told
    assert [count[1] for count in metafas.load(tmp_path / "door").provenance[-1]["left_out"].values()] == [2, 1]
    assert told.splitlines()[-1].startswith("The detector is ") and "could be up to" not in told
    with pytest.raises(InputError, match="door exists"):
        metafas.adapt(attack=tmp_path / "clip.mp4", out=tmp_path / "door")


def test_bad_examples_are_named(starter, frames, save):
    live, wall = save("me.png", frames[0]["live"]), save("wall.png", np.full((99, 99, 3), 90, np.uint8))
    with pytest.raises(InputError, match=r"wall\.png \(no face\)"):
        starter.adapt(live=live, attack=wall)
    with pytest.raises(InputError, match=r"me\.png is given as live and .*copy\.bmp as attack"):
        starter.adapt(live=live, attack=save("copy.bmp", frames[0]["live"]))


def test_a_target_moves_the_threshold_unless_the_data_cannot_support_it(starter, frames):
    strict, lenient = teach(starter, frames, "phone", max_apcer=2), teach(starter, frames, "phone", max_bpcer=2)
    assert strict.threshold > lenient.threshold and "APCER below 2%" in strict.operating_point
    count = strict.provenance[-1]["guard"]["attack"]
    assert count.wrong / count.total < 0.02
    with pytest.raises(InputError, match=r"cannot show that APCER is below 0\.1%"):
        teach(starter, frames, "phone", max_apcer=0.1)
    with pytest.raises(InputError, match="would leave the detector useless"):
        threshold_for(*[Evidence(np.linspace(0, 1, 99), range(99))] * 2, Target("APCER", 9, guarded=False), "")


def test_a_guard_set_is_scored_as_score_would(starter, frames, save, tmp_path):
    close_up = save("guard/live/1.png", frames[0]["live"][:, 60:-60])
    guard = read_guard(tmp_path / "guard", starter.scorer)
    assert guard.discounts[0] < 1
    scores = scores_on(starter.scorer.model.runner, starter._state.model.weights, joined(guard, guard).take([1]))
    assert scores[0] == pytest.approx(starter.scorer.judge(close_up).score)

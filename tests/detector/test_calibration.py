import subprocess

import numpy as np
import pytest

import metafas
from metafas.detector.operating_point import Evidence, Target, threshold_for
from metafas.errors import InputError
from metafas.measures.intervals import Count, fewest_to_show, most_wrong

pytestmark = pytest.mark.xdist_group("detector")
APCER, BPCER = Target("APCER", 10, False), Target("BPCER", 10, False)


def loose(scores, types=()):
    return Evidence(scores, range(len(scores)), types)


def test_the_bound_holds_for_single_frames_of_videos():
    generator, missed = np.random.default_rng(0), 0
    for _ in range(200):
        frames = (generator.normal(size=(59, 1)) + generator.normal(size=(59, 10))).ravel() / np.sqrt(2)
        attacks, lives = Evidence(frames, np.arange(590) // 10), loose(np.linspace(0, 20, 999))
        missed += threshold_for(lives, attacks, Target("APCER", 5, False), "")[0] < 1.645
    assert missed <= 10


def test_the_counts_that_show_a_rate_agree_with_the_bound():
    assert [fewest_to_show(percent) for percent in (1, 5, 10)] == [299, 59, 29]
    assert Count(0, 299).upper() < 1 < Count(0, 298).upper()
    assert Count(allowed := most_wrong(5000, 1), 5000).upper() <= 1 < Count(allowed + 1, 5000).upper()


def test_the_threshold_lies_in_the_middle_of_all_that_cost_the_same():
    lives, attacks = loose(np.linspace(0.8, 1, 29)), loose(np.linspace(0, 0.2, 29))
    for target in (APCER, BPCER):
        assert threshold_for(lives, attacks, target, "")[0] == pytest.approx(0.5)


def test_the_target_holds_for_a_rare_type_too():
    common, rare = np.zeros(200), np.array([0.1, 0.7])
    lives = loose(np.array([0.6, 0.9, 0.9]))
    assert threshold_for(lives, loose(np.append(common, rare)), APCER, "")[0] == pytest.approx(0.3)
    assert threshold_for(lives, loose(np.append(common, rare), ["screen"] * 200 + ["mask"] * 2), APCER, "")[
        0
    ] == pytest.approx(0.8)


def test_live_faces_that_no_threshold_lets_in_are_named():
    with pytest.raises(InputError, match="5 of 40 live examples have no face or need a retake"):
        threshold_for(loose(np.array([-np.inf] * 5 + [0.9] * 35)), loose(np.zeros(3)), BPCER, "")


def test_the_command_meets_the_target_and_later_lessons_keep_it(starter, lax, frames, save, tmp_path):
    for step in range(5):
        save(f"data/attack/{step}.png", np.roll(frames[1]["phone"], step, axis=1))
        save(f"data/live/{step}.png", np.roll(frames[1]["live"], step, axis=1))
    lax.save(tmp_path / "door")
    assert lax.check(tmp_path / "data")["apcer"]["rate"] == 100
    command = ["metafas", "calibrate", "door", "data", "--max-apcer", "50", "--out", "strict"]
    assert "APCER below 50% on 10 files of yours" in subprocess.check_output(command, cwd=tmp_path, text=True)
    strict = metafas.load(tmp_path / "strict")
    assert strict.check(tmp_path / "data")["acer"] == 0 and strict.digest != lax.digest
    taught = strict.adapt(attack=frames[0]["phone"], channels="rgb")
    assert taught.threshold == taught.withdraw(lessons=2).threshold == strict.threshold
    with pytest.raises(InputError, match="Leave the target out"):
        taught.withdraw(lessons=2, max_apcer=50)
    assert "calibrate it again" in taught.operating_point
    assert [change["kind"] for change in taught.info()["history"]] == ["calibration", "lesson"]
    assert taught.withdraw(lessons=2, default_threshold=True).digest == starter.digest


def test_too_few_files_are_refused_unread_with_the_number_that_would_do(starter, touch):
    with pytest.raises(InputError, match=r"2 independent attack examples .* at least 299"):
        starter.calibrate(touch("live/1.jpg", "attack/1.jpg", "attack/2.jpg"), max_apcer=1)


@pytest.mark.parametrize("kind", ["copies", "frames", "walls"])
def test_copies_frames_of_one_video_and_pictures_without_a_face_are_no_evidence(starter, frames, save, tmp_path, kind):
    save("live/me/1.png", frames[1]["live"]), save("attack/screen/me/0.png", frames[0]["phone"])
    for step in range(1, 6):
        shifted = np.roll(frames[0]["phone"], step * (kind != "copies"), axis=1)
        save(
            f"attack/screen/me/clip{step if kind != 'frames' else ''}/{step}.png",
            shifted[:9] if kind == "walls" else shifted,
        )
    with pytest.raises(InputError, match=r"[12] independent attack examples"):
        starter.calibrate(tmp_path, max_apcer=50)

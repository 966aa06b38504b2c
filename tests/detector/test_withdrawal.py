"""What is withdrawn leaves no trace."""

import subprocess

import pytest
import torch
from safetensors.torch import load_file

import metafas
from metafas.detector.seen import pixel_digest
from metafas.errors import InputError

pytestmark = pytest.mark.xdist_group("detector")


def assert_same_tensors(one, other, folder):
    one.save(folder / "one"), other.save(folder / "other")
    torch.testing.assert_close(load_file(folder / "one"), load_file(folder / "other"), rtol=0, atol=0)


def test_a_withdrawn_lesson_leaves_the_detector_that_never_had_it(starter, frames, tmp_path):
    first, second = ({"live": frames[n]["live"], "attack": frames[n]["dots"], "force": True} for n in frames)
    starter.adapt(**first, channels="rgb").adapt(**second, channels="rgb").save(tmp_path / "both")
    withdrawn = metafas.withdraw(tmp_path / "both", lessons=1)
    assert_same_tensors(withdrawn, starter.adapt(**second, channels="rgb"), tmp_path)
    digest = pixel_digest(frames[0]["live"]).encode()
    assert digest in (tmp_path / "both").read_bytes() and digest not in (tmp_path / "one").read_bytes()
    nothing = withdrawn.withdraw(lessons=[2])
    assert nothing.score(frames[1]["dots"], channels="rgb") == starter.score(frames[1]["dots"], channels="rgb")
    with pytest.raises(InputError, match="no lesson 1; its lessons are 2"):
        withdrawn.withdraw(lessons=1)


def test_the_command_withdraws_an_example_in_place(starter, frames, save, write_video, tmp_path):
    me, clip = save("me.png", frames[0]["live"]), write_video(tmp_path / "a.mp4", [frames[n]["phone"] for n in frames])
    starter.adapt(live=me, attack=clip).save(door := tmp_path / "door")
    told = subprocess.check_output(["metafas", "withdraw", door, "--example", clip, "--out", door, "--overwrite"])
    assert b"withdrawn: 2. Pictures left: 1, in lesson 1" in told
    assert_same_tensors(metafas.load(door), starter.adapt(live=me), tmp_path)


def test_what_was_never_taught_cannot_be_withdrawn(detector, frames, save):
    with pytest.raises(InputError, match=r"was not taught .*other\.png"):
        detector.withdraw(examples=save("other.png", frames[1]["live"]))
    with pytest.raises(InputError, match="say what to withdraw"):
        detector.withdraw()


def test_a_withdrawal_replaces_only_the_detector_that_it_came_from(starter, detector, frames, tmp_path):
    starter.adapt(live=frames[1]["live"], channels="rgb").save(other := tmp_path / "other")
    with pytest.raises(InputError, match="has learned 1 pictures"):
        detector.withdraw(lessons=1).save(other, overwrite=True)


def test_a_target_is_met_anew_without_what_is_withdrawn(starter, frames):
    good, bad = {"attack": frames[1]["phone"]}, {"live": frames[0]["phone"], "force": True}
    taught = starter.adapt(**good, channels="rgb").adapt(**bad, channels="rgb", max_apcer=5)
    other = starter.adapt(**good, channels="rgb").adapt(live=frames[1]["live"], channels="rgb", max_apcer=5)
    assert taught.withdraw(lessons=2).threshold == other.withdraw(lessons=2).threshold != taught.threshold
    assert taught.withdraw(lessons=2, default_threshold=True).threshold == starter.threshold


def test_an_earlier_copy_brings_back_neither_withdrawn_pictures_nor_old_labels(starter, detector, frames, tmp_path):
    detector.withdraw(examples=frames[0]["live"], channels="rgb").save(door := tmp_path / "door")
    with pytest.raises(InputError, match="may bring them back"):
        detector.save(door, overwrite=True)
    with pytest.raises(InputError, match="has learned 1 pictures"):
        starter.adapt(live=frames[0]["phone"], channels="rgb", force=True).save(door, overwrite=True)
    metafas.load(door).adapt(live=frames[0]["phone"], channels="rgb", force=True).save(door, overwrite=True)

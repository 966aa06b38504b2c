import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import metafas
from metafas.errors import InputError
from metafas.measures.intervals import Count

pytestmark = pytest.mark.xdist_group("detector")
EXAMPLE = Path(__file__).parents[2] / "examples/onnx_verdict.py"


def test_the_same_pixels_get_the_same_score_however_they_come(starter, frames, save, tmp_path):
    live, exif = frames[0]["live"], Image.Exif()
    exif[274] = 6
    alone = starter.score(save("a.png", live)).score
    save("b.png", np.rot90(live), exif=exif), save("c.png", frames[1]["phone"])
    assert [result.score for result in starter.score_all(tmp_path)][:2] == [alone, alone]
    assert starter.score(live, channels="rgb").score == starter.score(live[..., ::-1], channels="bgr").score == alone
    with pytest.raises(InputError, match="needs channels"):
        starter.score(live)


@pytest.mark.parametrize("large", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_spare_core_changes_no_result(starter, frames, monkeypatch, large):
    starter = metafas.load() if large else starter
    live, phone = frames[0]["live"], frames[0]["phone"]
    pictures = [live, np.rot90(phone), np.hstack([live[:, 30:], phone[:, :-30]]), np.zeros_like(live)]
    results = []
    for cores in (1, 2):
        monkeypatch.setattr("metafas.settings.machine.Machine.cores", cores)
        results.append([starter.score(picture, channels="rgb") for picture in pictures])
    assert results[0] == results[1]
    assert [result.faces or 0 for result in results[0]] == [1, 1, 2, 0]


def test_a_live_person_who_holds_up_a_photo_is_not_live_unless_a_box_names_the_person(detector, frames):
    both = np.hstack([frames[0]["live"][:, 30:], frames[0]["phone"][:, :-30]])
    result = detector.score(both, channels="rgb")
    assert (result.verdict, result.faces) == ("attack", 2) and result.box.x > 228 and not result
    person = detector.score(both, channels="rgb", box=(70, 100, 90, 90))
    assert person and person.box == pytest.approx((74, 104, 80, 80), abs=10)
    assert detector.score(both, channels="rgb", box=(0, 0, 40, 40)).verdict == "no_face"


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_turning_the_photo_does_not_hide_it(detector, frames, turns):
    both = np.hstack([frames[0]["live"][:, 30:-30], np.rot90(frames[0]["phone"], turns)[:, 30:-30]])
    assert detector.score(both, channels="rgb")[1:5:3] == ("attack", 2)


def test_an_animation_is_a_video(detector, frames, save):
    later = [Image.fromarray(np.roll(frames[0]["phone"], step, axis=0)) for step in range(3)]
    assert detector.score(save("a.png", frames[0]["live"], save_all=True, append_images=later)).verdict == "attack"


def test_the_commands(detector, frames, save, tmp_path):
    def run(*words):
        return subprocess.check_output(["metafas", *map(str, words)], cwd=tmp_path, text=True)

    detector.save(tmp_path / "door")
    save("data/live/=1.png", frames[0]["live"][20:]), save("data/attack/screen/1.png", frames[1]["phone"])
    save("data/live/wall.png", np.zeros((50, 50, 3), np.uint8))
    (tmp_path / "data/live/x.jpg").write_text("half a download")
    rows = list(
        csv.reader(
            io.StringIO(
                run("score", "--detector", "door", "--format", "csv", "--pictures", "seen", "--exit-zero", "data")
            )
        )
    )
    assert rows[0][:3] == ["path", "verdict", "score"]
    assert [(row[1], bool(row[2])) for row in rows[1:]] == [
        ("attack", 1),
        ("live", 1),
        ("no_face", 0),
        ("unreadable", 0),
    ]
    assert len(list((tmp_path / "seen").iterdir())) == 3
    checked = json.loads(run("check", "--detector", "door", "--format", "json", "data"))
    assert (checked["bpcer"]["wrong"], checked["bpcer"]["total"], checked["apcer"]["wrong"]) == (2, 3, 0)
    assert checked["apcer"]["interval"] == pytest.approx([0, 97.5])


@pytest.mark.parametrize("large", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_the_onnx_example_agrees_and_imports_neither_torch_nor_metafas(detector, frames, save, tmp_path, large):
    detector = metafas.load().adapt(live=frames[0]["live"], channels="rgb") if large else detector
    files = [save(f"{person}-{kind}.png", frames[person][kind]) for person in frames for kind in ("live", "phone")]
    both = cv2.copyMakeBorder(frames[0]["live"], 96, 96, 60, 292, cv2.BORDER_REPLICATE)
    both[150:330, 450:630] = cv2.resize(frames[0]["phone"], (180, 180), interpolation=cv2.INTER_AREA)
    files.append(save("small photo.png", both))
    detector.export(tmp_path / "door.onnx")
    script = f"import runpy, sys; sys.modules.update(torch=None, metafas=None); runpy.run_path({str(EXAMPLE)!r})"
    lines = subprocess.check_output(
        [sys.executable, "-c", script, tmp_path / "door.onnx", *files], text=True
    ).splitlines()
    assert [(line.split("\t")[1], float(line.split("\t")[2])) for line in lines] == [
        (result.verdict, pytest.approx(result.score, abs=0.05)) for result in detector.score_all(files)
    ]
    with pytest.raises(InputError, match="exists"):
        detector.export(tmp_path / "door.onnx")


def test_a_damaged_foreign_or_newer_detector_is_refused(starter, tmp_path):
    starter.save(file := tmp_path / "door")
    whole = file.read_bytes()
    for data, message in (
        (whole[:-9], "damaged"),
        (b"\x80\x04pickle", "damaged"),
        (whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:], "damaged"),
        (whole.replace(b'"threshold\\": 0.5', b'"threshold\\": 0.1'), "damaged"),
        (whole.replace(b'version\\": 2', b'version\\": 3'), "upgrade"),
    ):
        file.write_bytes(data)
        with pytest.raises(InputError, match=message):
            metafas.load(file)


def test_bounds_by_hand():
    assert Count(0, 5).upper() == pytest.approx(100 * (1 - 0.05**0.2))
    assert Count(1, 2).interval() == pytest.approx((100 * (1 - 0.975**0.5), 100 * 0.975**0.5))

import json
import pickle
import subprocess
import sys

import numpy as np
import onnx
import pytest

import metafas
from metafas.errors import InputError

pytestmark = pytest.mark.xdist_group("detector")


@pytest.fixture(scope="module")
def export(detector, tmp_path_factory):
    detector.export(file := tmp_path_factory.mktemp("export") / "door.onnx")
    return file


def test_an_export_gives_its_detectors_results(detector, export, frames):
    exported = pickle.loads(pickle.dumps(metafas.load(export)))
    assert exported.info() == detector.info()
    pictures = [
        *frames[1].values(),
        frames[0]["live"][:, 60:-60],
        np.rot90(frames[0]["phone"]),
        frames[0]["live"] // 20,
    ]
    for ours, theirs in zip(*(each.score_all(pictures, channels="rgb") for each in (detector, exported)), strict=True):
        assert theirs.score == pytest.approx(ours.score, abs=0.01)
        assert theirs._replace(score=0, face_results=()) == ours._replace(score=0, face_results=())
    with pytest.raises(InputError, match="is an export, which can only score"):
        exported.adapt(live=pictures[0], channels="rgb")


def test_the_commands_need_no_torch_for_it(export, frames, save, tmp_path):
    def run(*words):
        script = "import sys; sys.modules['torch'] = None; import metafas.serving.server, metafas.__main__"
        return subprocess.run([sys.executable, "-c", script, *words], cwd=tmp_path, capture_output=True, text=True)

    taught = save("data/live/taught.jpg", frames[0]["live"])
    save("data/live/1.png", frames[1]["live"]), save("data/attack/1.png", frames[1]["phone"])
    assert run("score", "--detector", export, taught).returncode == 0
    checked = json.loads(run("check", "--detector", export, "--format", "json", "data").stdout)
    assert (checked["acer"], checked["learned_from"]) == (0, ["data/live/taught.jpg"])
    assert "needs torch" in run("score", taught).stderr


def test_an_export_of_version_1_opens(portraits, tmp_path):
    detector = metafas.load("tests/formats/1/result/model")
    detector.export(file := tmp_path / "old.onnx")
    model = onnx.load(file)
    facts = {each.key: each.value for each in model.metadata_props}
    added = ("checksum", "digest", "network", "thumbnails")
    onnx.helper.set_model_props(model, {key: value for key, value in facts.items() if not key.startswith(added)})
    onnx.save(model, file)
    old, new = (each.score(portraits[0], channels="rgb") for each in (metafas.load(file), detector))
    assert facts["version"] == "1" and old.score == pytest.approx(new.score, abs=1e-4) and len(old.detector) == 12


def test_a_cut_foreign_or_newer_export_is_refused(export, tmp_path):
    whole, file = export.read_bytes(), tmp_path / "door.onnx"
    for content, message in (
        (whole[:-999], "damaged"),
        (whole[:-22], "damaged"),
        (whole[: 10**7] + bytes(99) + whole[10**7 + 99 :], "damaged"),
        (whole.replace(b"\x09threshold", b"\x09something"), "not an export that metafas wrote"),
        (whole.replace(b"\x07version\x12\x012", b"\x07version\x12\x019"), "upgrade"),
    ):
        file.write_bytes(content)
        with pytest.raises(InputError, match=message):
            metafas.load(file)

"""The whole pipeline through DVC, at a tiny size, in temporary projects."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from ruamel.yaml import YAML
from safetensors.numpy import load_file

import metafas
from metafas.errors import InputError
from tests.projects import TINY, configure, dvc, stages_run, write_face, write_faces

EVALUATION = {
    f"evaluate_{kind}" for kind in ("depth", "classifier", "depth_baseline", "classifier_baseline", "colour")
} | {"episodes"}
TRAINING = {f"{stage}_{family}" for stage in ("pretrain", "meta_train") for family in ("depth", "classifier")}
CS_ONLY = {"depth": [], "classifier": ["cs"]}
on_the_demo = pytest.mark.xdist_group("demo")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = metafas.init(tmp_path_factory.mktemp("demo"))
    configure(project, **TINY)
    return project, dvc(project, "repro")


@pytest.fixture
def project(finished, tmp_path):
    """A copy of the finished demo, in another place."""
    return shutil.copytree(finished[0], tmp_path / "project")


@on_the_demo
def test_the_demo_runs_to_a_report_and_says_everywhere_that_it_is_synthetic(finished):
    project, log = finished
    assert stages_run(log) == {"demo", "index", "split", "crop", "depth", "check", "report"} | TRAINING | EVALUATION
    assert "SYNTHETIC" in log and " left" in log
    page = (project / "outputs/report/index.html").read_text()
    assert "Synthetic data." in page and "image/png" in page and not re.search(r'(src|href)="(?!data:)', page)
    rows = json.loads(dvc(project, "metrics", "show", "--json"))[""]["data"]
    assert len(rows) == 7 and all("synthetic" in name for name in rows)
    dvc(project, "plots", "show")
    plots = (project / "dvc_plots/index.html").read_text()
    assert "synthetic-fold1-1shot-dr-adapted" in plots and "synthetic-meta_train-cs-1shot-fold1" in plots
    assert "meta_train_depth" in dvc(project, "dag", "--dot")
    recomputed = metafas.metrics(project / "outputs/evaluate/meta/dr-1shot-fold1-seed0/adapted/scores.csv")
    shown = rows["outputs/report/metrics/synthetic-fold1-1shot-dr-adapted.json"]["data"]
    assert recomputed["data"] == "synthetic"
    assert recomputed["episodes"] == pytest.approx(
        {"count": 3, "acer": shown["acer"], "interval": shown["interval"]}, abs=0.01
    )
    assert f"{recomputed['episodes']['acer']:.2f} ± " in page


@on_the_demo
def test_a_second_run_runs_only_the_index(project):
    assert stages_run(dvc(project, "repro")) == {"index"}


@on_the_demo
def test_more_test_episodes_rerun_only_evaluation_and_going_back_reruns_nothing(project):
    table = project / "outputs/evaluate/meta/cs-1shot-fold1-seed0/adapted/scores.csv"
    three = table.read_text()
    configure(project, evaluate={"tasks": 4})
    assert stages_run(dvc(project, "repro")) == {"index", "report"} | EVALUATION
    assert table.read_text().startswith(three) and table.read_text() != three
    configure(project, evaluate={"tasks": 3})
    assert stages_run(dvc(project, "repro")) == {"index"}
    assert table.read_text() == three


@on_the_demo
def test_editing_the_inner_loop_reruns_meta_training_but_not_cropping(project):
    weights, code = (
        project / "outputs/meta_train/dr-1shot-fold1-seed0/weights.safetensors",
        project / "metafas/learn/inner_loop.py",
    )
    before = weights.read_bytes()
    code.write_text(code.read_text().replace("values()), rate)", "values()), 2 * rate)"))
    assert stages_run(dvc(project, "repro", "meta_train_depth")) == {"index", "meta_train_depth"}
    assert weights.read_bytes() != before


@on_the_demo
def test_a_misspelt_setting_stops_the_run_at_once(project):
    configure(project, evaluate={"taks": 4})
    log = dvc(project, "repro", fails=True)
    assert "evaluate.taks is not a setting" in log and stages_run(log) == {"index"}


@pytest.mark.slow
@on_the_demo
def test_the_guide_to_other_peoples_methods(project):
    guide = (Path(__file__).parents[1] / "docs/extending.md").read_text()
    for code, name in re.findall(r"```python\n(# (\S+)\n.*?)```", guide, re.DOTALL):
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text(code)
    for settings in re.findall(r"```yaml\n(.*?)```", guide, re.DOTALL):
        configure(project, **YAML(typ="safe").load(settings))
    subprocess.run(["python", "nearest.py"], cwd=project, check=True)
    custom = {"pretrain_custom", "meta_train_custom", "evaluate_custom", "evaluate_custom_baseline"}
    assert stages_run(dvc(project, "repro")) == {"index", "check", "evaluate_external", "report"} | custom
    page = (project / "outputs/report/index.html").read_text()
    assert "<td>Meta-FAS with tiny</td><td>nearest (external)</td>" in page and "tiny, fine-tuned" in page
    with (project / "custom/tiny.py").open("a") as code:
        code.write("# edited\n")
    stale = json.loads(dvc(project, "status", "--json"))
    assert {name.partition("@")[0] for name in stale} == {"index"} | custom
    subprocess.run(["git", "add", "custom"], cwd=project, check=True)
    (project / "custom/new.py").write_text("")
    with (project / "custom/tiny.py").open("a") as code:
        code.write("from custom import new\n")
    configure(project, compare={"meta": {"depth": [], "classifier": []}, "baselines": {"depth": [], "classifier": []}})
    configure(project, demo={"frames": 4})  # enough for seven shots
    table = subprocess.check_output(["python", "-m", "metafas", "ablate", "figure-5a"], cwd=project, text=True)
    assert "Meta-FAS with tiny" in table


@on_the_demo
@pytest.mark.parametrize("method", ["dr", "cs"])
def test_a_meta_learner_of_the_pipeline_becomes_a_detector(finished, method, tmp_path):
    outputs = finished[0] / "outputs"
    live, attack = (outputs / f"demo/Test_files/6_1_36_{access}.avi" for access in (1, 3))
    start = metafas.load(outputs / f"meta_train/{method}-1shot-fold1-seed0")
    start.adapt(live=live, attack=attack).save(tmp_path / "door")
    detector = metafas.load(tmp_path / "door")
    (result,) = detector.score_all(live, pictures=tmp_path / "seen")
    moved = detector.provenance[-1]["share_of_update"] > 0  # so little training may leave nothing safe to do
    assert (result.score != start.score(live).score) == moved and len(list((tmp_path / "seen").iterdir())) == 1
    assert not load_file(tmp_path / "door").keys() & {"guard", "lessons"}  # which would be pictures
    with pytest.raises(InputError, match="Give --guard"):
        detector.adapt(live=live, attack=attack)
    for folder, video in (("live", "5_1_21_1"), ("attack/print", "5_1_21_2")):
        (tmp_path / "guard" / folder).mkdir(parents=True)
        shutil.copy(outputs / f"demo/Dev_files/{video}.avi", tmp_path / "guard" / folder)
    assert detector.adapt(live=live, attack=attack, guard=tmp_path / "guard").provenance[-1]["guard"]["live"].total == 1
    detector.export(tmp_path / "door.onnx")
    scores = onnxruntime.InferenceSession(tmp_path / "door.onnx").run(
        None, {"crops": np.zeros((3, 16, 16, 3), np.uint8)}
    )
    assert scores[0].shape == (3,)


def test_a_users_folder(tmp_path, portraits):
    root = write_faces(tmp_path / "my <b>faces", portraits[0], (("(lab)", 20), ("<i>door", 8)))
    write_face(root / "studio/live/0.jpg", portraits[0], "studio")
    (root / "<i>door/live/99.jpg").write_text("half a download")
    project = metafas.init(tmp_path / "project", {"folder": root})

    log = dvc(project, "repro", fails=True)
    assert "too few pictures for an episode" in log and not stages_run(log) & TRAINING

    configure(project, **TINY | {"compare": {"shots": [1], "meta": CS_ONLY, "baselines": dict(CS_ONLY)}})
    assert "SYNTHETIC" not in dvc(project, "repro")
    page = (project / "outputs/report/index.html").read_text()
    assert "testing: the domain &lt;i&gt;door" in page and "<i>" not in page
    assert "smoke test" in page and "People: not stated" in page
    assert "may be too good" in page and "Pairs of files that look alike" in page  # one portrait, with noise
    assert "BPCER on strangers" in page and "99.jpg" in page and "image/png" not in page
    raw = {file.read_bytes() for file in root.rglob("*.jpg")}
    assert not any(file.read_bytes() in raw for file in (project / ".dvc/cache").rglob("*") if file.is_file())
    assert str(root) not in (project / "dvc.lock").read_text()

    (root / "studio/live/copy.jpg").write_bytes((root / "studio/live/0.jpg").read_bytes())
    assert stages_run(dvc(project, "repro", "crop")) == {"index", "split"}  # only its notes change

    write_face(root / "(lab)/live/20.jpg", portraits[0], "new")
    assert stages_run(dvc(project, "repro", "crop")) == {"index", "split", "crop"}
    assert "(lab)/live/20.jpg" in (project / "outputs/crop/crops.csv").read_text()

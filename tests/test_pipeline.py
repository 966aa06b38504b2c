"""The whole pipeline through DVC, at a tiny size, in temporary projects."""

import json
import re
import shutil
import subprocess
from itertools import product
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from PIL import Image
from ruamel.yaml import YAML
from safetensors.numpy import load_file

import metafas
from metafas.detector import update
from metafas.detector.crop_model import STARTERS
from metafas.detector.update import wrong
from metafas.errors import InputError
from metafas.settings.loading import write_settings
from tests.projects import TINY, cells_run, configure, dvc, stages_run, with_small_networks, write_face, write_faces

EVALUATION = {"evaluate", "evaluate_baseline", "evaluate_colour", "episodes"}
TRAINING = {"pretrain", "meta_train"}
PREPARATION = {"demo", "index", "split", "crop", "depth", "check", "features", "inputs"}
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
    assert stages_run(log) == PREPARATION | {"detector", "report"} | TRAINING | EVALUATION
    assert "SYNTHETIC" in log and " left" in log
    page = (project / "outputs/report/index.html").read_text()
    assert "Synthetic data." in page and "image/png" in page and not re.search(r'(src|href)="(?!data:)', page)
    rows = json.loads(dvc(project, "metrics", "show", "--json"))[""]["data"]
    assert len(rows) == 7 and all("synthetic" in name for name in rows)
    dvc(project, "plots", "show")
    plots = (project / "dvc_plots/index.html").read_text()
    assert "synthetic-fold1-1shot-dr-adapted" in plots and "synthetic-meta_train-cs-1shot-fold1" in plots
    assert "meta_train" in dvc(project, "dag", "--dot")
    recomputed = metafas.metrics(project / "outputs/evaluate/meta/dr-1shot-fold1-seed0/adapted/scores.csv")
    shown = rows["outputs/report/metrics/synthetic-fold1-1shot-dr-adapted.json"]["data"]
    assert recomputed["data"] == "synthetic"
    assert recomputed["episodes"] == pytest.approx(
        {"count": 3, "acer": shown["acer"], "interval": shown["interval"]}, abs=0.01
    )
    assert f"{recomputed['episodes']['acer']:.2f} ± " in page
    assert (project / "outputs/live/meta_train-dr-1shot-fold1-seed0/plots/metrics/validation_error.tsv").is_file()


@on_the_demo
def test_the_report_opens_with_a_detector_and_every_trained_row_loads(finished, portraits):
    project, log = finished
    page = (project / "outputs/report/index.html").read_text()
    assert page.index("outputs/detector/best.detector") < page.index("<table>") and "Do not deploy it" in log
    assert (project / "outputs/report/table.tex").read_text().count(r"\textbf") >= 1
    rows = re.findall(r"<code>(outputs/evaluate/\S+)</code>", page)
    assert len(rows) == 6
    for folder in [*rows, "outputs/pretrain/cs-fold1-seed0", "outputs/detector/best.detector"]:
        assert metafas.load(project / folder).score(portraits[0], channels="rgb").verdict in ("live", "attack")
    exported = onnxruntime.InferenceSession(project / "outputs/detector/best.onnx").get_modelmeta()
    best = metafas.load(project / "outputs/detector/best.detector")
    assert float(exported.custom_metadata_map["threshold"]) == best.threshold


# Stages read this section whole, though some track only a part of it.
OTHER_TEST = {"tasks": 7, "validation_tasks": 7, "queries": 1, "inner_steps": 7, "fine_tune_rates": [7]}
OTHER_TEST |= {"threshold": "equal_error", "seed": 7}


@on_the_demo
@pytest.mark.parametrize(
    "cell",
    [
        "split",
        "crop",
        "depth",
        "inputs@dr",
        "features@dr",
        "pretrain@dr-1-0",
        "meta_train@dr-1-1-0",
        "evaluate@dr-1-1-0",
        "evaluate_baseline@dr-1-1-0",
        "evaluate_colour@1-1",
        "episodes@1-1",
    ],
)
def test_a_stage_needs_nothing_that_it_does_not_list(finished, cell, tmp_path):
    """It is run in a folder that has only its dependencies, and where every setting that it does not track differs."""
    project = finished[0]
    entry = YAML(typ="safe").load(project / "dvc.lock")["stages"][cell]
    for name in ["components/__init__.py", "metafas/__init__.py", *(dep["path"] for dep in entry["deps"])]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (project / name).is_dir() else shutil.copy)(project / name, tmp_path / name)
    (tmp_path / "params.yaml").write_text(f"evaluate: {json.dumps(OTHER_TEST)}")
    write_settings(tmp_path / "params.yaml", entry["params"]["params.yaml"])
    subprocess.run(entry["cmd"], shell=True, cwd=tmp_path, check=True)
    for out in entry["outs"]:
        assert contents(tmp_path / out["path"]) == contents(project / out["path"])


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@on_the_demo
def test_a_second_run_runs_only_the_index(project):
    assert stages_run(dvc(project, "repro")) == {"index"}


@on_the_demo
def test_more_test_episodes_rerun_only_evaluation_and_going_back_reruns_nothing(project):
    table = project / "outputs/evaluate/meta/cs-1shot-fold1-seed0/adapted/scores.csv"
    three = table.read_text()
    configure(project, evaluate={"tasks": 4})
    assert stages_run(dvc(project, "repro")) == {"index", "detector", "report"} | EVALUATION
    assert table.read_text().startswith(three) and table.read_text() != three
    configure(project, evaluate={"tasks": 3})
    assert stages_run(dvc(project, "repro")) == {"index"}
    assert table.read_text() == three


@on_the_demo
def test_editing_the_inner_loop_reruns_meta_training_but_not_cropping(project):
    weights, code = (
        project / "outputs/meta_train/dr-1shot-fold1-seed0/weights.safetensors",
        project / "metafas/learning/maml.py",
    )
    before = weights.read_bytes()
    code.write_text(code.read_text().replace("gradient, step_size or rule.rate", "gradient, 2 * rule.rate"))
    assert stages_run(dvc(project, "repro", "meta_train")) == {"index", "meta_train"}
    assert weights.read_bytes() != before


@on_the_demo
def test_a_change_reruns_only_the_methods_that_use_it(project):
    configure(project, pretrain={"cs": {"steps": 3}})  # which Meta-FAS-CS does not start from
    code = project / "metafas/depth/mesh.py"
    code.write_text(code.read_text().replace("CANVAS = 64", "CANVAS = 32"))
    ran = cells_run(dvc(project, "repro", "meta_train"))
    assert ran == {
        "index",
        "depth",
        "inputs@dr",
        "inputs@cs",
        "features@dr",
        "pretrain@dr-1-0",
        "pretrain@cs-1-0",
        "meta_train@dr-1-1-0",
    }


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
    custom = {"inputs@tiny", "pretrain@tiny-1-0", "meta_train@tiny-1-1-0", "evaluate@tiny-1-1-0"}
    custom |= {"evaluate_baseline@tiny-1-1-0", "features@tiny", "detector", "index"}
    untouched = {"inputs@dr", "inputs@cs"}  # they run, but write the same as before
    first = {"check", "evaluate_external@nearest-1-1", "report"}
    assert cells_run(dvc(project, "repro")) == custom | untouched | first
    page = (project / "outputs/report/index.html").read_text()
    assert "<td>Meta-FAS with tiny</td><td>nearest (external)</td>" in page and "tiny, fine-tuned" in page
    with (project / "custom/tiny.py").open("a") as code:
        code.write("# edited\n")
    assert "run `dvc repro inputs` first" in dvc(project, "repro", "-s", "-f", "pretrain@tiny-1-0", fails=True)
    assert cells_run(dvc(project, "repro")) == custom | untouched  # the same scores, so the same report

    subprocess.run(["git", "add", "custom"], cwd=project, check=True)
    (project / "custom/new.py").write_text("")
    with (project / "custom/tiny.py").open("a") as code:
        code.write("from custom import new\n")
    configure(project, compare={"meta": ["tiny"], "baselines": ["tiny"]})
    configure(project, demo={"frames": 4})  # enough for seven shots
    table = subprocess.check_output(["python", "-m", "metafas", "ablate", "figure-5a"], cwd=project, text=True)
    assert "Meta-FAS with tiny" in table


@on_the_demo
@pytest.mark.parametrize("method", ["dr", "cs"])
def test_a_meta_learner_of_the_pipeline_becomes_a_detector(finished, method, tmp_path, monkeypatch):
    outputs = finished[0] / "outputs"
    live, attack = (outputs / f"demo/Test_files/6_1_36_{access}.avi" for access in (1, 3))
    start = metafas.load(outputs / f"meta_train/{method}-1shot-fold1-seed0")
    start.adapt(live=live, attack=attack).save(tmp_path / "door")
    detector = metafas.load(tmp_path / "door")
    list(detector.score_all(live, pictures=tmp_path / "seen"))
    assert len(list((tmp_path / "seen").iterdir())) == 1
    # So little training may leave no update that is safe, so here none is held back.
    monkeypatch.setattr(update, "SLACK", 1)
    # One step mostly moves both scores together, so the lesson is set against the same one with its labels swapped.
    taught, swapped = start.adapt(live=live, attack=attack), start.adapt(live=attack, attack=live)
    gap, swapped_gap = (each.score(live).score - each.score(attack).score for each in (taught, swapped))
    assert taught.provenance[-1]["share_of_update"] == 1 and gap > swapped_gap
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
    project = with_small_networks(tmp_path / "project", root)
    configure(project, **TINY | {"compare": {"shots": [5], "meta": ["cs"], "baselines": ["cs"]}})
    log = dvc(project, "repro")
    assert "SYNTHETIC" not in log and "give fewer than 5 shots" in log and "is not meta-learning" in log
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


def test_a_users_folder_ends_in_a_detector_that_is_set_beside_the_starter(tmp_path, portraits):
    """The defaults for one's own data, but on the small backbone, and beside a network with a crop of its own."""
    root = write_faces(tmp_path / "faces", portraits[0], (("lab", 16), ("door", 8)))
    for number in range(12):
        write_face(root / f"studio/live/{number}.jpg", portraits[0], f"studio {number}")
    project, fast = metafas.init(tmp_path / "project", {"folder": root}), metafas.load("fast")._state.model.network
    backbone = {"name": "dinov2", "views": [{"size": 126, "layers": list(fast.views[0].layers)}]}
    started, brief = backbone | {"start": "fast"}, {"tasks": 2, "validations": 1, "validation_tasks": 2}
    configure(
        project,
        split={"cameras": 2},
        compare={"shots": [1], "baselines": ["starter", "tuned", "tuned_dr", "dr"]},
        network={"starter": started, "tuned": started, "tuned_dr": backbone},
        pretrain={method: {"steps": 2} for method in ("tuned", "tuned_dr", "dr")},
        meta_train={"tuned": brief, "tuned_dr": brief},
        evaluate=TINY["evaluate"],
    )
    log, outputs = dvc(project, "repro"), project / "outputs"
    assert len(re.findall(r"features: (\d+) of \1 files were done before", log)) == 2  # one pass serves all three
    # The two classes are one portrait with noise, so nothing can beat the starter.
    assert "It is the starter" in log
    assert (outputs / "detector/best.detector").read_bytes() == STARTERS["fast"].read_bytes()
    assert "The fast starter, without examples" in (outputs / "report/index.html").read_text()
    assert np.load(outputs / "inputs/dr/crop/pixels-00000.npy").shape[1] == 32
    assert "studio/camera 1/attack/simulated" in (outputs / "split/simulated.csv").read_text()
    assert "simulated" not in (outputs / "split/split.csv").read_text()
    for method in ("tuned", "tuned_dr"):
        taught = metafas.load(outputs / f"meta_train/{method}-1shot-fold1-seed0").adapt(
            live=root / "door/live/0.jpg", attack=portraits[1], channels="rgb", force=True
        )
        taught.save(tmp_path / method), taught.export(tmp_path / f"{method}.onnx")
        crops = np.load(outputs / "crop/pixels-00000.npy")[:3]
        (exported,) = onnxruntime.InferenceSession(tmp_path / f"{method}.onnx").run(None, {"crops": crops})
        runner, weights = taught.scorer.model.runner, metafas.load(tmp_path / method)._state.model.weights
        assert exported == pytest.approx(runner.scores(weights, runner.inputs(list(crops))), abs=0.03)


@pytest.mark.slow
def test_a_model_that_learns_what_the_starter_misses_replaces_it(tmp_path, frames):
    for domain, kind, number in product("abcd", ("live", "attack"), range(24)):
        (file := tmp_path / f"faces/{domain}/{kind}/{number}.jpg").parent.mkdir(parents=True, exist_ok=True)
        noise = np.random.default_rng([ord(domain), len(kind), number]).integers(0, 5, (288, 288, 3))
        Image.fromarray(np.uint8(0.98 * frames[1]["dots" if kind == "attack" else "live"] + noise)).save(file)
    project, fast = metafas.init(tmp_path / "project", {"folder": tmp_path / "faces"}), metafas.load("fast")
    layers = list(fast._state.model.network.views[0].layers)
    started = {"name": "dinov2", "views": [{"size": 126, "layers": layers}], "start": "fast"}
    configure(
        project,
        split={"cameras": 0},
        compare={"shots": [1], "meta": ["tuned"], "baselines": ["starter", "tuned"]},
        network={"starter": started, "tuned": started},
        evaluate=TINY["evaluate"],
    )
    log = dvc(project, "repro")
    best, held_out = metafas.load(project / "outputs/detector/best.detector"), tmp_path / "faces/d"
    assert best.digest != fast.digest, log[-1500:] + (project / "outputs/detector/meta.json").read_text()
    assert best.score_all(held_out / "live").live and not any(best.score_all(held_out / "attack"))
    assert any(fast.score_all(held_out / "attack"))
    assert "% of the change, since more does clearly worse" in log
    guard, runner = fast._state.guard, fast.scorer.model.runner
    before, after = (wrong(runner, each._state.model.weights, 0.5, guard).sum() for each in (fast, best))
    assert after <= before + 2 * before**0.5

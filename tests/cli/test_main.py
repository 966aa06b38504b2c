import json
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[2]


def metafas(*words, cwd=None):
    return subprocess.run(["metafas", *map(str, words)], cwd=cwd, capture_output=True, text=True, check=False)


def git(project, *words):
    return subprocess.check_output(["git", *words], cwd=project, text=True)


def test_index_prints_csv_that_serves_as_a_manifest(touch):
    root = touch("live/1.jpg", "=sum/attack/print/1.jpg")
    table = metafas("index", "folder", root).stdout
    assert table.startswith("path,label,attack_type,subject,")
    assert table.splitlines()[1].startswith("'=sum/attack/print/1.jpg,attack,print,")
    (root / "manifest.csv").write_text(table)
    assert metafas("index", "folder", root).stdout == table


def test_any_name_is_printed_in_any_locale(touch):
    root = touch("live/李.jpg", "attack/caf\xe9.jpg")
    (root / "attack/caf\xe9.jpg").rename(root / os.fsdecode(b"attack/caf\xe9.jpg"))
    table = subprocess.check_output(
        ["metafas", "index", "folder", root], env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert "李".encode() in table and b"caf\xe9" in table


def test_metrics_prints_json_or_text(tmp_path):
    (file := tmp_path / "s.csv").write_text("label,attack_type,score\nlive,,0.5\nattack,print,0.5\nattack,mask,0\n")
    result = json.loads(metafas("metrics", file, "--threshold", 0.5, "--format", "json").stdout)
    expected = {
        "threshold": 0.5,
        "apcer": 100,
        "apcer_by_type": {"mask": 0, "print": 100},
        "bpcer": 0,
        "acer": 50,
        "hter": 25,
    }
    assert {key: result[key] for key in expected} == expected
    assert ["ACER", "50.00%"] in map(str.split, metafas("metrics", file, "--threshold", 0.5).stdout.splitlines())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("init new --dataset folder=gone", "gone does not exist"),
        ("init new --dataset data", "takes NAME=ROOT"),
        ("init new --dataset pictures=data", "no dataset named"),
        ("init new --benchmark best", "no benchmark named"),
        ("init data/new --dataset folder=data", "inside the dataset"),
        ("init new --dataset folder=data/live/1.jpg", "is one picture or video"),
        ("init new --dataset folder=lives", "one class only"),
        ("init data", "not an empty folder"),
        ("metrics gone.csv", "gone.csv is not a file"),
        ("metrics a.csv --threshold 1 --dev b.csv", "not both"),
    ],
)
def test_bad_usage_is_explained_and_writes_nothing(touch, words, message):
    folder = touch("live/1.jpg", "attack/1.jpg", "../lives/live/1.jpg").parent
    before = sorted(folder.rglob("*"))
    done = metafas(*words.split(), cwd=folder)
    assert done.returncode and message in done.stderr and "Traceback" not in done.stderr and not done.stdout
    assert sorted(folder.rglob("*")) == before


def test_init_commits_a_project_but_not_the_root(touch):
    root = touch("live/1.jpg", "attack/1.jpg")
    assert metafas("init", "my project", "--dataset", "folder=data", cwd=root.parent).returncode == 0
    project = root.parent / "my project"
    assert str(root) in (project / "machine.yaml").read_text()
    assert "datasets: [folder]" in git(project, "show", "HEAD:params.yaml")
    assert "machine.yaml" not in git(project, "ls-files").split() and not git(project, "status", "--porcelain")


def test_a_wheel_makes_the_same_project_as_the_checkout(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    subprocess.run([sys.executable, "-m", "zipfile", "--extract", wheel, tmp_path / "site"], check=True)
    script = "import metafas; print(metafas.__file__); metafas.init('../from-wheel')"
    assert "site" in subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path / "site", text=True)
    metafas("init", tmp_path / "from-checkout")
    assert git(tmp_path / "from-wheel", "ls-files", "-s") == git(tmp_path / "from-checkout", "ls-files", "-s")


def test_the_version():
    assert metafas("--version").stdout == f"metafas {version('metafas')}\n"

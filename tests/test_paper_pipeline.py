"""The paper's benchmarks, methods and ablations through DVC, on tiny generated media in each dataset's layout."""

import csv
import re
import subprocess

import numpy as np
import pytest

import metafas
from metafas.paper.ablations import ABLATIONS
from metafas.runtime.metadata import read_metadata
from metafas.splits.catalogue import PUBLIC
from tests.prnet_folder import write_prnet_folder
from tests.projects import META, TINY, configure, dvc, stages_run
from tests.public_datasets import TOY, casia_surf, write_media

DATASETS = {
    "minioulu": ["oulu-npu"],
    "minicross": [name for name in TOY if name != "casia-surf"],
    "minisurf": ["casia-surf"],
    "siw": ["siw"],
    "ocim": ["oulu-npu", "casia-fasd", "replay-attack", "msu-mfsd"],
}


@pytest.fixture
def start(tmp_path, portraits):
    def project(benchmark, names=TOY):
        roots = {n: write_media(tmp_path / n, n, names[n](), portraits[0]) for n in DATASETS[benchmark.split("-")[0]]}
        made = metafas.init(tmp_path / "project", roots, benchmark)
        configure(made, **TINY | {"evaluate": TINY["evaluate"] | {"tasks": 1 if benchmark == "minicross-2" else 3}})
        return made

    return project


def results(project):
    with (project / "outputs/report/results.csv").open() as stream:
        return list(csv.DictReader(stream))


def test_a_zero_shot_benchmark_with_prnets_labels(start, tmp_path):
    project = start("siw-3")
    configure(project, depth={"source": "prnet"}, split={"frames": 1}, compare={"folds": [2], "baselines": ["dr"]})
    log = dvc(project, "repro", "index", fails=True)
    assert "put `prnet: PATH` in machine.yaml" in log
    with (project / "machine.yaml").open("a") as machine:
        machine.write(f"prnet: {write_prnet_folder(tmp_path / 'prnet')}\n")
    dvc(project, "repro")
    page = " ".join((project / "outputs/report/index.html").read_text().split())
    assert "depth labels from PRNet" in page and "24 videos, each scored by the mean" in page
    assert "Not comparable.</b> The copy of siw is incomplete. Only some of its folds" in page and "7.66 ± 5.32" in page
    assert (
        re.search("Commit [0-9a-f]{12} with uncommitted", page) and "<td>crop.size</td><td>16</td><td>256</td>" in page
    )
    with (project / "outputs/depth/labels.csv").open() as stream:
        live = [row["label"] == "live" for row in csv.DictReader(stream)]
    assert np.load(project / "outputs/depth/depth-00000.npy").any(axis=(1, 2)).tolist() == live
    estimate = subprocess.check_output(["metafas", "estimate"], cwd=project, text=True)
    crops = len(np.load(project / "outputs/crop/pixels-00000.npy"))
    assert re.search(rf"crop +{crops} .*\ndepth +{len(live)} ", estimate) and "total" in estimate


@pytest.mark.slow
@pytest.mark.parametrize("benchmark", PUBLIC)
def test_every_benchmark(start, benchmark):
    project = start(benchmark)
    dvc(project, "repro")
    rows, folds = results(project), {"siw-2": 4, "siw-3": 2, "ocim": 4}.get(benchmark, 1)
    assert len(rows) == folds * (5 if "siw" in benchmark else 9)
    # Attacks are redder, so labels that went astray would show here.
    assert all(
        read_metadata(folder, "result")["auc"] > 80 for folder in (project / "outputs/evaluate/colour").iterdir()
    )
    assert {row["ways"] for row in rows} == {"minicross-2": {"18"}, "siw-2": {"4"}, "siw-3": {"3", "5"}}.get(
        benchmark, {"5"}
    )
    assert (project / "outputs/crop/skipped.csv").read_text().count("\n") == 1
    assert ('class="published"' in (project / "outputs/report/index.html").read_text()) == (benchmark != "ocim")


@pytest.mark.slow
def test_minisurf_in_the_challenges_packaging(start):
    project = start("minisurf", {"casia-surf": lambda: casia_surf(30, 0, 0, ("1", "11"), above="")})
    dvc(project, "repro")
    assert {row["ways"] for row in results(project)} == {"4"}


@pytest.mark.slow
def test_every_method_with_two_seeds(tmp_path):
    project = metafas.init(tmp_path / "project")
    variants = {"first": {"first_order": True}, "sgd": {"step_size": "meta_sgd"}}
    variants["aim"] = {"step_size": "aim", "mixed_shots": [1, 2]}
    baselines = ["dr", "fas_td_sf", "cs", "alexnet", "resnet18", "resnet50", *variants]
    configure(project, **TINY)
    configure(
        project,
        network={name: {"name": "resnet10", "width": 4} for name in variants},
        pretrain={name: dict(TINY["pretrain"]["cs"]) for name in variants},
        meta_train={name: META | changes for name, changes in variants.items()},
        compare={"meta": ["dr", "cs", *variants], "baselines": baselines},
    )
    dvc(project, "repro")
    configure(project, compare={"seeds": [0, 1]})
    assert not re.search(r"Running stage '\S+@\S+-0'", dvc(project, "repro"))
    rows = {(row["method"], row["kind"]): row for row in results(project)}
    assert len(rows) == 2 * 5 + 9 + 1
    acers = [
        read_metadata(project / f"outputs/evaluate/meta/sgd-1shot-fold1-seed{n}/adapted", "result")["acer"]
        for n in (0, 1)
    ]
    assert [float(rows["sgd", "adapted"][key]) for key in ("acer", "seed_spread")] == pytest.approx(
        [np.mean(acers), np.std(acers, ddof=1)]
    )


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    project = metafas.init(tmp_path_factory.mktemp("studied"))
    configure(project, **TINY | {"compare": {"shots": [5]}, "demo": {"cameras": 4, "sessions": 2, "frames": 4}})
    configure(project, meta_train={name: {"tasks": 4, "queries": 3} for name in ("dr", "cs")})
    dvc(project, "repro")
    return project


@pytest.mark.slow
@pytest.mark.xdist_group("ablations")
@pytest.mark.parametrize("name", ABLATIONS)
def test_every_ablation_reuses_what_it_can_and_ends_in_its_table(studied, name):
    before = [(studied / file).read_bytes() for file in ("params.yaml", "dvc.lock", "outputs/report/index.html")]
    done = subprocess.run(["metafas", "ablate", name], cwd=studied, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert not stages_run(done.stderr) & {"demo", "split", "crop", "depth"}
    trained = re.findall(r"Running stage '(pretrain|meta_train)", done.stderr)
    expected = {"table-5": (1, 3), "table-10": (0, 2), "table-11": (2, 0)}.get(name, (0, 6))
    if name == "figure-5b" and (studied / "ablations/figure-5a.csv").exists():
        expected = (0, 4)  # five ways of three shots have been run
    assert (trained.count("pretrain"), trained.count("meta_train")) == expected
    rows = {"table-5": 4, "table-10": 4, "table-11": 8, "figure-5a": 20, "figure-5b": 15}.get(name, 8)
    assert done.stdout.count("synthetic") == rows == (studied / f"ablations/{name}.csv").read_text().count("synthetic")
    assert (studied / f"ablations/{name}.svg").exists() == name.startswith("figure")
    assert before == [
        (studied / file).read_bytes() for file in ("params.yaml", "dvc.lock", "outputs/report/index.html")
    ]

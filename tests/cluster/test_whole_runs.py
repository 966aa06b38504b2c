"""What users start with, and a large output, as real pods. Each has a project and a bucket of its own."""

import json
import re
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import boto3
import pytest
import yaml
from ruamel.yaml import YAML

import metafas
from tests.cluster.node import ENDPOINT, SETTINGS, sh
from tests.pipelines import argo
from tests.projects import configure, dvc, pipelines, write_faces


@pytest.fixture
def project(cluster, tmp_path):
    def make(roots=None, **settings):
        made, bucket = metafas.init(tmp_path / "project", roots), tmp_path.name.replace("_", "-")
        boto3.client("s3", endpoint_url=ENDPOINT).create_bucket(Bucket=bucket)
        YAML().dump(SETTINGS | {"resources": {"*": {"cpu": 0.9}}} | settings, made / "infra/cluster.yaml")
        sh(f"metafas bucket s3://{bucket} --endpoint {ENDPOINT}", cwd=made)
        return made

    yield make
    shutil.rmtree(cluster / "minio" / tmp_path.name.replace("_", "-"), ignore_errors=True)


def logs(told, stage):
    run = re.search(r"Started (\S+)\.", told)[1]
    names = sh(f"kubectl -n metafas get pods -l metafas/run={run} -o name").split()
    return [sh(f"kubectl -n metafas logs {name}") for name in names if name.startswith(f"pod/{run}-{stage}-")]


def test_the_demo_as_it_comes(project):
    told = pipelines(made := project(), "submit")
    assert "Report: outputs/report/index.html" in told
    assert "Meta-FAS-DR" in (made / "outputs/report/index.html").read_text(encoding="utf-8")
    assert all("Fetching outputs/crop/pixels-" in log for log in logs(told, "pretrain"))
    assert logs(told, "episodes") and not any("Fetching" in log for log in logs(told, "episodes"))


def test_a_users_folder_ends_in_a_detector_with_no_hub_and_as_any_user(project, cluster, portraits):
    root = write_faces(cluster / "datasets/own", portraits[0])
    made = project({"folder": root}, datasets={"folder": "own"}, user=1000680000)
    configure(made, split={"cameras": 2}, compare={"shots": [5]})
    told = pipelines(made, "submit")
    dvc(made, "pull", "detector")
    detectors = [metafas.load(made / f"outputs/detector/best.{kind}") for kind in ("detector", "onnx")]
    assert detectors[0].digest == detectors[1].digest and detectors[1].score(root / "lab/live/0.jpg").box
    assert all("Fetching models--google--siglip" in log for log in logs(told, "features"))
    for log in logs(told, "meta-train"):
        assert re.findall(r"Fetching \S*/(\w+)", log) == ["features"]


def test_five_gigabytes_go_up_and_down_in_little_memory(project):
    made = project()
    make = "mkdir -p outputs/big && head -c 4G /dev/urandom | split -b 256M - outputs/big/"
    stages = {
        "make": {"cmd": f"{make} && head -c 1G /dev/urandom > outputs/big/one", "outs": ["outputs/big"]},
        "use": {"cmd": "cat outputs/big/* | wc -c > outputs/size", "deps": ["outputs/big"], "outs": ["outputs/size"]},
    }
    YAML().dump({"stages": stages}, made / "dvc.yaml")
    peaks = {}
    with subprocess.Popen(["python", "-m", "pipelines", "submit"], cwd=made) as submission:
        while submission.poll() is None:
            for process in Path("/proc").glob("[0-9]*"):
                with suppress(OSError, TypeError):
                    stage = re.search("pipelines.inside\0[^\0]+\0(make|use)\0", (process / "cmdline").read_text())[1]
                    peak = 1024 * int(re.search(r"VmHWM:\s*(\d+)", (process / "status").read_text())[1])
                    peaks[stage] = max(peaks.get(stage, 0), peak)
            time.sleep(0.1)
    print(f"Peak memory: {peaks}")
    dvc(made, "pull", "use")
    assert int((made / "outputs/size").read_text()) == 5 * 2**30
    assert peaks.keys() == {"make", "use"} and max(peaks.values()) < 1e9


def test_the_pods_that_argo_would_make_are_admitted(project, cluster, portraits):
    root = write_faces(cluster / "datasets/argo", portraits[0])
    made = project({"folder": root}, gpu_image="cuda", resources={"meta_train@*": {"gpu": 2}})
    workflow = yaml.safe_load(sh("python -m pipelines compile --engine argo", cwd=made))
    templates = [template for template, _ in argo.tasks_of(workflow).values()]

    def admitted(**options):
        pods = {"apiVersion": "v1", "kind": "List", "items": [argo.pod_of(workflow, t, **options) for t in templates]}
        command = ["kubectl", "create", "--dry-run=server", "-f", "-"]
        return subprocess.run(command, input=json.dumps(pods), capture_output=True, text=True)

    assert (done := admitted()).stdout.count("created") == len(templates), done.stderr
    assert admitted(patched=False).stderr.count("violates PodSecurity") == len(templates)

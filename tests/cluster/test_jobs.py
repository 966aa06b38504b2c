"""The pipeline as real pods. The tests share a project and a bucket, and run in this order."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import boto3
import pytest
from ruamel.yaml import YAML

from tests.cluster.node import ENDPOINT, SETTINGS, sh, until
from tests.projects import TINY, add_stage, configure, dvc, pipelines, stages_run, with_small_networks, write_faces

EVALUATION = {"evaluate", "evaluate_baseline", "evaluate_colour", "episodes"}


def computed(log):
    return set(re.findall(r"\] (\w+)\S*: computed", log))


def pods(run=""):
    selector = f"-l metafas/run={run}" if run else ""
    return json.loads(sh(f"kubectl -n metafas get pods {selector} -o json"))["items"]


def name_in(log):
    return re.search(r"Started (\S+)\.", log)[1]


def metrics(project):
    return {file.name: file.read_text() for file in (project / "outputs/report/metrics").iterdir()}


@pytest.fixture(scope="module")
def project(cluster, portraits, tmp_path_factory):
    root = write_faces(cluster / "datasets/folder", portraits[0])
    made = with_small_networks(tmp_path_factory.mktemp("project"), root)
    configure(made, **TINY)
    YAML().dump(SETTINGS, made / "infra/cluster.yaml")
    sh(f"metafas bucket s3://bucket/study --endpoint {ENDPOINT}", cwd=made)
    return made


def test_a_first_submission_runs_every_stage_and_equals_a_local_run(project, tmp_path):
    local = shutil.copytree(project, tmp_path / "local")
    log = pipelines(project, "submit")
    assert computed(log) == stages_run(dvc(local, "repro")) and len(computed(log)) == 16
    cropping = {pod["metadata"]["labels"]["metafas/stage"]: pod["metadata"]["name"] for pod in pods()}
    assert {"crop-part1", "crop-part2", "depth-part2"} < cropping.keys()
    assert re.search(r"(\d+) of \1 files were done before", sh(f"kubectl -n metafas logs {cropping['crop']}"))
    assert len(metrics(project)) == 7 and metrics(project) == metrics(local)
    scores = [
        YAML(typ="safe").load(each / "dvc.lock")["stages"]["evaluate@dr-1-1-0"]["outs"] for each in (project, local)
    ]
    assert scores[0] == scores[1]
    assert re.search("Commit [0-9a-f]{12}", (project / "outputs/report/index.html").read_text())
    times = [
        pod["status"]["containerStatuses"][0]["state"].get("terminated")
        for pod in pods()
        if "driver" not in pod["metadata"]["name"]
    ]
    spans = sorted((span["startedAt"], span["finishedAt"]) for span in times if span)
    assert any(later[0] < earlier[1] for earlier, later in zip(spans, spans[1:], strict=False))  # noqa: RUF007


def test_a_second_runs_only_the_index_and_starts_no_other_pod(project):
    log = pipelines(project, "submit")
    assert computed(log) == {"index"}
    assert {pod["metadata"]["labels"]["metafas/stage"] for pod in pods(name_in(log))} == {"index", "metafas-driver"}


def test_a_fresh_clone_pulls_everything_and_needs_no_raw_data(project, tmp_path):
    sh("git add --all && git -c user.name=test -c user.email=test@localhost commit -m Run", cwd=project)
    sh(f"git clone -q {project} clone", cwd=tmp_path)
    dvc(clone := tmp_path / "clone", "pull")
    assert not (clone / "machine.yaml").exists() and stages_run(dvc(clone, "repro")) == {"index"}
    assert metrics(clone) == metrics(project) and (clone / "outputs/depth/depth-00000.npy").exists()


def test_two_submissions_at_once_with_more_episodes_rerun_only_evaluation_and_agree(project, tmp_path):
    configure(project, evaluate={"tasks": 4})
    other = shutil.copytree(project, tmp_path / "other")
    names = [name_in(pipelines(each, "submit", "--detach")) for each in (project, other)]
    logs = [pipelines(each, "attach", name) for each, name in zip((project, other), names, strict=True)]
    assert computed(logs[0]) | computed(logs[1]) == {"index", "detector", "report"} | EVALUATION
    assert (project / "dvc.lock").read_text() == (other / "dvc.lock").read_text()
    dvc(other, "pull")
    assert stages_run(dvc(other, "repro")) == {"index"}


def test_an_object_deleted_from_the_bucket_is_made_again(project):
    if not (project / "dvc.lock").exists():  # when this test is run alone
        pipelines(project, "submit")
    s3, before = boto3.client("s3", endpoint_url=ENDPOINT), metrics(project)
    listing = YAML(typ="safe").load(project / "dvc.lock")["stages"]["crop"]["outs"][0]["md5"]

    def place(digest):
        return {"Bucket": "bucket", "Key": f"study/files/md5/{digest[:2]}/{digest[2:]}"}

    (pixels,) = [row["md5"] for row in json.load(s3.get_object(**place(listing))["Body"]) if "pixels" in row["relpath"]]
    s3.delete_object(**place(pixels))
    shutil.rmtree(project / ".dvc/cache")  # or this machine's copy would simply be uploaded
    log = pipelines(project, "submit")
    assert computed(log) == {"index", "crop"}, log + sh(
        f"kubectl -n metafas logs --tail 20 -l metafas/run={name_in(log)}"
    )
    assert s3.head_object(**place(pixels)) and metrics(project) == before


def test_a_laptops_stage_is_reused_and_a_killed_pod_is_replaced(project, tmp_path):
    configure(project, meta_train={"cs": {"tasks": 2400}})
    dvc(project, "pull")
    local = shutil.copytree(project, tmp_path / "local")
    dvc(local, "repro")
    configure(project, pretrain={"cs": {"steps": 3}})
    assert "pretrain" in stages_run(dvc(project, "repro", "pretrain"))
    run = name_in(pipelines(project, "submit", "--detach"))

    def training():
        running = [pod["metadata"]["name"] for pod in pods(run) if pod["status"]["phase"] == "Running"]
        return next(
            (n for n in running if "meta-train" in n and "meta_train.cs:" in sh(f"kubectl -n metafas logs {n}")), None
        )

    (driver,) = until(lambda: [pod for pod in pods(run) if "driver" in pod["metadata"]["name"]])
    s3, evicted = boto3.client("s3", endpoint_url=ENDPOINT), until(training)
    until(lambda: s3.list_objects_v2(Bucket="bucket", Prefix="study/metafas/v1/work/meta-train")["KeyCount"])
    sh(f"kubectl -n metafas delete pod --grace-period 1 --wait=false {evicted} {driver['metadata']['name']}")
    log = pipelines(project, "attach")
    assert "going on after step" in sh(f"kubectl -n metafas logs --tail 99 -l metafas/run={run}")
    assert computed(log) == {"index", "meta_train", "evaluate", "evaluate_baseline", "detector", "report"}
    trained = [YAML(typ="safe").load(each / "dvc.lock")["stages"]["meta_train@cs-1-1-0"] for each in (project, local)]
    assert trained[0] == trained[1]


def test_a_failing_stage_fails_the_submission_and_shows_its_log(project):
    lock = (project / "dvc.lock").read_text()
    add_stage(project, "fragile", {"cmd": "env; touch /datasets/x", "deps": ["outputs/split"], "outs": ["outputs/x"]})
    add_stage(project, "later", {"cmd": "true", "deps": ["outputs/x"]})
    log = pipelines(project, "submit", fails=True)
    assert "fragile failed" in log and "Read-only file system" in log and "2 stages unfinished" in log
    assert (project / "dvc.lock").read_text() == lock
    assert [pod["metadata"]["labels"]["metafas/stage"] for pod in pods(name_in(log))].count("fragile") == 1
    everything = log + sh("kubectl -n metafas get jobs -o yaml") + sh("git log -p", cwd=project)
    assert os.environ["AWS_SECRET_ACCESS_KEY"] not in everything
    subprocess.run(["git", "checkout", "dvc.yaml"], cwd=project, check=True)


def test_a_stale_image_is_refused(project):
    with (project / "infra/requirements.txt").open("a") as requirements:
        requirements.write("scipy\n")
    log = pipelines(project, "submit", fails=True)
    assert "the image is stale" in log and "docker build" in log and not computed(log)
    assert "Suspended" not in sh("kubectl -n metafas get jobs")


def test_an_image_that_cannot_be_pulled_ends_the_wait(project):
    YAML().dump(SETTINGS | {"image": "Not An Image"}, project / "infra/cluster.yaml")
    log = pipelines(project, "submit", fails=True)
    assert "InvalidImageName" in log and "is stuck" in log
    pipelines(project, "stop")
    assert not json.loads(sh(f"kubectl -n metafas get jobs -l metafas/run={name_in(log)} -o json"))["items"]


def test_no_raw_file_or_key_is_in_the_bucket(cluster):
    s3 = boto3.client("s3", endpoint_url=ENDPOINT)
    secrets = [
        os.environ["AWS_SECRET_ACCESS_KEY"].encode(),
        *map(Path.read_bytes, (cluster / "datasets").rglob("*.jpg")),
    ]
    stored = [
        row["Key"] for page in s3.get_paginator("list_objects_v2").paginate(Bucket="bucket") for row in page["Contents"]
    ]
    assert len(stored) > 100
    for key in stored:
        data = s3.get_object(Bucket="bucket", Key=key)["Body"].read()
        assert not any(secret in data for secret in secrets), key


def test_the_cluster_takes_the_gpu_overlay_and_stages_have_no_rights(cluster):
    assert "resourcequota/metafas-gpus" in sh("kubectl apply -k infra/gpu --dry-run=server")
    for account, verb, allowed in (
        ("stage", "list jobs", 0),
        ("driver", "patch jobs", 1),
        ("driver", "create jobs", 0),
        ("driver", "get secrets", 0),
    ):
        answer = sh(
            f"kubectl -n metafas auth can-i {verb} --as system:serviceaccount:metafas:metafas-{account} || true"
        )
        assert answer.strip() == ("no", "yes")[allowed]

"""The compiled Argo and Kubeflow commands, run in order as an engine would, against a local S3 server."""

import json
import os
import shutil
import subprocess
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from google.protobuf.json_format import Parse
from kfp.pipeline_spec.pipeline_spec_pb2 import ExecutorOutput
from ruamel.yaml import YAML

import metafas
from metafas.errors import InputError
from pipelines import submit
from pipelines.bucket import Bucket
from pipelines.cluster import this_cluster
from pipelines.engines.state import State
from pipelines.graph import Graph
from pipelines.plan import plan
from pipelines.records import Records
from tests.pipelines.definitions import STEPS
from tests.projects import TINY, configure, dvc, stages_run

ROOT = Path(__file__).parents[2]
# A small graph with what is hard in ours: a dependency inside an output, one above outputs, and one left uncached.
GRAPH = {
    "stages": {
        "make": {"cmd": "sh make.sh", "deps": ["make.sh"], "params": ["crop.size"], "outs": ["outputs/all/made"]},
        "sum_up": {
            "cmd": "mkdir outputs/sum && cp outputs/all/made/a outputs/sum/m.json && echo page > outputs/page.html",
            "deps": ["outputs/all", "outputs/all/made/a"],
            "outs": ["outputs/sum", {"outputs/page.html": {"cache": False}}],
            "meta": {"page": "outputs/page.html"},
        },
    },
    "metrics": ["outputs/sum/m.json"],
}
SCRIPT = "mkdir -p outputs/all/made && cd outputs/all/made && echo '{\"acer\": 1.5}' > a && echo b > 'b ü'\n"


@pytest.fixture
def project(s3, s3_server, tmp_path, monkeypatch):
    monkeypatch.chdir(made := metafas.init(tmp_path / "project"))
    metafas.use_bucket(f"s3://{s3.bucket}/study", s3_server)
    return made


@pytest.fixture
def small(project):
    YAML().dump(GRAPH, project / "dvc.yaml")
    (project / "make.sh").write_text(SCRIPT)
    (project / ".env").write_text("not-to-be-seen")
    return project


@pytest.fixture
def run_as(tmp_path, monkeypatch):
    """Submit, with this test in place of the engine, and this checkout in place of the image."""

    def run(engine, name=None):
        module, logs = submit.engine_named(engine), []

        def start(submission):
            submission = submission._replace(run=name or submission.run)
            documents, keys = module.definition(submission), {}
            if engine == "kfp":
                steps = STEPS[engine](documents, submission.run, tmp_path / "kfp")
                (executor, *_) = documents[1]["platforms"]["kubernetes"]["deploymentSpec"]["executors"].values()
                keys = {row["envVar"]: os.environ[row["secretKey"]] for row in executor["secretAsEnv"][0]["keyToEnv"]}
                assert not any(variable.startswith("AWS_") for variable in keys | steps[min(steps)].environment)
            else:
                steps = STEPS[engine](documents)
            for task in TopologicalSorter({task: step.after for task, step in steps.items()}).static_order():
                command = steps[task].command
                command[1] = command[1].replace("/opt/metafas", str(ROOT))
                environment = os.environ | keys | steps[task].environment | {"TMPDIR": str(tmp_path)}
                pod = subprocess.run(
                    command, env=environment, cwd=tmp_path, text=True, capture_output=True, check=False
                )
                logs.append(pod.stderr)
                assert "Traceback" not in pod.stderr, pod.stderr
                if pod.returncode:
                    break
            return submission.run

        monkeypatch.setattr(module, "start", start)
        monkeypatch.setattr(module, "state", lambda *_: State(ended=True, problems=logs[-1:]))
        graph, cluster = Graph(), this_cluster()
        plan(graph, bucket := Bucket(graph.repo), share=True)
        submitted = submit.Submitted(cluster, bucket, submit.start(graph, cluster, bucket, engine))
        submitted.follow()
        submitted.bring_back()
        return {name for name, done in submitted.run.done().items() if done.computed}

    return run


def planned():
    graph = Graph()
    return plan(graph, Bucket(graph.repo), share=False)


def objects(s3):
    return [row["Key"] for row in s3.list_objects_v2(Bucket=s3.bucket).get("Contents", [])]


def test_argos_results_are_reused_by_kubeflow_and_by_the_laptop(small, run_as, s3, tmp_path):
    assert planned() == {"make": "runs", "sum_up": "runs if its inputs change"} and not objects(s3)
    assert run_as("argo") == {"make", "sum_up"}
    assert (small / "outputs/page.html").read_text() == "page\n"
    dvc(small, "pull")
    assert not stages_run(dvc(small, "repro")) and set(planned().values()) == {"reused"}

    s3.delete_object(Bucket=s3.bucket, Key="study/files/md5/3b/5d5c3712955042212316173ccf37be")  # the file "b ü"
    shutil.rmtree(small / ".dvc/cache")
    assert run_as("kfp") == {"make"}
    output = Parse((tmp_path / "kfp/output_metadata.json").read_text(), ExecutorOutput())
    assert dict(output.artifacts["metrics"].artifacts[0].metadata) == {"m.acer": 1.5}
    assert (tmp_path / "kfp/report").read_text() == "page\n"
    assert not any(b"not-to-be-seen" in s3.get_object(Bucket=s3.bucket, Key=key)["Body"].read() for key in objects(s3))


def test_a_laptops_results_are_shared_and_the_first_record_stands(small):
    dvc(small, "repro", "make")
    graph = Graph()
    bucket = Bucket(graph.repo)
    assert plan(graph, bucket, share=True) == {"make": "reused", "sum_up": "runs"}
    entry = (records := Records(bucket)).find(records.key(graph["make"], []))
    assert records.add(entry | {"outs": [entry["outs"][0] | {"md5": "0" * 32}]}) == entry
    (small / "dvc.lock").unlink()
    assert planned()["make"] == "reused"
    configure(small, crop={"size": 64})
    assert planned()["make"] == "runs"


def test_an_edit_reaches_the_pod_and_its_failure_comes_back_without_keys(small, run_as, capsys):
    (small / "make.sh").write_text("env; echo my edit; exit 7")
    with pytest.raises(InputError, match="2 stages unfinished"):
        run_as("kfp")
    told = capsys.readouterr().err
    assert "make failed" in told and "my edit" in told and "status 7" in told and "not-to-be-seen" not in told
    (small / "constraints.txt").write_text("numpy==1")
    with pytest.raises(InputError):
        run_as("argo")
    assert "the image is stale: the project has another constraints.txt" in capsys.readouterr().err


def test_pods_share_a_stage_and_its_work_outlives_one_that_is_killed(small, run_as, s3):
    """The first whole pod waits until its checkpoint must be in the bucket, and is then killed."""
    make = GRAPH["stages"]["make"] | {"meta": {"divisible": True, "resources": {"pods": 2}}}
    YAML().dump({"stages": {"make": make}}, small / "dvc.yaml")
    (small / "make.sh").write_text("""
        mkdir -p .work/kept/make outputs/all/made && cd .work/kept/make
        [ "$METAFAS_PART" ] && touch "part${METAFAS_PART%/*}.npz" && exit
        [ -e checkpoint.npz ] || { touch checkpoint.npz; sleep 7; kill -9 $$; }
        ls > ../../../outputs/all/made/a && rm part1.npz
    """)
    with pytest.raises(InputError, match="1 stages unfinished"):
        run_as("argo")
    YAML().dump({"stages": {"make": GRAPH["stages"]["make"]}}, small / "dvc.yaml")
    assert run_as("argo") == {"make"}
    dvc(small, "pull")
    assert (small / "outputs/all/made/a").read_text().split() == ["checkpoint.npz", "part1.npz", "part2.npz"]
    assert sum("/work/" in key for key in objects(s3)) == 2


def test_a_run_that_has_an_earlier_ones_name_reuses_only_by_key(small, run_as):
    assert run_as("kfp", "same") == {"make", "sum_up"}
    (small / "make.sh").write_text(SCRIPT.replace("1.5", "2.5"))
    assert run_as("kfp", "same") == {"make", "sum_up"}
    assert json.loads((small / "outputs/sum/m.json").read_text()) == {"acer": 2.5}


WRITE = """
import pathlib, numpy
from metafas.runtime.shards import shard_writer
(folder := pathlib.Path("outputs/crop")).mkdir(parents=True)
for name in ("pixels", "landmarks"):
    with shard_writer(folder, name) as add:
        add(numpy.array([len(name)]))
"""
READ = """
import os, pathlib
from metafas.models.published import PUBLISHED
from metafas.runtime.shards import Shards
pixels, landmarks = (Shards(pathlib.Path("outputs/crop"), name, 1) for name in ("pixels", "landmarks"))
print(pixels.take([0]).item(), *sorted(os.listdir("outputs/crop")), PUBLISHED["siglip"].file().read_text())
"""


def test_a_pod_fetches_only_the_shards_that_it_reads_and_its_backbone_from_the_bucket(small, run_as, monkeypatch):
    stages = {
        "write": {"cmd": "python write.py", "deps": ["write.py"], "outs": ["outputs/crop"]},
        "read": {
            "cmd": "env -u METAFAS_BACKBONE python read.py > outputs/read",
            "deps": ["read.py", "outputs/crop"],
            "outs": ["outputs/read"],
            "meta": {"on_demand": True},
        },
    }
    YAML().dump({"stages": stages}, small / "dvc.yaml")
    (small / "write.py").write_text(WRITE), (small / "read.py").write_text(READ)
    (small / "model.safetensors").write_text("weights")
    monkeypatch.setenv("METAFAS_BACKBONE", str(small))
    configure(small, compare={"baselines": ["dr", "cs", "starter"]})
    run_as("argo")
    dvc(small, "pull")
    assert (small / "outputs/read").read_text() == "6 .deferred pixels-00000.npy weights\n"
    assert "up to date" in dvc(small, "status")


def test_a_pod_that_asked_for_a_gpu_does_not_go_on_without_one(small, run_as, capsys, monkeypatch):
    command = "python -c 'from components.cell import compute_here; compute_here()' 2>&1 | tail -1; false"
    YAML().dump({"stages": {"train": {"cmd": command, "meta": {"resources": {"gpu": 1}}}}}, small / "dvc.yaml")
    YAML().dump({"namespace": "a", "image": "cpu", "gpu_image": "cuda"}, small / "infra/cluster.yaml")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with pytest.raises(InputError):
        run_as("argo")
    assert "torch finds no GPU" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["argo", "kfp"])
def test_the_whole_pipeline(project, run_as, engine):
    configure(project, **TINY)
    assert len(run_as(engine)) == 22
    assert json.loads(dvc(project, "metrics", "show", "--json"))[""]["data"]
    dvc(project, "pull")
    assert stages_run(dvc(project, "repro")) == {"index"}

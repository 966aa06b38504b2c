"""The three forms, against their engines' schemas and against DVC's own graph."""

import re
import subprocess
import tomllib
from dataclasses import replace
from pathlib import Path

import kubernetes_validate
import pytest
import yaml
from google.protobuf.json_format import ParseDict
from hera.workflows.models import Workflow
from kfp.kubernetes.kubernetes_executor_config_pb2 import KubernetesExecutorConfig
from kfp.pipeline_spec.pipeline_spec_pb2 import PipelineDeploymentConfig, PipelineSpec

import metafas
from metafas.errors import InputError
from metafas.settings.loading import validated
from pipelines.cluster import CLUSTER, Cluster, Resources, this_cluster
from pipelines.disk import disk_for
from pipelines.graph import Graph
from pipelines.submit import engine_named, prepare
from tests.pipelines.definitions import STEPS
from tests.projects import add_stage, configure, dvc, with_small_networks
from tests.public_datasets import write_names

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.xdist_group("compile")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = write_names(tmp_path_factory.mktemp("data"), ["live/1.jpg", "attack/1.jpg"])
    made = with_small_networks(tmp_path_factory.mktemp("project"), root)
    add_stage(made, "My_Own", {"cmd": "echo {{workflow.name}} $(HOME)", "deps": ["outputs/report/results.csv"]})
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(made)
        yield made


@pytest.fixture(scope="module")
def graph(project):
    return Graph()


@pytest.fixture(scope="module")
def compiled(graph):
    cluster = replace(
        this_cluster(), gpu_image="cuda", gpu_runtime_class="nv", resources={"meta_train@d*": Resources(cpu=9)}
    )
    return {engine: engine_named(engine).definition(prepare(graph, cluster, None)) for engine in STEPS}


@pytest.fixture(scope="module")
def edges(project):
    return re.findall(r'"(\S+)" -> "(\S+)"', dvc(project, "dag", "--dot"))


@pytest.mark.parametrize("engine", STEPS)
def test_each_form_has_dvcs_graph_and_each_stages_resources(compiled, graph, edges, engine):
    steps = STEPS[engine](compiled[engine])
    assert {(before, name) for name, step in steps.items() for before in step.after} == {
        (graph[before].slug, graph[name].slug) for before, name in edges
    }
    assert len(steps) == len(graph.stages) == 31 and steps[graph["My_Own"].slug].after == {"report"}
    asked = {name: steps[graph[name].slug] for name in ("crop", "meta_train@dr-5-1-0", "My_Own")}
    assert [(s.image, s.cpu, s.gpu) for s in asked.values()] == [
        ("metafas:cpu", 4, 0),
        ("cuda", 9, 1),
        ("metafas:cpu", 1, 0),
    ]
    assert "echo" not in str(compiled[engine])


def test_the_command_prints_a_definition_that_by_default_asks_for_no_gpu(project):
    printed = subprocess.check_output(["python", "-m", "pipelines", "compile", "--engine", "argo"], cwd=project)
    assert {step.gpu for step in STEPS["argo"](list(yaml.safe_load_all(printed))).values()} == {0}


def test_the_jobs_and_manifests_fit_the_kubernetes_schema(compiled):
    files = [file for file in ROOT.glob("infra/*/*.yaml") if file.name != "kustomization.yaml"]
    jobs = [job for job in compiled["kubernetes"] if re.search("driver|index|meta-train-dr-5", job["metadata"]["name"])]
    for document in [*jobs, *(each for file in files for each in yaml.safe_load_all(file.read_text()))]:
        kubernetes_validate.validate(document, "1.34", strict=True)
    assert max(len(job["metadata"]["name"]) for job in compiled["kubernetes"]) <= 63


def test_the_workflow_fits_argos_schema(compiled):
    (workflow,) = compiled["argo"]
    # The models drop what they do not know, so the round trip shows any misspelt field.
    assert Workflow.model_validate(workflow).model_dump(by_alias=True, exclude_unset=True, mode="json") == workflow


def test_the_pipeline_fits_kubeflows_schema_with_its_cache_off_and_its_artefacts(compiled):
    pipeline, platforms = compiled["kfp"]
    spec = ParseDict(pipeline, PipelineSpec())
    ParseDict(pipeline["deploymentSpec"], PipelineDeploymentConfig())
    for executor in platforms["platforms"]["kubernetes"]["deploymentSpec"]["executors"].values():
        assert ParseDict(executor, KubernetesExecutorConfig()).secret_as_env[0].secret_name == "metafas-bucket"
    assert not any(task.caching_options.enable_cache for task in spec.root.dag.tasks.values())
    artefacts = spec.components["comp-report"].output_definitions.artifacts
    assert {artefact.artifact_type.schema_title for artefact in artefacts.values()} == {"system.Metrics", "system.HTML"}


def test_the_pipeline_has_only_fields_that_kubeflow_2_14_knows_and_retries_long_stages(graph):
    cluster = replace(this_cluster(), gpu_image="cuda", resources={"meta_train@*": Resources(gpu=2)})
    pipeline, platforms = engine_named("kfp").definition(prepare(graph, cluster, None))
    executors = list(platforms["platforms"]["kubernetes"]["deploymentSpec"]["executors"].values())
    assert {(kind, key) for each in executors for kind, rows in each.items() for row in rows for key in row} == {
        *(("secretAsEnv", key) for key in ("secretName", "secretNameParameter", "keyToEnv")),
        *(("pvcMount", key) for key in ("constant", "mountPath", "pvcNameParameter")),
        *(("tolerations", key) for key in ("key", "operator", "effect")),
        *(("emptyDirMounts", key) for key in ("volumeName", "mountPath", "medium")),
    }
    retries = pipeline["root"]["dag"]["tasks"]["crop"]["retryPolicy"]
    assert retries.keys() == {"maxRetryCount", "backoffDuration", "backoffFactor", "backoffMaxDuration"}
    assert int(retries["backoffMaxDuration"][:-1]) > 300 * 86400


def test_a_large_study_with_awkward_names_fits_argo_and_keeps_its_order(tmp_path, monkeypatch):
    monkeypatch.chdir(project := metafas.init(tmp_path / "project"))
    configure(project, compare={"seeds": list(range(14))})
    for name in ("3d", "a" * 90, "crop-part1", "metafas-driver"):
        add_stage(project, name, {"cmd": "true", "meta": {"divisible": True, "resources": {"pods": 12}}})
    submission = prepare(Graph(), this_cluster(), None)
    steps = STEPS["argo"](engine_named("argo").definition(submission))
    assert len(steps) == len(submission.tasks) > 250
    assert all(steps[task.name].after >= set(task.after) for task in submission.tasks)
    names = [job["metadata"]["name"] for job in engine_named("kubernetes").definition(submission)]
    assert len(set(names)) == len(names) and max(map(len, names)) <= 63


def test_a_job_has_no_fixed_user_asks_for_disk_and_is_not_evicted_for_ever(compiled):
    job = compiled["kubernetes"][0]["spec"]
    assert "runAsUser" not in str(job) and "Ignore" not in str(job["podFailurePolicy"])
    assert job["template"]["spec"]["containers"][0]["resources"]["requests"]["ephemeral-storage"] == "20Gi"


def test_the_disk_follows_the_last_run(graph):
    lock = {name: {"outs": [{"size": size * 2**30}]} for name, size in (("split", 4), ("demo", 0), ("crop", 40))}
    assert disk_for(graph, graph["crop"], lock) == f"{2 + (4 + 2 * 40) * 5 // 4}Gi"


@pytest.mark.parametrize("engine", STEPS)
def test_with_a_role_no_secret_is_named(graph, engine):
    submission = prepare(graph, replace(this_cluster(), keys="role"), None)
    assert "metafas-bucket" not in str(engine_named(engine).definition(submission))


def test_the_image_installs_what_the_stages_need():
    def names(requirements):
        return {re.match(r"[\w.-]+", line)[0] for line in requirements if line[0] != "#"}

    package = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = ("pipeline", "onnx", "demo", "s3", "cluster", "hub")
    extras = [line for name in wanted for line in package["optional-dependencies"][name]]
    installed = names((ROOT / "infra/requirements.txt").read_text().splitlines())
    assert installed == names(package["dependencies"] + extras) - {"metafas", "pip"}
    pinned = {name.lower().replace("_", "-") for name in names((ROOT / "constraints.txt").read_text().splitlines())}
    assert installed <= pinned and names((ROOT / "infra/serving/requirements.txt").read_text().splitlines()) <= pinned


def test_a_namespace_that_kubernetes_would_refuse_is_refused_first():
    with pytest.raises(InputError, match="namespace is My Team, but"):
        validated(Cluster, {"namespace": "My Team", "image": "image"}, CLUSTER, "")


def test_a_stage_that_reads_outside_the_project_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(project := metafas.init(tmp_path / "project"))
    add_stage(project, "peek", {"cmd": "true", "deps": ["../raw"]})
    with pytest.raises(InputError, match=r"\.\./raw is outside the project"):
        Graph()

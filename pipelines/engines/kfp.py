"""A Kubeflow pipeline of container components. Its own cache is off, since it cannot see the data."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from sys import stderr
from typing import Any

import kfp
from kfp import compiler, dsl, kubernetes
from kfp.client import KF_PIPELINES_SA_TOKEN_ENV, KF_PIPELINES_SA_TOKEN_PATH, ServiceAccountTokenVolumeCredentials
from kfp_server_api import ApiException
from ruamel.yaml import YAML
from urllib3.exceptions import HTTPError

from metafas.errors import InputError
from pipelines.cluster import CLUSTER, MOUNT, SECRET, VOLUME, Cluster
from pipelines.engines.api import UnreachableError
from pipelines.engines.state import State
from pipelines.tasks import GPU, RETRIES, Submission, Task

_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
# Kubeflow's launcher shares the container, and would take our AWS_ variables for its own. start.py drops this prefix.
HIDDEN = "METAFAS_POD_"
TOKEN, COOKIE = "METAFAS_KUBEFLOW_TOKEN", "METAFAS_KUBEFLOW_COOKIE"
_SIGN_IN = f"Kubeflow wants you to sign in; put a token in {TOKEN}, or your browser's cookies in {COOKIE}"


def definition(submission: Submission) -> list[dict[str, Any]]:
    with _package(submission) as file:
        return list(YAML(typ="safe").load_all(file))


@contextmanager
def _package(submission: Submission) -> Iterator[Path]:
    @dsl.pipeline(name="metafas")  # type: ignore[untyped-decorator]
    def pipeline() -> None:
        steps: dict[str, dsl.PipelineTask] = {}
        for task in submission.tasks:
            steps[task.name] = _step(submission, task).after(*(steps[name] for name in task.after))

    with tempfile.TemporaryDirectory() as folder:
        compiler.Compiler().compile(pipeline, str(file := Path(folder, "pipeline.yaml")))
        yield file


def _step(submission: Submission, task: Task) -> dsl.PipelineTask:
    """Only the fields that Kubeflow 2.14 knows are set, since it refuses any other."""

    def plain(run: str):  # type: ignore[no-untyped-def]  # noqa: ANN202
        return dsl.ContainerSpec(task.image, submission.command(task, run), [])

    def reporting(run: str, metrics: dsl.Output[dsl.Metrics], report: dsl.Output[dsl.HTML]):  # type: ignore[no-untyped-def]  # noqa: ANN202
        more = ["--kubeflow", dsl.PIPELINE_TASK_EXECUTOR_INPUT_PLACEHOLDER, "--artefacts", metrics.path, report.path]
        return dsl.ContainerSpec(task.image, submission.command(task, run), more)

    function = reporting if task.reports else plain
    function.__name__ = task.name.replace("-", "_")
    # The run is named by Kubeflow's id, which is new for a clone too. That is filled in only as a whole input.
    step = dsl.container_component(function)(run=dsl.PIPELINE_JOB_ID_PLACEHOLDER).set_caching_options(False)
    step.set_retry(RETRIES, backoff_max_duration="52w")  # which counts from the first try, and is an hour by default
    step.set_cpu_request(f"{task.resources.cpu:g}")
    step.set_memory_request(task.resources.memory).set_memory_limit(task.resources.memory)
    for name, value in submission.environment.items():
        step.set_env_variable(HIDDEN + name, value)
    if submission.cluster.uses_secret:
        kubernetes.use_secret_as_env(step, SECRET, {key: HIDDEN + key for key in _KEYS})
    if task.reads_datasets:
        kubernetes.mount_pvc(step, VOLUME, MOUNT)
    if task.resources.gpu:
        step.set_accelerator_type(GPU).set_accelerator_limit(task.resources.gpu)
        kubernetes.add_toleration(step, key=GPU, operator="Exists", effect="NoSchedule")
    if (task.resources.gpu or 0) > 1:  # NCCL needs more than a pod's 64 MB
        kubernetes.empty_dir_mount(step, "shared", "/dev/shm", medium="Memory")
    for secret in step.platform_config.get("kubernetes", {}).get("secretAsEnv", []):
        secret.pop("optional", None)
    return step


@contextmanager
def _client(cluster: Cluster) -> Iterator[kfp.Client]:
    if not cluster.kubeflow:
        raise InputError(f"put the address of Kubeflow Pipelines in {CLUSTER}, as `kubeflow: URL`")
    in_a_notebook = Path(os.environ.get(KF_PIPELINES_SA_TOKEN_ENV) or KF_PIPELINES_SA_TOKEN_PATH).exists()
    try:
        with redirect_stdout(stderr):
            yield kfp.Client(
                host=cluster.kubeflow,
                namespace=cluster.namespace,
                existing_token=os.environ.get(TOKEN, "").strip() or None,
                cookies=os.environ.get(COOKIE, "").strip() or None,
                credentials=ServiceAccountTokenVolumeCredentials() if in_a_notebook else None,
                ssl_ca_cert=os.environ.get("SSL_CERT_FILE"),
            )
    except HTTPError, TimeoutError:
        raise UnreachableError(f"Kubeflow cannot be reached at {cluster.kubeflow}") from None
    except ApiException as error:
        if not error.status or error.status == 429 or error.status >= 500:
            raise UnreachableError(f"Kubeflow is not answering: {error.reason}") from None
        advice = f" {_SIGN_IN}, for the namespace {cluster.namespace}" if error.status in (401, 403) else ""
        raise InputError(f"Kubeflow refused: {error.reason}. {str(error.body)[:300]}{advice}") from None


def start(submission: Submission) -> str:
    """Returns Kubeflow's id for the run, which is its name in the bucket too."""
    with _package(submission) as file, _client(submission.cluster) as client:
        created = client.create_run_from_pipeline_package(
            str(file),
            run_name=submission.run,
            experiment_name="metafas",
            namespace=submission.cluster.namespace,
        )
    if not created.run_id:  # we were sent to a page for signing in
        raise InputError(_SIGN_IN)
    return str(created.run_id)


def stop(cluster: Cluster, run: str) -> None:
    with _client(cluster) as client:
        client.terminate_run(run)


def state(cluster: Cluster, run: str) -> State:
    with _client(cluster) as client:
        found = client.get_run(run)
    if not found.run_id:
        raise InputError(_SIGN_IN)
    tasks = (found.run_details and found.run_details.task_details) or []
    return State(
        found.state in ("SUCCEEDED", "SKIPPED", "FAILED", "CANCELED"),
        [task.display_name for task in tasks if task.state == "RUNNING"],
        [found.error.message] if found.error else [],
    )

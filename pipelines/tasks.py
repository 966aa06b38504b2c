"""What every engine is told: for each stage, a container and what it waits for."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

from pipelines.cluster import MOUNT, SECRET, VOLUME, Cluster, Resources
from pipelines.disk import disk_for
from pipelines.graph import Graph, Stage
from pipelines.plan import locked

START = ["python", "/opt/metafas/infra/start.py"]
RETRIES = 6  # after a kill or an eviction. Those count too, or a pod that outgrows its node would be tried for ever
PART = "-part"  # between a stage's slug and the number of one of its pods
GPU = "nvidia.com/gpu"
NO_PRIVILEGES = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}


class Task(NamedTuple):
    name: str
    after: list[str]
    image: str
    options: list[str]  # of `python -m pipelines.inside`
    resources: Resources
    reads_datasets: bool
    reports: bool = False


class Submission(NamedTuple):
    run: str
    snapshot: str
    environment: dict[str, str]  # how to reach the bucket, less the keys
    tasks: list[Task]
    cluster: Cluster

    def command(self, task: Task, run: str) -> list[str]:
        """`run` names the run, in the engine's own words if it has any."""
        return [*START, self.snapshot, run, task.name, *task.options]


def tasks_of(graph: Graph, cluster: Cluster, *, datasets: bool) -> list[Task]:
    """Stages are named by their slugs, in which no engine can find a placeholder to fill."""
    reporting = [stage.name for stage in graph.reporting()]
    lock = locked()

    def tasks(stage: Stage) -> list[Task]:
        resources = cluster.resources_of(stage)
        resources = replace(resources, disk=resources.disk or disk_for(graph, stage, lock))
        image = cluster.gpu_image if resources.gpu and cluster.gpu_image else cluster.image
        after, pods = [graph[name].slug for name in stage.after], resources.pods or 1
        options = [f"--cpu={resources.cpu}", f"--gpu={resources.gpu}", f"--parts={pods}"]
        whole = Task(stage.slug, after, image, options, resources, datasets)
        parts = [whole._replace(name=f"{stage.slug}{PART}{number}") for number in range(1, pods + 1) if pods > 1]
        return [*parts, whole._replace(after=after + [part.name for part in parts], reports=stage.name in reporting)]

    return [task for stage in graph.stages.values() for task in tasks(stage)]


def slug_of(task: str) -> str:
    """Of the stage that a task does, or does a part of."""
    return re.sub(f"{PART}[0-9]+$", "", task)


def container(submission: Submission, task: Task, run: str) -> dict[str, Any]:
    """As Kubernetes and Argo both take it. It meets the restricted Pod Security Standard."""
    limits = {"memory": task.resources.memory} | ({GPU: str(task.resources.gpu)} if task.resources.gpu else {})
    return {
        "name": "main",
        "image": task.image,
        "command": submission.command(task, run),
        "env": [{"name": name, "value": value} for name, value in submission.environment.items()],
        "envFrom": [{"secretRef": {"name": SECRET}}] if submission.cluster.uses_secret else [],
        "resources": {
            "requests": {"cpu": f"{task.resources.cpu:g}", "ephemeral-storage": task.resources.disk, **limits},
            "limits": limits,
        },
        "securityContext": NO_PRIVILEGES | {"readOnlyRootFilesystem": True},
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "volumeMounts": [
            {"name": "scratch", "mountPath": "/tmp"},
            *[{"name": "shared", "mountPath": "/dev/shm"}] * ((task.resources.gpu or 0) > 1),  # for NCCL
            *[{"name": "datasets", "mountPath": MOUNT, "readOnly": True}] * task.reads_datasets,
        ],
    }


def pod_settings(task: Task, cluster: Cluster) -> dict[str, Any]:
    """The user is the image's, or the one that a cluster such as OpenShift assigns."""
    user = {"runAsUser": cluster.user} if cluster.user else {}
    claim = {"name": "datasets", "persistentVolumeClaim": {"claimName": VOLUME, "readOnly": True}}
    shared = {"name": "shared", "emptyDir": {"medium": "Memory"}}
    return {
        "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}, **user},
        "volumes": [
            {"name": "scratch", "emptyDir": {}},
            *[claim] * task.reads_datasets,
            *[shared] * ((task.resources.gpu or 0) > 1),
        ],
        "tolerations": [{"key": GPU, "operator": "Exists", "effect": "NoSchedule"}] if task.resources.gpu else [],
    }

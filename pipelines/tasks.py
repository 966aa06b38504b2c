"""What every engine is told: for each stage, a container and what it waits for."""

from typing import Any, NamedTuple

from pipelines.cluster import MOUNT, SECRET, USER, VOLUME, Cluster, Resources
from pipelines.graph import Graph, Stage

START = ["python", "/opt/metafas/infra/start.py"]
RETRIES = 3
PART = "-part"  # between a stage's slug and the number of one of its pods
GPU = "nvidia.com/gpu"


class Task(NamedTuple):
    name: str
    after: list[str]
    image: str
    arguments: list[str]  # of `python -m pipelines.inside`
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
        return [*START, self.snapshot, run, *task.arguments]


def tasks_of(graph: Graph, cluster: Cluster, *, datasets: bool) -> list[Task]:
    """Stages are named by their slugs, in which no engine can find a placeholder to fill."""
    reporting = [stage.name for stage in graph.reporting()]

    def tasks(stage: Stage) -> list[Task]:
        resources = cluster.resources_of(stage)
        image = cluster.gpu_image if resources.gpu and cluster.gpu_image else cluster.image
        after, arguments = [graph[name].slug for name in stage.after], ["stage", stage.slug, f"--cpu={resources.cpu}"]
        whole, pods = Task(stage.slug, after, image, arguments, resources, datasets), resources.pods or 1
        parts = [
            whole._replace(name=f"{stage.slug}{PART}{number}", arguments=[*arguments, f"--part={number}/{pods}"])
            for number in range(1, pods + 1)
            if pods > 1
        ]
        return [*parts, whole._replace(after=after + [part.name for part in parts], reports=stage.name in reporting)]

    return [task for stage in graph.stages.values() for task in tasks(stage)]


def container(submission: Submission, task: Task, run: str) -> dict[str, Any]:
    """As Kubernetes and Argo both take it. It meets the restricted Pod Security Standard."""
    limits = {"memory": task.resources.memory} | ({GPU: str(task.resources.gpu)} if task.resources.gpu else {})
    return {
        "name": "main",
        "image": task.image,
        "command": submission.command(task, run),
        "env": [{"name": name, "value": value} for name, value in submission.environment.items()],
        "envFrom": [{"secretRef": {"name": SECRET}}],
        "resources": {"requests": {"cpu": f"{task.resources.cpu:g}", **limits}, "limits": dict(limits)},
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "volumeMounts": [
            {"name": "scratch", "mountPath": "/tmp"},
            *[{"name": "shared", "mountPath": "/dev/shm"}] * ((task.resources.gpu or 0) > 1),  # for NCCL
            *[{"name": "datasets", "mountPath": MOUNT, "readOnly": True}] * task.reads_datasets,
        ],
    }


def pod_settings(task: Task) -> dict[str, Any]:
    claim = {"name": "datasets", "persistentVolumeClaim": {"claimName": VOLUME, "readOnly": True}}
    shared = {"name": "shared", "emptyDir": {"medium": "Memory"}}
    return {
        "securityContext": {"runAsNonRoot": True, "runAsUser": USER, "seccompProfile": {"type": "RuntimeDefault"}},
        "volumes": [
            {"name": "scratch", "emptyDir": {}},
            *[claim] * task.reads_datasets,
            *[shared] * ((task.resources.gpu or 0) > 1),
        ],
        "tolerations": [{"key": GPU, "operator": "Exists", "effect": "NoSchedule"}] if task.resources.gpu else [],
    }

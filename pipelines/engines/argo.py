"""An Argo Workflow. Argo 4 allows 200 templates and 200 tasks a DAG, so stages share templates and come in groups."""

import base64
import gzip
import json
from contextlib import suppress
from typing import Any

from pipelines.cluster import ARGO_ACCOUNT, Cluster
from pipelines.engines.api import call
from pipelines.engines.pods import RUN, STAGE, Pods
from pipelines.engines.state import STUCK, State
from pipelines.pod import FAILED
from pipelines.tasks import NO_PRIVILEGES, RETRIES, Submission, Task, container, pod_settings

ENTRY, MOST_TASKS = "metafas-graph", 200
EXECUTOR_USER = 8737  # as in Argo's own images


def definition(submission: Submission) -> list[dict[str, Any]]:
    """The run takes the workflow's name, so a resubmitted workflow is a new run."""
    templates: list[dict[str, Any]] = []
    groups: list[dict[str, Any]] = []
    for first in range(0, len(submission.tasks), MOST_TASKS):
        tasks, steps = submission.tasks[first : first + MOST_TASKS], []
        for task in tasks:
            if (template := _template(submission, task)) not in templates:
                templates.append(template)
            steps.append(
                {
                    "name": task.name,
                    "template": f"pod-{templates.index(template)}",
                    "arguments": {"parameters": [{"name": "task", "value": task.name}]},
                    # The tasks are in order, so any others lie in the groups that this one waits for.
                    "dependencies": [other.name for other in tasks if other.name in task.after],
                }
            )
        groups.append({"name": f"group-{len(groups)}", "dag": {"tasks": steps, "failFast": False}})
    names = [group["name"] for group in groups]
    in_turn = [{"name": name, "template": name, "dependencies": names[:n][-1:]} for n, name in enumerate(names)]
    workflow = {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Workflow",
        "metadata": {"name": submission.run, "namespace": submission.cluster.namespace},
        "spec": {
            "entrypoint": ENTRY,
            "serviceAccountName": ARGO_ACCOUNT,
            "templates": [
                {"name": ENTRY, "dag": {"tasks": in_turn}},
                *groups,
                *({"name": f"pod-{number}", **template} for number, template in enumerate(templates)),
            ],
        },
    }
    return [workflow]


def _template(submission: Submission, task: Task) -> dict[str, Any]:
    cluster, task = submission.cluster, task._replace(name="{{inputs.parameters.task}}")
    # Argo adds these two containers with no security context, and from an image that runs as root.
    executor = {"securityContext": NO_PRIVILEGES | {"runAsUser": cluster.user or EXECUTOR_USER}}
    patch: dict[str, Any] = {
        "initContainers": [{"name": "init"} | executor],
        "containers": [{"name": "wait"} | executor],
    }
    if cluster.gpu_runtime_class and task.resources.gpu:
        patch["runtimeClassName"] = cluster.gpu_runtime_class
    return {
        "inputs": {"parameters": [{"name": "task"}]},
        "metadata": {"labels": {RUN: "{{workflow.name}}", STAGE: task.name}},
        "container": container(submission, task, "{{workflow.name}}"),
        **pod_settings(task, cluster),
        "retryStrategy": {
            "limit": str(RETRIES),
            "retryPolicy": "Always",
            "expression": f'lastRetry.exitCode != "{FAILED}"',
        },
        "podSpecPatch": json.dumps(patch),
    }


def _path(cluster: Cluster) -> str:
    return f"/apis/argoproj.io/v1alpha1/namespaces/{cluster.namespace}/workflows"


def start(submission: Submission) -> str:
    call("POST", _path(submission.cluster), definition(submission)[0])
    return submission.run


def stop(cluster: Cluster, run: str) -> None:
    call("DELETE", f"{_path(cluster)}/{run}")


def state(cluster: Cluster, run: str) -> State:
    if not (workflow := call("GET", f"{_path(cluster)}/{run}")):
        return State(ended=True)
    status, pods = workflow.get("status") or {}, Pods(cluster.namespace, run)
    # A pod that was refused, as by a quota or a policy, is told of only in the workflow.
    problems = pods.problems + [
        f"{name}: {node['message']}"
        for node in _nodes(status)
        if node["type"] == "Pod" and node.get("message")
        if (name := node["displayName"].partition("(")[0]) not in pods.started
    ]
    if not status:
        problems.append(f"the workflow {STUCK} until Argo's controller takes it up")
    if status.get("message"):
        problems.append(status["message"])
    return State(status.get("phase") in ("Succeeded", "Failed", "Error"), pods.running, problems)


def _nodes(status: dict[str, Any]) -> list[dict[str, Any]]:
    """Past 1 MB they are compressed. None are found if Argo was told to use another format than gzip, or a database."""
    nodes = status.get("nodes") or {}
    if packed := status.get("compressedNodes"):
        with suppress(gzip.BadGzipFile):
            nodes = json.loads(gzip.decompress(base64.b64decode(packed)))
    return list(nodes.values())

"""What a run's pods say of themselves, whether a Job or Argo made them."""

from collections.abc import Iterator
from typing import Any

from pipelines.engines.api import call
from pipelines.engines.state import STUCK

RUN, STAGE = "metafas/run", "metafas/stage"  # labels
# Reasons for which a pod would wait for ever.
HOPELESS = {"InvalidImageName", "ErrImageNeverPull", "ImagePullBackOff", "CreateContainerConfigError"}


class Pods:
    def __init__(self, namespace: str, run: str) -> None:
        pods = call("GET", f"/api/v1/namespaces/{namespace}/pods", labelSelector=f"{RUN}={run}")["items"]
        statuses = [(pod["metadata"]["labels"][STAGE], pod["status"]) for pod in pods]
        self.started = {name for name, _ in statuses}
        self.running = [name for name, status in statuses if status["phase"] == "Running"]
        self.problems = [f"{name}: {text}" for name, status in statuses for text in _problems(status)]


def _problems(status: dict[str, Any]) -> Iterator[str]:
    if status.get("reason") == "Evicted":
        yield f"a pod was evicted: {status.get('message', '').strip()} See `resources` in infra/cluster.yaml"
    for condition in status.get("conditions", []):
        if condition.get("reason") == "Unschedulable":
            hopeless = "persistentvolumeclaim" in condition["message"].lower()
            yield f"{STUCK if hopeless else 'waiting for a node with its `resources`'}: {condition['message']}"
    for reported in (*status.get("initContainerStatuses", []), *status.get("containerStatuses", [])):
        waiting, ended = (reported["state"].get(name, {}) for name in ("waiting", "terminated"))
        if waiting.get("reason") in HOPELESS:
            yield f"{STUCK} ({waiting['reason']}): {waiting.get('message', '')}"
        if ended.get("exitCode"):
            last_words = ended.get("message", "").strip().rpartition("\n")[2]
            yield f"a pod ended with {ended['exitCode']} ({ended.get('reason')}). {last_words}"

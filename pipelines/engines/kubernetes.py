"""Plain Jobs: a suspended one for each stage, and a driver in the cluster that releases each in its turn."""

from typing import Any

from metafas.errors import InputError
from pipelines.cluster import ACCOUNT, DRIVER_ACCOUNT, Cluster, Resources
from pipelines.engines.api import call
from pipelines.engines.pods import RUN, STAGE, Pods
from pipelines.engines.state import STUCK, State
from pipelines.pod import FAILED
from pipelines.tasks import RETRIES, Submission, Task, container, pod_settings

DRIVER = "metafas-driver"
KEPT = 7 * 86400  # seconds for which finished Jobs and their logs stay


def definition(submission: Submission) -> list[dict[str, Any]]:
    """The driver comes last, so that it finds every stage's Job."""
    cluster, small = submission.cluster, Resources(cpu=0.1, memory="512Mi", disk="1Gi", gpu=0)
    driver = Task(DRIVER, [], cluster.image, [f"--drive={cluster.namespace}"], small, reads_datasets=False)
    return [_job(submission, task) for task in [*submission.tasks, driver]]


def _job(submission: Submission, task: Task) -> dict[str, Any]:
    drives, labels = task.name == DRIVER, {RUN: submission.run, STAGE: task.name}
    runtime = submission.cluster.gpu_runtime_class
    return {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {
            "name": f"{submission.run}-{task.name}",
            "namespace": submission.cluster.namespace,
            "labels": labels,
            "annotations": {"metafas/after": " ".join(task.after)},
        },
        "spec": {
            "suspend": not drives,
            "backoffLimit": RETRIES,
            "ttlSecondsAfterFinished": KEPT,
            "podFailurePolicy": {
                "rules": [{"action": "FailJob", "onExitCodes": {"operator": "In", "values": [FAILED]}}]
            },
            "template": {
                "metadata": {"labels": dict(labels)},
                "spec": {
                    "restartPolicy": "Never",
                    "serviceAccountName": DRIVER_ACCOUNT if drives else ACCOUNT,
                    "automountServiceAccountToken": drives,
                    "containers": [container(submission, task, submission.run)],
                    **pod_settings(task, submission.cluster),
                    **({"runtimeClassName": runtime} if runtime and task.resources.gpu else {}),
                },
            },
        },
    }


def start(submission: Submission) -> str:
    try:
        for job in definition(submission):
            call("POST", jobs_path(submission.cluster.namespace), job)
    except InputError, KeyboardInterrupt:
        stop(submission.cluster, submission.run)
        raise
    return submission.run


def stop(cluster: Cluster, run: str) -> None:
    call("DELETE", jobs_path(cluster.namespace), labelSelector=f"{RUN}={run}", propagationPolicy="Background")


def state(cluster: Cluster, run: str) -> State:
    jobs, pods = jobs_of(cluster.namespace, run), Pods(cluster.namespace, run)
    running, problems = pods.running, pods.problems
    problems += [f"{name}: its Job failed" for name, job in jobs.items() if ending(job) == "Failed" and name != DRIVER]
    for name in (name for name, job in jobs.items() if name not in pods.started and not job["spec"]["suspend"]):
        selector = f"involvedObject.name={run}-{name},reason=FailedCreate"  # by a quota, a policy or a missing account
        for event in call("GET", f"/api/v1/namespaces/{cluster.namespace}/events", fieldSelector=selector)["items"][:1]:
            queues = "exceeded quota" in event["message"] and len(running) > 1
            problems.append(f"{name}: {'waiting' if queues else STUCK}: {event['message']}")
    ended = DRIVER not in jobs or bool(ending(jobs[DRIVER]))
    for job in jobs.values():
        if ended and job["spec"]["suspend"]:  # a driver that could not start has left these behind
            call("DELETE", f"{jobs_path(cluster.namespace)}/{job['metadata']['name']}", propagationPolicy="Background")
    return State(ended, running, problems)


def jobs_path(namespace: str) -> str:
    return f"/apis/batch/v1/namespaces/{namespace}/jobs"


def jobs_of(namespace: str, run: str) -> dict[str, dict[str, Any]]:
    """By the slugs of their stages."""
    jobs = call("GET", jobs_path(namespace), labelSelector=f"{RUN}={run}")["items"]
    return {job["metadata"]["labels"][STAGE]: job for job in jobs}


def ending(job: dict[str, Any]) -> str:
    """Complete, Failed or nothing."""
    met = [condition["type"] for condition in job["status"].get("conditions", []) if condition["status"] == "True"]
    return next((kind for kind in met if kind in ("Complete", "Failed")), "")

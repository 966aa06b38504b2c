"""Release each stage's Job once its inputs are made. It keeps no state, so Kubernetes may restart it at any time."""

import re
import time

from botocore.exceptions import BotoCoreError

from metafas.runtime.progress import say
from pipelines.engines.api import UnreachableError, call
from pipelines.engines.kubernetes import ending, jobs_of, jobs_path
from pipelines.graph import Graph
from pipelines.run import Run
from pipelines.tasks import PART

PAUSE, OUTAGE = 1.0, 1800.0  # seconds between looks, and for which the cluster or the bucket may be away


def drive(graph: Graph, run: Run, namespace: str) -> bool:
    """Returns whether every stage finished. After a failure, stages that do not depend on it still run."""
    answered = time.monotonic()
    while True:
        try:
            if not _advance(graph, run, namespace):
                return run.done().keys() == graph.stages.keys()
            answered = time.monotonic()
        except (UnreachableError, OSError, BotoCoreError):
            if time.monotonic() - answered > OUTAGE:
                raise
        time.sleep(PAUSE)


def _advance(graph: Graph, run: Run, namespace: str) -> bool:
    """Returns whether anything is still to come. A Job that is not needed is deleted, so it starts no pod."""
    jobs = jobs_of(namespace, run.name)
    done, lost, active = run.done(), set[str](), False  # read after the Jobs, as a pod ends only once its stage is done
    for stage in graph.stages.values():
        job, ready = jobs.get(stage.slug), all(name in done for name in stage.after)
        parts = {name: job for name, job in jobs.items() if re.fullmatch(rf"{stage.slug}{PART}\d+", name)}
        waiting = [name for name in (*parts, stage.slug) if name in jobs and jobs[name]["spec"]["suspend"]]
        if stage.name in done or (stage.slug in waiting and ready and run.reuse(stage)):
            pass
        elif not job or ending(job) or lost & set(stage.after):
            lost.add(stage.name)
        else:
            active = True
            # The stage's own pod does whatever a failed part has left.
            for name in (name for name in waiting if ready and (name in parts or all(map(ending, parts.values())))):
                say(f"{name}: starting")
                call("PATCH", f"{jobs_path(namespace)}/{run.name}-{name}", {"spec": {"suspend": False}})
            continue
        for name in waiting:
            call("DELETE", f"{jobs_path(namespace)}/{run.name}-{name}", propagationPolicy="Background")
    return active

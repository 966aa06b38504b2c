"""Release each stage's Job once its inputs are made. It keeps no state, so Kubernetes may restart it at any time."""

import time

from botocore.exceptions import BotoCoreError

from metafas.runtime.progress import say
from metafas.runtime.sorting import grouped
from pipelines.engines.api import UnreachableError, call
from pipelines.engines.kubernetes import ending, jobs_of, jobs_path
from pipelines.graph import Graph
from pipelines.run import Run
from pipelines.tasks import slug_of

PAUSE, OUTAGE = 1.0, 1800.0  # seconds between looks, and for which the cluster or the bucket may be away


def drive(graph: Graph, run: Run, namespace: str) -> bool:
    """Returns whether every stage finished. After a failure, stages that do not depend on it still run."""
    answered = time.monotonic()
    while True:
        try:
            finished, active = _advance(graph, run, namespace)
            if not active:
                return finished == graph.stages.keys()
            answered = time.monotonic()
        except UnreachableError, OSError, BotoCoreError:
            if time.monotonic() - answered > OUTAGE:
                raise
        time.sleep(PAUSE)


def _advance(graph: Graph, run: Run, namespace: str) -> tuple[set[str], bool]:
    """The finished stages, and whether more are to come. A Job that is not needed is deleted, so it starts no pod."""
    jobs, marked = jobs_of(namespace, run.name), run.marked()  # in this order, as a pod marks its stage before it ends
    finished, lost, active = set[str](), set[str](), False
    parts_of = grouped(jobs, slug_of)
    for stage in graph.stages.values():
        job, ready = jobs.get(stage.slug), finished.issuperset(stage.after)
        parts = {name: jobs[name] for name in parts_of.get(stage.slug, []) if name != stage.slug}
        waiting = [name for name in (*parts, stage.slug) if name in jobs and jobs[name]["spec"]["suspend"]]
        # A mark counts only once the Job has ended or gone, since an earlier run of this name may have left it.
        settled = stage.name in marked and (not job or ending(job) == "Complete")
        if ready and (settled or (stage.slug in waiting and run.reuse(stage))):
            finished.add(stage.name)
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
    return finished, active

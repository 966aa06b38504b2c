"""Send the project to a cluster, follow the run, and bring its results back."""

import time
from dataclasses import replace
from importlib import import_module
from types import ModuleType

from dvc.utils.serialize import dump_yaml

from metafas.errors import InputError, needing
from metafas.runtime.outputs import WORK
from metafas.runtime.progress import say
from metafas.settings.loading import load
from metafas.settings.params import Params
from pipelines.bucket import Bucket
from pipelines.cluster import Cluster
from pipelines.engines.api import UnreachableError
from pipelines.engines.state import STUCK
from pipelines.graph import Graph
from pipelines.plan import LOCK, locked
from pipelines.run import Run, new_name
from pipelines.snapshot import datasets, upload_snapshot
from pipelines.tasks import Submission, slug_of, tasks_of

LAST = WORK / "last-submission"
PAUSE, PATIENCE = 2.0, 45.0  # seconds
NOT_UPLOADED = "s3://not-uploaded/compile-with-upload"


def engine_named(name: str) -> ModuleType:
    with needing("kfp" if name == "kfp" else "cluster"):
        return import_module(f"pipelines.engines.{name}")


def prepare(graph: Graph, cluster: Cluster, bucket: Bucket | None) -> Submission:
    """With a bucket, this uploads the project's snapshot."""
    load(Params)  # a bad setting is found here, and not in a pod
    tasks = tasks_of(graph, cluster, datasets=bool(datasets() or cluster.prnet))
    config = bucket.config if bucket else {}
    where = {
        "AWS_ENDPOINT_URL_S3": cluster.endpoint or config.get("endpointurl"),
        "AWS_DEFAULT_REGION": config.get("region"),
    }
    snapshot = upload_snapshot(graph, cluster, bucket) if bucket else NOT_UPLOADED
    return Submission(new_name(), snapshot, {name: value for name, value in where.items() if value}, tasks, cluster)


def start(graph: Graph, cluster: Cluster, bucket: Bucket, engine: str) -> str:
    """Returns the run's name. The bucket keeps all that is needed to follow it from another machine."""
    submission = prepare(graph, cluster, bucket)
    name: str = engine_named(engine).start(submission)
    stages = {stage.name: stage.slug for stage in graph.stages.values()}
    bucket.write(
        f"runs/{name}/run.json",
        {"engine": engine, "handle": name, "namespace": cluster.namespace, "stages": stages},
    )
    LAST.parent.mkdir(exist_ok=True)
    LAST.write_text(name, encoding="utf-8")
    return name


class Submitted:
    """A run that was started before, by default the last from this project."""

    def __init__(self, cluster: Cluster, bucket: Bucket, name: str | None) -> None:
        if not name and not LAST.exists():
            raise InputError("nothing has been submitted from here; name the run")
        self.run = Run(bucket, name or LAST.read_text(encoding="utf-8"))
        if not (facts := bucket.read(f"runs/{self.run.name}/run.json")):
            raise InputError(f"the bucket knows no run named {self.run.name}")
        self._cluster = replace(cluster, namespace=facts["namespace"])
        self._engine, self._handle, self._slugs = engine_named(facts["engine"]), facts["handle"], facts["stages"]

    def stop(self) -> None:
        self._engine.stop(self._cluster, self._handle)

    def follow(self) -> None:
        """Tell of each stage as it starts and ends, until the run has ended. A failed run is an error."""
        told, moving = set[str](), time.monotonic()

        def tell(message: str) -> None:
            if message not in told:
                told.add(message)
                say(message)

        while len(self.run.done()) < len(self._slugs):
            try:
                state = self._engine.state(self._cluster, self._handle)
            except UnreachableError as error:
                tell(f"{error}. Trying again")
            else:
                self._tell_finished(told)
                for name, slug in self._slugs.items():
                    if slug in map(slug_of, state.running) and name not in told:
                        tell(f"{name}: running")
                for problem in state.problems:
                    tell(problem)
                if state.ended:
                    break
                if not any(STUCK in problem for problem in state.problems):
                    moving = time.monotonic()
                elif time.monotonic() - moving > PATIENCE:
                    raise InputError(f"{self.run.name} is stuck, as above. Mend that and `attach`, or `stop` it")
            time.sleep(PAUSE)
        self._tell_finished(told)
        if unfinished := self._slugs.keys() - self.run.done().keys():
            for name, log in self.run.failures().items():
                say(f"\n{name} failed:\n{log}\n")
            raise InputError(f"{self.run.name} ended with {len(unfinished)} stages unfinished; the rest will be reused")

    def _tell_finished(self, told: set[str]) -> None:
        for number, (name, done) in enumerate(self.run.done().items(), 1):
            if name not in told:
                told.add(name)
                say(f"[{number}/{len(self._slugs)}] {name}: {'computed' if done.computed else 'reused'}")

    def bring_back(self) -> list[str]:
        """Write dvc.lock and fetch the metrics and the report. Returns the pages to open."""
        entries = {name: self.run.done()[name].entry for name in self._slugs}
        WORK.mkdir(exist_ok=True)
        dump_yaml(partial := WORK / LOCK.name, {"schema": "2.0", "stages": locked() | entries})
        partial.replace(LOCK)
        graph = Graph()
        # `dvc pull` passes over outputs with `cache: false`.
        uncached = {out.def_path for stage in graph.stages.values() for out in stage.dvc.outs if not out.use_cache}
        outs = [out for entry in entries.values() for out in entry.get("outs", []) if out["path"] in uncached]
        self.run.bucket.download(self.run.bucket.files(outs))
        if reporting := [stage for stage in graph.reporting() if stage.name in entries]:
            graph.repo.pull([stage.name for stage in reporting], force=True)
        return [stage.meta["page"] for stage in reporting if "page" in stage.meta]

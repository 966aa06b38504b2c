"""One submission's progress. It lies in the bucket, so that pods, the driver and any submitter see the same."""

import secrets
import time
from typing import NamedTuple
from urllib.parse import quote, unquote

from metafas.errors import InputError
from pipelines.bucket import Bucket, Entry
from pipelines.graph import Stage
from pipelines.records import Records


class Done(NamedTuple):
    entry: Entry
    computed: bool  # and not reused


def new_name() -> str:
    return f"metafas-{time.strftime('%y%m%d', time.gmtime())}-{secrets.token_hex(4)}"


class Run:
    def __init__(self, bucket: Bucket, name: str) -> None:
        self.name, self.bucket, self.records = name, bucket, Records(bucket)
        self._folder, self._done = f"runs/{name}", dict[str, Done]()

    def marked(self) -> set[str]:
        """The stages that have finished under this name. An earlier run of the same name may have left some."""
        return set(self._stages("done"))

    def done(self) -> dict[str, Done]:
        """What those made, for whoever follows the run. No stage is reused by it."""
        for stage in sorted(self.marked() - self._done.keys()):
            self._done[stage] = Done(*self.bucket.read(self._file("done", stage)))
        return self._done

    def finish(self, stage: Stage, done: Done) -> Done:
        self.bucket.write(self._file("done", stage.name), done)
        return done

    def upstream(self, stage: Stage) -> list[Entry]:
        """Each was marked anew by the pod or driver that this stage has waited for."""
        marks = {name: self.bucket.read(self._file("done", name)) for name in stage.after}
        if waiting := [name for name, mark in marks.items() if not mark]:
            raise InputError(f"{stage.name} was started before {waiting[0]} had finished")
        return [Done(*mark).entry for mark in marks.values()]

    def reuse(self, stage: Stage) -> Done | None:
        """Finish the stage with the result that is recorded for its key, if there is one."""
        entry = None if stage.always_runs else self.records.find(self.records.key(stage, self.upstream(stage)))
        return self.finish(stage, Done(entry, computed=False)) if entry else None

    def fail(self, stage: str, log: str) -> None:
        self.bucket.write(self._file("failed", stage), log)

    def failures(self) -> dict[str, str]:
        """The end of the log of each stage that failed and did not then succeed."""
        failed = sorted(set(self._stages("failed")) - self.marked())
        return {stage: self.bucket.read(self._file("failed", stage)) for stage in failed}

    def _file(self, kind: str, stage: str) -> str:
        return f"{self._folder}/{kind}/{quote(stage, safe='')}"

    def _stages(self, kind: str) -> list[str]:
        return list(map(unquote, self.bucket.names(f"{self._folder}/{kind}")))

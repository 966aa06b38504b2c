"""One stage in one container: reuse its result, or fetch its inputs, run it and publish what it made."""

import json
import os
import re
import subprocess
import sys
from collections import deque

from dvc.stage.serialize import to_single_stage_lockfile

from metafas.errors import InputError
from metafas.runtime.per_file import PART_VARIABLE
from metafas.runtime.progress import say
from pipelines.graph import Stage
from pipelines.mirror import mirrored
from pipelines.run import Done, Run
from pipelines.supplying import supplied

FAILED = 3  # the exit status of a fault that another try would only repeat
LOG_LINES = 100


class StageError(Exception):
    def __init__(self, log: str, *, killed: bool) -> None:
        super().__init__(log)
        self.killed = killed


def finish_stage(run: Run, stage: Stage) -> Done:
    if done := run.reuse(stage):
        say(f"{stage.name}: reused")
        return done
    _compute(run, stage, {})
    for out in stage.dvc.outs:
        out.use_cache = True  # whatever dvc.yaml says, since later pods need it
    with stage.dvc.repo.lock:
        stage.dvc.save_outs()
        stage.dvc.commit()
    entry = json.loads(json.dumps(to_single_stage_lockfile(stage.dvc), default=str))
    run.bucket.upload(run.bucket.lacking(entry))
    # The record comes last, so a pod that is killed before it leaves nothing that passes for a result.
    return run.finish(stage, Done(entry if stage.always_runs else run.records.add(entry), computed=True))


def do_part(run: Run, stage: Stage, part: str) -> None:
    """Do a share of the stage's files, such as 2/8. Its own pod then finds them in the work folder."""
    if not run.reuse(stage):
        _compute(run, stage, {PART_VARIABLE: part})


def _compute(run: Run, stage: Stage, variables: dict[str, str]) -> None:
    try:
        run.records.describe_inputs(stage, inputs := run.records.inputs(stage, run.upstream(stage)))
        with supplied(run.bucket, stage, inputs) as supplier, mirrored(run.bucket, stage):
            _execute(stage, variables | supplier)
    except FileNotFoundError:
        raise InputError("an input has just been deleted from the bucket; submit again to make it anew") from None


def _execute(stage: Stage, variables: dict[str, str]) -> None:
    """The command gets no keys, so it cannot print them."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")} | variables
    log: deque[str] = deque(maxlen=LOG_LINES)
    for command in [stage.dvc.cmd] if isinstance(stage.dvc.cmd, str) else stage.dvc.cmd:
        say(f"> {command}")
        with subprocess.Popen(
            command, shell=True, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
        ) as process:
            assert process.stdout
            for line in process.stdout:
                print(line, end="", file=sys.stderr, flush=True)
                if not re.search(r"done, \S+ left$|^$", line):
                    log.append(line[:2000])
        if status := process.returncode:
            killed = status < 0 or status > 128
            cause = "was killed, perhaps for want of memory" if killed else f"ended with the status {status}"
            raise StageError(f"{''.join(log)}`{command}` {cause}", killed=killed)

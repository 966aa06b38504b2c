"""Time programs as users start them."""

import subprocess
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryFile

from benchmarks.race import OURS, TURNS, Job, Peak, Row, peak_of, race, row

ROOT = Path(__file__).parents[1]
Command = Sequence[str | Path]


def commands(folder: Path, *lines: Command, afresh: Sequence[Path] = ()) -> Job:
    """They run in turn, after the folders `afresh` are removed."""

    def job() -> Peak:
        for old in afresh:
            rmtree(old, ignore_errors=True)
        return Peak(max(run(folder, line) for line in lines))

    return job


def alone(name: str, work: str, folder: Path, *lines: Command, afresh: Sequence[Path] = (), turns: int = TURNS) -> Row:
    """The row of work that has no peer."""
    return row(name, work, race({OURS: partial(commands, folder, *lines, afresh=afresh)}, turns, warm_up=False))


def run(folder: Path, line: Command) -> int:
    """Returns the peak memory of its first process."""
    peak = 0
    with subprocess.Popen(line, cwd=folder, stdout=subprocess.DEVNULL, stderr=(log := TemporaryFile())) as process, log:
        while process.poll() is None:
            peak = max(peak, peak_of(process.pid))
            time.sleep(0.005)
        if process.returncode:
            log.seek(0)
            raise RuntimeError(f"{line} failed: {log.read().decode()}")
    return peak

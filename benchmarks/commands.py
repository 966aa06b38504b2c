"""Time programs as users start them."""

import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryFile

from benchmarks.race import Job, Peak, peak_of

ROOT = Path(__file__).parents[1]
Command = Sequence[str | Path]


def commands(folder: Path, *lines: Command, afresh: Sequence[Path] = ()) -> Job:
    """They run in turn, after the folders `afresh` are removed."""

    def job() -> Peak:
        for old in afresh:
            rmtree(old, ignore_errors=True)
        return Peak(max(run(folder, line) for line in lines))

    return job


def run(folder: Path, line: Command) -> int:
    """Returns its peak memory."""
    peak = 0
    with subprocess.Popen(line, cwd=folder, stdout=subprocess.DEVNULL, stderr=(log := TemporaryFile())) as process, log:
        while process.poll() is None:
            peak = max(peak, peak_of(process.pid))
            time.sleep(0.01)
        if process.returncode:
            log.seek(0)
            raise RuntimeError(f"{line} failed: {log.read().decode()}")
    return peak

"""Time several ways of doing one job, each in a process of its own, taking turns."""

import multiprocessing
import os
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

Job = Callable[[], object]  # if it runs other programs, it returns their `Peak`
Side = Callable[[], Job]  # sets a job up, which is not timed
Row = dict[str, Any]
_job: Job


class Peak(int):
    """Bytes of memory."""


class Timing(NamedTuple):
    seconds: float  # the median
    bytes: int  # at the peak: the whole process's, or on a GPU the allocator's
    first_seconds: float  # of the warm-up, which includes any compiling


def race(sides: Mapping[str, Side], rounds: int, *, warm_up: bool = True) -> dict[str, Timing]:
    with ExitStack() as stack:
        spawn = multiprocessing.get_context("spawn")
        workers = {name: stack.enter_context(ProcessPoolExecutor(1, spawn)) for name in sides}
        for ready in [workers[name].submit(_set_up, side) for name, side in sides.items()]:
            ready.result()
        turns = [
            {name: worker.submit(_run).result() for name, worker in workers.items()} for _ in range(warm_up + rounds)
        ]
    return {
        name: Timing(statistics.median(turn[name][0] for turn in turns[warm_up:]), turns[-1][name][1], first[0])
        for name, first in turns[0].items()
    }


def row(name: str, work: str, peer: str, ours: Timing, theirs: Timing | None) -> Row:
    return {
        "name": name,
        "work": work,
        "peer": peer,
        "speedup": theirs and theirs.seconds / ours.seconds,
        "memory_ratio": theirs and ours.bytes / theirs.bytes,
        **ours._asdict(),
        **{f"peer_{key}": value for key, value in (theirs._asdict() if theirs else {}).items()},
    }


def peak_of(process: int) -> int:
    """Not from `getrusage`, which starts at the peak of the parent. It is 0 once the process has ended."""
    return 1024 * int((Path(f"/proc/{process}/status").read_text().partition("VmHWM:")[2] or "0").split()[0])


def _set_up(side: Side) -> None:
    global _job
    _job = side()


def _run() -> tuple[float, int]:
    start, result = time.perf_counter(), _job()
    if not (torch := sys.modules.get("torch")) or not torch.cuda.is_initialized():
        return time.perf_counter() - start, int(result) if isinstance(result, Peak) else peak_of(os.getpid())
    torch.cuda.synchronize()
    return time.perf_counter() - start, torch.cuda.max_memory_allocated()

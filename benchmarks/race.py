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
OURS, TURNS = "ours", 3
_job: Job


class Peak(int):
    """Bytes of memory."""


class Timing(NamedTuple):
    turns: list[float]  # seconds
    bytes: int  # at the peak: the whole process's, or on a GPU the allocator's
    first_seconds: float  # of the first call, which includes any compiling

    @property
    def seconds(self) -> float:
        return statistics.median(self.turns)

    def as_dict(self) -> dict[str, Any]:
        return {"seconds": self.seconds, **self._asdict()}


def race(sides: Mapping[str, Side], turns: int = TURNS, *, warm_up: bool = True) -> dict[str, Timing]:
    with ExitStack() as stack:
        spawn = multiprocessing.get_context("spawn")
        workers = {name: stack.enter_context(ProcessPoolExecutor(1, spawn)) for name in sides}
        for ready in [workers[name].submit(_set_up, side) for name, side in sides.items()]:
            ready.result()
        calls = [
            {name: worker.submit(_run).result() for name, worker in workers.items()} for _ in range(warm_up + turns)
        ]
    return {
        name: Timing([call[name][0] for call in calls[warm_up:]], max(call[name][1] for call in calls), first[0])
        for name, first in calls[0].items()
    }


def row(name: str, work: str, timings: Mapping[str, Timing]) -> Row:
    """Its speedup is against the fastest peer. `peers` has each of them, with the speedups of the single turns."""
    ours = timings[OURS]
    peers: list[dict[str, Any]] = [
        {
            "peer": peer,
            "speedup": theirs.seconds / ours.seconds,
            "speedups": [their / our for their, our in zip(theirs.turns, ours.turns, strict=True)],
            "memory_ratio": ours.bytes / theirs.bytes if theirs.bytes else None,
            **theirs.as_dict(),
        }
        for peer, theirs in timings.items()
        if peer != OURS
    ]
    peers.sort(key=lambda peer: peer["speedup"])
    fastest = {key: peers[0][key] if peers else None for key in ("peer", "speedup", "memory_ratio")}
    return {"name": name, "work": work, **fastest, **ours.as_dict(), "peers": peers}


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

"""Run this program as several processes: those that torchrun started, or else copies on this machine."""

import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import torch
from torch import distributed

_MEETING = "METAFAS_RENDEZVOUS"


def process_count(device: str, asked: int | None) -> int:
    """By default, one for each GPU."""
    gpus = torch.cuda.device_count() if device in ("auto", "cuda") else 0
    return asked or gpus or 1


@contextmanager
def joined(count: int) -> Iterator[int]:
    """Yields this process's rank. Copies meet through a file and on loopback, so they open no port to the network."""
    if "TORCHELASTIC_RUN_ID" not in os.environ and _MEETING not in os.environ and count == 1:
        yield 0
        return
    with ExitStack() as stack:
        if _MEETING in os.environ:
            threading.Thread(target=_end_with_parent, daemon=True).start()
        elif "TORCHELASTIC_RUN_ID" not in os.environ:
            _start_copies(count, Path(stack.enter_context(tempfile.TemporaryDirectory()), "meeting"))
        rank, size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
        backend = "cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo"
        distributed.init_process_group(backend, os.environ.get(_MEETING, "env://"), rank=rank, world_size=size)
        yield rank
        distributed.destroy_process_group()


def _start_copies(count: int, meeting: Path) -> None:
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    os.environ |= {_MEETING: meeting.as_uri(), "GLOO_SOCKET_IFNAME": loopback, "NCCL_SOCKET_IFNAME": loopback}
    os.environ |= {"WORLD_SIZE": str(count), "LOCAL_WORLD_SIZE": str(count), "RANK": "0", "LOCAL_RANK": "0"}
    for rank in map(str, range(1, count)):
        environment = os.environ | {"RANK": rank, "LOCAL_RANK": rank}
        copy = subprocess.Popen([sys.executable, *sys.orig_argv[1:]], env=environment, stdin=subprocess.PIPE)
        threading.Thread(target=_end_if_it_fails, args=[copy], daemon=True).start()


# A process that waits for a dead one cannot be interrupted, so these end it outright.
def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


def _end_if_it_fails(copy: subprocess.Popen[bytes]) -> None:
    if status := copy.wait():
        print(f"error: another process of this stage ended with the status {status}", file=sys.stderr, flush=True)
        os._exit(128 - status if status < 0 else status)

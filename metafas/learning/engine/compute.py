"""Where the arithmetic runs."""

import ctypes
import os
import platform
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, distributed

from metafas.errors import InputError

MOST_LANES = 8  # beyond this, threads mostly wait for the interpreter
_KEEP_FREED_MEMORY = {-1: 2**30, -2: 2**26, -3: 2**25}  # glibc's M_TRIM_THRESHOLD, M_TOP_PAD and M_MMAP_THRESHOLD


class Compute:
    """A device, the cores that independent tasks are spread over, and the other processes that share them."""

    def __init__(self, device: str, cores: int) -> None:
        self.device, joined = _device(device), distributed.is_initialized()
        self.rank, self.processes = (distributed.get_rank(), distributed.get_world_size()) if joined else (0, 1)
        if joined:
            cores = max(1, cores // int(os.environ["LOCAL_WORLD_SIZE"]))
            if self.device.type == "cuda":
                self.device = _device(f"cuda:{os.environ['LOCAL_RANK']}")
        self.lanes = min(cores, MOST_LANES) if self.device.type == "cpu" else 1
        self._threads = max(1, cores // self.lanes)
        self._enter()
        self._executor = ThreadPoolExecutor(self.lanes, initializer=self._enter)
        torch.backends.cudnn.deterministic = True
        torch.backends.cudnn.allow_tf32 = False  # by default, some GPUs round float32 to ten bits in convolutions
        if platform.libc_ver()[0] == "glibc":  # it would hand each pass's memory back, and fault it in again
            for option, value in _KEEP_FREED_MEMORY.items():
                ctypes.CDLL(None).mallopt(option, value)

    def map[T, R](self, work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
        """Results in order. A task per core is faster than sharing out each small convolution."""
        return self._executor.map(work, items)

    def spread[T, R](self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """The same over all processes, each of which gets every result."""
        parts = self.gathered(list(self.map(work, items[self.rank :: self.processes])))
        return [parts[number % self.processes][number // self.processes] for number in range(len(items))]

    def mean[T](self, work: Callable[[T], Tensor], items: Sequence[T], size: int) -> Tensor:
        """Of vectors of this size. They are added in one order, so the number of processes changes no bit."""
        results = self.map(work, items[self.rank :: self.processes])
        if self.processes > 1:
            rows = torch.zeros(len(items), size, device=self.device)
            for row, result in zip(rows[self.rank :: self.processes], results, strict=True):
                row.copy_(result)
            distributed.all_reduce(rows)
            results = iter(rows)
        return sum(results, start=torch.zeros(size, device=self.device)) / len(items)

    def gathered[T](self, value: T) -> list[T]:
        """Each process's value."""
        values: list[Any] = [value] * self.processes
        if self.processes > 1:
            distributed.all_gather_object(values, value)
        return values

    def _enter(self) -> None:
        torch.set_num_threads(self._threads)
        if self.device.index is not None:
            torch.cuda.set_device(self.device)


def upload(array: NDArray[Any], device: torch.device) -> Tensor:
    """From pinned memory a GPU copies without being waited for, so the next batch is read while it works."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


def _device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    usable = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]
    usable += [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if name.startswith("cuda") and "cuda" not in usable:
        build = f"for CUDA {torch.version.cuda}, and needs a driver as new" if torch.version.cuda else "without CUDA"
        raise InputError(
            f"the device is {name}, by machine.yaml or a pod's request, but torch finds no GPU. It was built {build}"
        )
    if name not in usable:
        raise InputError(f"machine.yaml: device is {name}, but this machine has only: auto, {', '.join(usable)}")
    return torch.device(name)

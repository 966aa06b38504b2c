"""Many arrays of one shape, kept in a few large `.npy` files and read through memory maps."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any, BinaryIO, Protocol, cast

import numpy as np
from numpy.typing import NDArray

from metafas.runtime.metadata import damaged
from metafas.runtime.on_demand import DEFERRED, demand

SHARD_BYTES = 256 * 2**20


class Append(Protocol):
    def __call__(self, row: NDArray[Any]) -> None: ...


@contextmanager
def shard_writer(folder: Path, name: str, shard_bytes: int = SHARD_BYTES) -> Iterator[Append]:
    """Yield a function that appends one row. Rows go straight to the disk."""
    with ExitStack() as shard:
        number, count, stream = 0, 0, cast(BinaryIO, None)

        def append(row: NDArray[Any]) -> None:
            nonlocal number, count, stream
            if not count:
                stream = shard.enter_context((folder / f"{name}-{number:05}.npy").open("wb"))
                describe(stream, row)
                shard.callback(describe, stream, row)
            stream.write(row.tobytes())
            count += 1
            if count * row.nbytes >= shard_bytes:
                shard.close()
                number, count = number + 1, 0

        def describe(stream: BinaryIO, row: NDArray[Any]) -> None:
            """NumPy leaves room in a header for the count to grow."""
            stream.seek(0)
            header = {"descr": row.dtype.str, "fortran_order": False, "shape": (count, *row.shape)}
            np.lib.format.write_array_header_1_0(stream, header)

        yield append


class Shards:
    """The rows that `shard_writer` stored under one name."""

    def __init__(self, folder: Path, name: str, count: int) -> None:
        """`count` is how many rows its table has."""
        self._folder, self._name, self._count, self._shards = folder, name, count, list[NDArray[Any]]()
        if not (folder / DEFERRED).exists():
            self._open()

    def _open(self) -> None:
        shards = list(map(_mapped, sorted(self._folder.glob(f"{self._name}-*.npy"))))
        if sum(map(len, shards)) != self._count or len({(shard.shape[1:], shard.dtype) for shard in shards}) > 1:
            raise damaged(self._folder / f"{self._name}-*.npy")
        self._shards = shards

    def take(self, rows: Sequence[int]) -> NDArray[Any]:
        if not self._shards:
            demand(self._folder / f"{self._name}-")
            self._open()
        length = len(self._shards[0])  # of every shard but the last
        return np.stack([self._shards[row // length][row % length] for row in rows])


def _mapped(file: Path) -> NDArray[Any]:
    try:
        return np.asarray(np.lib.format.open_memmap(file, "r"))
    except ValueError, EOFError, SyntaxError, TokenError:
        raise damaged(file) from None

"""Work that is done file by file, and kept, so that no file is done twice: after a kill, or when files are added."""

import hashlib
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack

from metafas.runtime.parallel import in_order
from metafas.runtime.progress import say, track
from metafas.runtime.resuming import INTERVAL, Arrays, WorkFolder
from metafas.runtime.sorting import grouped

PART_VARIABLE = "METAFAS_PART"  # such as 2/8: one of several pods, which does its share of the files and then stops
PIECE_BYTES, MOST_OPEN = 2**25, 128
AGAIN = "again"  # an array of this name marks a result that is not to be kept


def key_of(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:24]


def per_file[T](
    do: Callable[[T], Arrays], files: Mapping[str, T], work: WorkFolder, cores: int, title: str
) -> Iterator[Arrays]:
    """The result of each file, in order. A file's key must cover all that its result depends on."""
    pieces = _Pieces(work)
    if part := os.environ.get(PART_VARIABLE):
        number, count = map(int, part.split("/"))
        files = {key: files[key] for key in list(files)[number - 1 :: count] if key not in pieces.homes}
    new = [key for key in files if key not in pieces.homes]
    if len(new) < len(files):
        say(f"{title}: {len(files) - len(new):,} of {len(files):,} files were done before")
    results = iter(track(in_order(lambda key: do(files[key]), new, cores), title, len(new)))
    with pieces.reading:
        for key in files:
            yield pieces.read(key) if key in pieces.homes else pieces.add(key, next(results))
        next(results, None)
        pieces.flush()
        if part:
            raise SystemExit
        pieces.forget_all_but(set(files))


class _Pieces:
    """Results in a few large files, which never change once written."""

    def __init__(self, work: WorkFolder) -> None:
        self._work, self._waiting, self._bytes, self._since = work, dict[str, Arrays](), 0, time.monotonic()
        self._members: dict[str, dict[str, list[str]]] = {}  # by piece, and then by key
        for piece in work.names():
            with work.opened(piece) as arrays:
                self._members[piece] = grouped(arrays, lambda name: name.partition(".")[0])
        self.homes = {key: piece for piece, keys in self._members.items() for key in keys}
        self.reading, self._open = ExitStack(), dict[str, Arrays]()

    def read(self, key: str) -> Arrays:
        if (piece := self.homes[key]) not in self._open:
            if len(self._open) >= MOST_OPEN:
                self.reading.close()
                self._open.clear()
            self._open[piece] = self.reading.enter_context(self._work.opened(piece))
        with self._work.refusing_damage(piece):
            return {name.partition(".")[2]: self._open[piece][name] for name in self._members[piece][key]}

    def add(self, key: str, result: Arrays) -> Arrays:
        if AGAIN not in result:
            self._waiting[key] = result
            self._bytes += sum(array.nbytes for array in result.values())
        if self._bytes >= PIECE_BYTES or time.monotonic() - self._since >= INTERVAL:
            self.flush()
        return result

    def flush(self) -> None:
        if waiting := self._waiting:
            piece = key_of(*waiting)
            self._work.save(
                piece, {f"{key}.{name}": arrays[name] for key, arrays in waiting.items() for name in arrays}
            )
            self._members[piece] = {key: [] for key in waiting}
        self._waiting, self._bytes, self._since = {}, 0, time.monotonic()

    def forget_all_but(self, keys: set[str]) -> None:
        """The faces of a file that has left the dataset must not stay behind."""
        for piece in [piece for piece, members in self._members.items() if members.keys() - keys]:
            for key in sorted(self._members[piece].keys() & keys):
                self.add(key, self.read(key))
            del self._members[piece]
        self.flush()
        self.reading.close()
        self._work.keep_only(self._members)

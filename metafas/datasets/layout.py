"""A public dataset, declared by the pattern of its file names."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from metafas.datasets.walk import media_below
from metafas.errors import InputError, some
from metafas.records.index import Entry, Listing
from metafas.records.media import is_hdf5


@dataclass(frozen=True, kw_only=True)
class Layout:
    title: str
    example: str
    pattern: str  # for the end of a path, in any letter case, so that the root may be some levels too high
    # A file's entry, from its path and the pattern's groups; None for files that no protocol uses.
    entry: Callable[..., Entry | None]
    missing: Callable[[list[Entry]], list[str]]  # what a whole download would also have

    def read(self, root: Path) -> Listing:
        return self.listing(root, media_below(root))

    def listing(self, root: Path, paths: Iterable[str]) -> Listing:
        pattern = re.compile(f"(?:^|/){self.pattern}$", re.IGNORECASE)
        entries: dict[tuple[str, ...], Entry] = {}
        foreign, repeated = [], []
        for path in sorted(paths, key=lambda path: not is_hdf5(path)):  # an original before its conversion
            if not (name := pattern.search(path)):
                foreign.append(path)
            elif entry := self.entry(path, *(group.lower() for group in name.groups(""))):
                # One frame of a recording, or the whole of it, however many copies and conversions there are.
                key = (
                    entry.video or Path(path).parent.as_posix(),
                    entry.modality,
                    Path(path).name.partition(".")[0].lower(),
                )
                if entries.setdefault(key, entry) is not entry:
                    repeated.append(path)
        if not entries:
            found = f", and found {some(foreign)}" if foreign else ""
            raise InputError(f"{root} does not hold {self.title}; expected names such as {self.example}{found}")
        missing = self.missing(list(entries.values()))
        findings = {
            f"{self.title} is incomplete. Missing": missing,
            f"Left out, since they are not named as in {self.title}": foreign,
            f"Left out as second copies of {self.title}'s files": repeated,
        }
        notes = [f"{finding}: {some(names)}." for finding, names in findings.items() if names]
        return Listing(list(entries.values()), notes, missing)


def videos_missing(expected: Callable[[], Iterable[str]]) -> Callable[[list[Entry]], list[str]]:
    """For a dataset whose videos make a full grid."""
    return lambda entries: sorted(set(expected()) - {entry.video for entry in entries})


def beside(path: str, suffix: str) -> str:
    """The file of the same stem in the same folder."""
    return path.rpartition(".")[0] + suffix

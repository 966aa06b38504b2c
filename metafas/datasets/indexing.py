"""Make the index: one table of every dataset's files, each with a digest of its whole content."""

import hashlib
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import xxhash

from metafas.datasets.catalogue import read_dataset
from metafas.errors import InputError
from metafas.records.index import DEMO, Entry, Listing, folder_of, load_index, root_of, save_index
from metafas.runtime.parallel import in_order
from metafas.runtime.progress import say, track
from metafas.runtime.resuming import INTERVAL, KEPT, WorkFolder
from metafas.settings.machine import Machine


def build_index(datasets: Sequence[str], machine: Machine, previous: Path, folder: Path) -> None:
    """A dataset without a root keeps its `previous` listing, so that pulled results need no raw data."""
    rootless = {name for name in datasets if name != DEMO and name not in machine.datasets}
    kept = load_index(previous) if rootless and (previous / "meta.json").exists() else {}
    listings = {}
    for name in datasets:
        if name in rootless and name in kept:
            say(f"No root is set for {name} on this machine, so its listing is kept as it is.")
            listings[name] = kept[name]
        else:
            listings[name] = _list(name, machine)
    save_index(folder, listings)


def _list(name: str, machine: Machine) -> Listing:
    listing, base = read_dataset(name, root_of(name, machine)), folder_of(name, machine)
    annotations = {
        entry.path: annotation
        for entry in listing.entries
        if (annotation := entry.face.partition(":")[2]) != entry.path
    }
    paths = sorted({entry.path for entry in listing.entries} | set(filter(None, annotations.values())))
    known = sizes_and_digests([base / path for path in paths], WorkFolder(KEPT / "index", "xxh3"), name, machine.cores)
    facts = dict(zip(paths, known, strict=True))

    def digested(entry: Entry) -> Entry:
        """An annotation or a colour picture can change a crop, so it counts as part of its file."""
        size, digest = facts[entry.path]
        annotation = annotations.get(entry.path)
        return entry._replace(size=size, digest=f"{digest}+{facts[annotation][1][:8]}" if annotation else digest)

    say(f"{name}: {len(listing.entries):,} files")
    return listing._replace(entries=list(map(digested, listing.entries)))


def digest(file: Path) -> str:
    if not os.path.isfile(file) or not os.access(file, os.R_OK) or not file.stat().st_size:  # noqa: PTH113
        return ""  # cropping will list it as unreadable
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, xxhash.xxh3_128).hexdigest()


def sizes_and_digests(files: Sequence[Path], work: WorkFolder, memo: str, workers: int) -> list[tuple[int, str]]:
    """`memo` names the digests that are kept in `work`, each by its file's path, size and times."""
    stats = [file.stat() if os.path.isfile(file) else None for file in files]  # noqa: PTH113 (a link may loop)
    keys = [
        xxhash.xxh3_128_hexdigest(
            ascii((str(file), stat and (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))).encode()
        )
        for file, stat in zip(files, stats, strict=True)
    ]
    known = _remembered(work, memo)

    def remember() -> None:
        work.save(memo, {"digests": np.array([(key, known[key]) for key in keys if key in known], bytes)})

    if new := {key: file for key, file in zip(keys, files, strict=True) if key not in known}:
        saved = time.monotonic()
        for key, value in zip(new, track(in_order(digest, new.values(), workers), "index", len(new)), strict=True):
            known[key] = value
            if time.monotonic() - saved >= INTERVAL:
                remember()
                saved = time.monotonic()
        remember()
    return [(stat.st_size if stat else 0, known[key]) for stat, key in zip(stats, keys, strict=True)]


def _remembered(work: WorkFolder, memo: str) -> dict[str, str]:
    if memo in work.names():
        with suppress(InputError), work.opened(memo) as arrays, work.refusing_damage(memo):  # which costs only time
            return dict(arrays["digests"].astype(str).tolist())
    return {}

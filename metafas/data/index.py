"""Make the index: one table of every dataset's files."""

from collections.abc import Sequence
from pathlib import Path

from metafas.data.digests import sizes_and_digests
from metafas.data.entries import DEMO, Entry, Listing, load_index, save_index
from metafas.data.readers.catalogue import read_dataset
from metafas.data.roots import folder_of, root_of
from metafas.progress import say
from metafas.settings.machine import Machine
from metafas.storage.work import KEPT, Work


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
    annotations = {entry.path: own for entry in listing.entries if (own := entry.face.partition(":")[2]) != entry.path}
    paths = sorted({entry.path for entry in listing.entries} | set(filter(None, annotations.values())))
    known = sizes_and_digests([base / path for path in paths], Work(KEPT / "index", "xxh3"), name, machine.cores)
    facts = dict(zip(paths, known, strict=True))

    def digested(entry: Entry) -> Entry:
        """An annotation or a colour picture can change a crop, so it counts as part of its file."""
        size, digest = facts[entry.path]
        annotation = annotations.get(entry.path)
        return entry._replace(size=size, digest=f"{digest}+{facts[annotation][1][:8]}" if annotation else digest)

    say(f"{name}: {len(listing.entries):,} files")
    return listing._replace(entries=list(map(digested, listing.entries)))

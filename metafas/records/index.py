"""The index: what is known of each file without decoding it, and where the file is on this machine."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from metafas.records.labels import ATTACK, LIVE
from metafas.runtime.metadata import read_metadata, write_metadata
from metafas.runtime.outputs import output
from metafas.runtime.tables import read_table, write_table
from metafas.settings.machine import Machine

DEMO = "demo"  # the dataset that is synthetic
CROPPED = "cropped"


class Entry(NamedTuple):
    """An empty field is unknown."""

    path: str  # below the dataset's root, with forward slashes
    label: str
    attack_type: str = ""  # print, replay, mask, ...; APCER is the worst over these
    subject: str = ""
    video: str = ""  # shared by all files of one recording
    domain: str = ""
    modality: str = "colour"
    camera: str = ""
    session: str = ""
    instrument: str = ""  # the particular printer or screen
    subset: str = ""  # the owner's division: train, dev or test; or any, if a manifest leaves it open
    # Where the face is: FORMAT:PATH of a shipped annotation, or `cropped:` and the colour picture of the same face.
    face: str = ""
    # Readers leave the rest to the index stage.
    dataset: str = ""
    size: int = 0
    digest: str = ""


class Listing(NamedTuple):
    entries: list[Entry]
    notes: list[str]  # what the user should know, such as files left out
    missing: Sequence[str] = ()  # what a whole download would also have


def base_of(root: Path) -> Path:
    """What a dataset's paths start from. A root may name a manifest in that folder."""
    return root.parent if root.is_file() else root


def labelled_entry(path: str, attack_type: str, instrument: str) -> Entry:
    """An attack of this type or, with no type, a live face."""
    return Entry(path, ATTACK, attack_type, instrument=instrument) if attack_type else Entry(path, LIVE)


def save_index(folder: Path, listings: dict[str, Listing]) -> None:
    write_table(folder / "files.csv", Entry, (entry for listing in listings.values() for entry in listing.entries))
    facts = {name: {"notes": listing.notes, "missing": listing.missing} for name, listing in listings.items()}
    write_metadata(folder, "index", datasets=facts)


def load_index(folder: Path) -> dict[str, Listing]:
    listings = {name: Listing([], **facts) for name, facts in read_metadata(folder, "index")["datasets"].items()}
    for entry in read_table(folder / "files.csv", Entry):
        listings[entry.dataset].entries.append(entry)
    return listings


def root_of(dataset: str, machine: Machine) -> Path:
    return output("demo") if dataset == DEMO else machine.root(dataset)


def folder_of(dataset: str, machine: Machine) -> Path:
    return base_of(root_of(dataset, machine))

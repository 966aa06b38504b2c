"""CelebA-Spoof: a folder for each person, and lists in metas/ that give each attack's medium."""

import json
from pathlib import Path

from metafas.datasets.layout import Layout
from metafas.errors import InputError
from metafas.records.index import Entry, Listing, labelled_entry
from metafas.records.labels import ATTACK, UNKNOWN_ATTACK

_MEDIUM = 40  # its place among a picture's labels
_TYPES = {
    "print": ["photo", "poster", "a4"],
    "paper cut": ["face mask", "upper-body mask", "region mask"],
    "replay": ["pc", "pad", "phone"],
    "mask": ["3d mask"],
}
_MEDIA = dict(enumerate(((kind, medium) for kind, media in _TYPES.items() for medium in media), 1))
_LAYOUT = Layout(
    title="CelebA-Spoof",
    example="Data/train/1/live/000184.jpg",
    pattern=r"Data/(train|test)/(\d+)/(live|spoof)/\d+\.(?:jpg|png)",
    entry=lambda path, subset, subject, kind: labelled_entry(
        path, UNKNOWN_ATTACK if kind == "spoof" else "", ""
    )._replace(subject=subject, subset=subset),
    missing=lambda entries: [f"Data/{subset}" for subset in sorted({"train", "test"} - {e.subset for e in entries})],
)


def read(root: Path) -> Listing:
    listing = _LAYOUT.read(root)
    lists = root.joinpath(*listing.entries[0].path.split("/")[:-5], "metas", "intra_test")
    media = {name: number for file in sorted(lists.glob("*_label.json")) for name, number in _media(file).items()}

    def typed(entry: Entry) -> Entry:
        known = entry.label == ATTACK and _MEDIA.get(media.get("/".join(entry.path.split("/")[-5:]), 0))
        return entry._replace(attack_type=known[0], instrument=known[1]) if known else entry

    entries = list(map(typed, listing.entries))
    if untyped := sum(entry.attack_type == UNKNOWN_ATTACK for entry in entries):
        listing.notes.append(f"{untyped:,} attacks have no type, since no list in metas/intra_test names them.")
    return listing._replace(entries=entries)


def _media(file: Path) -> dict[str, int]:
    try:
        return {name: int(labels[_MEDIUM]) for name, labels in json.loads(file.read_bytes()).items()}
    except ValueError, TypeError, IndexError, KeyError, AttributeError:
        raise InputError(f"{file} is not one of CelebA-Spoof's lists of labels; download it again") from None

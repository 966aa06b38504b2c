"""Tables that lie among a user's files. None that labels or divides them may be passed over in silence."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from metafas.datasets.manifest import SPREADSHEETS, read_manifest
from metafas.datasets.subsets import subsets_named, subsets_of
from metafas.errors import InputError, some
from metafas.records.index import Entry
from metafas.records.labels import LABEL_COLUMNS, label_of
from metafas.records.media import is_media

MOST_OPENED = 200  # some datasets have a small text file beside every picture
_NAMED_AS_LABELS = re.compile(r"label|ground.?truth|protocol")
_LIKELY_NAME = re.compile(r"manifest|label|truth|protocol|list|meta|annot")


class Tables(NamedTuple):
    """By their paths below the root."""

    labelling: list[str]  # those that give pictures a label, whether or not we can read them
    dividing: list[str]  # those that only list a subset, such as test.txt


def find_tables(root: Path, paths: Sequence[str]) -> Tables:
    found = Tables([], [])
    candidates = sorted(filter(_may_be_one, paths), key=lambda path: (path.count("/"), path))
    for path in candidates[:MOST_OPENED]:
        name = PurePosixPath(path).name.lower()
        if name.endswith(SPREADSHEETS) or re.fullmatch(r"manifest\.[ct]sv(\.txt)?", name):
            found.labelling.append(path)
        elif (root / path).is_file() and any(map(is_media, words := _first_words(root / path))):
            results = "verdict" in words  # as `metafas score` writes
            says_which = any(map(label_of, words)) or words & {"class", "target", *LABEL_COLUMNS}
            if (says_which and not results) or _NAMED_AS_LABELS.search(name):
                found.labelling.append(path)
            elif subsets_named(name):
                found.dividing.append(path)
    return found


def _may_be_one(path: str) -> bool:
    name = PurePosixPath(path).name.lower()
    if name.endswith(SPREADSHEETS):
        return bool(re.search("manifest|label", name))
    if name.endswith((".txt", ".json", ".jsonl")):
        prose = name.startswith(("readme", "licen"))
        return not prose and bool("/" not in path or _LIKELY_NAME.search(name) or subsets_named(name))
    return name.endswith((".csv", ".tsv"))


def _first_words(file: Path) -> set[str]:
    """As ASCII, which shows them in any encoding."""
    with file.open("rb") as stream:
        text = stream.read(2**16).replace(b"\0", b"").decode("ascii", errors="ignore")
    return set(re.split(r"""[\s,;|"'{}\[\]:]+""", text.lower()))


def manifest_among(tables: Tables, root: Path) -> str | None:
    """The one table at the top that labels the files, if there is any."""
    top = [path for path in tables.labelling if "/" not in path]
    top = [path for path in top if path.lower() == "manifest.csv"] or top
    if len(top) > 1:
        raise InputError(
            f"several tables in {root} may label its files: {some(top, 10)}. Give one as the dataset's root, "
            "or join them into a manifest.csv, with a `split` column if they divide the files"
        )
    return top[0] if top else None


def refuse_unless_redundant(table: Path, root: Path, entries: Sequence[Entry]) -> None:
    """A table in a subfolder is not used, so it may say nothing but what the folders' names do."""
    labels = {root / entry.path: entry.label for entry in entries}
    try:
        listed = read_manifest(table, []).entries
    except InputError:
        listed = []
    if not listed or any(labels.get(table.parent / entry.path) != entry.label for entry in listed):
        raise InputError(
            f"{table} seems to label some of the files, but only a manifest at the top of {root} is read. Give it "
            "as the dataset's root, or list all the files in one manifest.csv. To go by folders' names, move it away"
        )


def refuse_unused_division(lists: Sequence[str], root: Path, entries: Sequence[Entry]) -> None:
    if lists and not any(subsets_of(entries)):
        raise InputError(
            f"in {root}, {some(lists)} may list the files of a subset, and such lists are not read. Put the division "
            "in the `split` column of a manifest.csv, or move the lists away"
        )

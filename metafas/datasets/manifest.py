"""Label a user's files by a CSV manifest."""

import os
import re
from pathlib import Path

from metafas.datasets.subsets import ANY, TEST, TRAIN, subsets_named
from metafas.errors import InputError, some
from metafas.records.index import Entry, Listing
from metafas.records.labels import LABEL_COLUMNS, label_in
from metafas.records.media import is_media
from metafas.runtime.sorting import grouped
from metafas.runtime.user_tables import Line, read_user_table, tidy

# The optional columns in the order of `Entry`, each with the other names that people give it.
_OPTIONAL = [
    ("attack_type", "spoof_type", "type"),
    ("subject", "subject_id", "person", "person_id"),
    ("video", "video_id", "clip", "recording"),
    ("domain", "domain_id"),
]


_PATH_COLUMNS = ["path", "file", "filename", "file_name", "filepath", "file_path", "image", "image_path", "img_path"]
_SPLIT_FLAGS = {"is_test": (TEST, TRAIN), "is_train": (TRAIN, TEST)}  # the subsets of yes and of no
SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")


def read_manifest(manifest: Path, paths: list[str]) -> Listing:
    """`paths` are the media in the manifest's folder."""
    if manifest.suffix.lower() in SPREADSHEETS:
        raise InputError(f'{manifest} is a spreadsheet; save it as "CSV UTF-8", under the name manifest.csv')
    lines = read_user_table(manifest, [_PATH_COLUMNS, LABEL_COLUMNS])
    path_column, split_column = next(name for name in _PATH_COLUMNS if name in lines[0].cells), _split_column(lines)
    columns = [next((name for name in names if name in lines[0].cells), names[0]) for names in _OPTIONAL]
    # macOS stores accents apart from their letters, and people type them together. Windows ignores letter case.
    spellings = grouped(paths, tidy)
    entries: dict[str, Entry] = {}
    for line in lines:
        where, cells = line
        typed = manifest.parent / cells[path_column].replace("\\", "/")
        path = Path(os.path.relpath(typed, manifest.parent)).as_posix()
        path = alike[0] if len(alike := spellings.get(tidy(path), [])) == 1 else path
        if not is_media(path):
            raise InputError(f"{where}: {cells[path_column]!r} does not end like a picture or video (.jpg, .mp4, ...)")
        kind, subject, video, domain = (cells.get(name, "") for name in columns)
        entry = Entry(path, label_in(line), kind, subject, video, domain, subset=_subset(line, split_column))
        if entries.setdefault(path, entry) != entry:
            raise InputError(f"{where}: {path} is listed twice, with different values; keep one row")
    if missing := [path for path in entries if not (manifest.parent / path).is_file()]:
        raise InputError(f"{manifest} lists files that do not exist: {some(missing)}. Paths start at its own folder")
    notes = []
    if unused := [
        name for name in lines[0].cells if name not in ("", path_column, split_column, *LABEL_COLUMNS, *columns)
    ]:
        known = ", ".join(names[0] for names in [*_OPTIONAL, ["split"]])
        notes.append(f"The manifest's columns {some(unused, 10)} are not used; those that can be are {known}.")
    if unlisted := [path for path in paths if path not in entries]:
        notes.append(f"Left out, since the manifest does not list them: {some(unlisted)}.")
    return Listing(list(entries.values()), notes)


def _split_column(lines: list[Line]) -> str:
    """A column named `split` is one whatever it holds. So is any other that holds nothing but the names of subsets."""
    columns = lines[0].cells.keys() - {"", *_PATH_COLUMNS, *(name for names in _OPTIONAL for name in names)}
    for name in ("split", *_SPLIT_FLAGS):
        if name in columns:
            return name
    for name in sorted(columns):
        if (values := {line.cells[name] for line in lines} - {""}) and all(map(subsets_named, values)):
            return name
    return ""


def _subset(line: Line, column: str) -> str:
    value = line.cells[column] if column else ""
    if value.lower() in ("", ANY):
        return value.lower()
    if column in _SPLIT_FLAGS:
        if not (answer := re.fullmatch(r"(true|yes|1(?:[.,]0*)?)|false|no|0(?:[.,]0*)?", value.lower())):
            raise InputError(f"{line.where}: {column} is {value!r}; write True or False")
        yes, no = _SPLIT_FLAGS[column]
        return yes if answer[1] else no
    if len(subsets := subsets_named(value)) != 1:
        raise InputError(f"{line.where}: the {column} is {value!r}; write train, validation or test, or any")
    return subsets.pop()

"""Find the table that labels a user's files, and read it."""

import os
import re
from pathlib import Path

from metafas.datasets.subsets import ANY, subsets_named
from metafas.datasets.walk import contents
from metafas.errors import InputError, some
from metafas.records.index import Entry, Listing
from metafas.records.labels import LABEL_COLUMNS, label_in
from metafas.records.media import is_media
from metafas.runtime.sorting import grouped
from metafas.runtime.user_tables import HEADER_WITHIN, Line, read_user_table, tidy

# The optional columns in the order of `Entry`, each with the other names that people give it.
_OPTIONAL = [
    ("attack_type", "spoof_type", "type"),
    ("subject", "subject_id", "person", "person_id"),
    ("video", "video_id", "clip", "recording"),
    ("domain", "domain_id"),
]


_PATH_COLUMNS = ["path", "file", "filename", "file_name", "filepath", "file_path", "image", "image_path", "img_path"]
_SPLIT_COLUMNS = ["split", "subset", "set", "partition"]
_TEXT_TABLES, _SPREADSHEETS = (".csv", ".tsv", ".txt"), (".xlsx", ".xls", ".ods", ".numbers")
_LABELLING = re.compile(r"manifest|label|annotation|ground.?truth|protocol")


def is_manifest(file: Path) -> bool:
    """Whether a file is plainly meant to label or divide the pictures, even if it cannot be read as a manifest."""
    name = file.name.lower()
    if not name.endswith(_TEXT_TABLES + _SPREADSHEETS) or not file.is_file():
        return False
    if name.startswith("manifest.") or (_LABELLING.search(name) and not name.endswith(".txt")):
        return True
    if name.endswith(_SPREADSHEETS):
        return False
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        lines = stream.read(2**16).lower().splitlines()[:HEADER_WITHIN]
    cells = {cell for line in lines for cell in re.split(r"[\s,;|\"']+", line)}
    headed = any(
        {"class", "target", *LABEL_COLUMNS, *_SPLIT_COLUMNS[:2]}
        & {cell.strip(' "') for cell in re.split(r"[,;|\t]", line)}
        for line in lines
    )
    return any(map(is_media, cells)) and bool(headed or _LABELLING.search(name) or subsets_named(file.stem))


def manifest_in(root: Path) -> Path | None:
    """The one table in `root` that labels its files, if there is any."""
    found = sorted(filter(is_manifest, contents(root)))
    found = [file for file in found if file.name.lower() == "manifest.csv"] or found
    if len(found) > 1:
        raise InputError(
            f"several tables in {root} may label its files: {some([file.name for file in found], 10)}. Give one as "
            "the dataset's root, or join them into a manifest.csv, with a `split` column if they divide the files"
        )
    return found[0] if found else None


def refuse_deeper_manifests(root: Path, paths: list[str]) -> None:
    """Folders' names must not overrule a table that lies among the files."""
    folders = {Path(folder) for folder in {path.rpartition("/")[0] for path in paths}}
    for folder in sorted(folders.union(*(folder.parents for folder in folders)) - {Path()}):
        for name in sorted(os.listdir(root / folder)):  # noqa: PTH208 (a folder may hold very many files)
            if re.match(r"(manifest|labels)\.", name.lower()) and is_manifest(root / folder / name):
                raise InputError(
                    f"{root / folder / name} labels only a part of {root}. Give it as the dataset's root, or list "
                    "all the files in one manifest.csv at the top. To go by the folders' names, move it away"
                )


def read_manifest(manifest: Path, paths: list[str]) -> Listing:
    """`paths` are the media in the manifest's folder."""
    if manifest.suffix.lower() in _SPREADSHEETS:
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
        known = ", ".join(names[0] for names in [*_OPTIONAL, _SPLIT_COLUMNS])
        notes.append(f"The manifest's columns {some(unused, 10)} are not used; those that can be are {known}.")
    if unlisted := [path for path in paths if path not in entries]:
        notes.append(f"Left out, since the manifest does not list them: {some(unlisted)}.")
    return Listing(list(entries.values()), notes)


def _split_column(lines: list[Line]) -> str:
    """A column named `split` is one whatever it holds. Under a vaguer name, it must name a subset somewhere."""
    for name in _SPLIT_COLUMNS:
        if name in lines[0].cells and (
            name == "split" or any(map(subsets_named, {line.cells[name] for line in lines}))
        ):
            return name
    return ""


def _subset(line: Line, column: str) -> str:
    value = line.cells[column] if column else ""
    if value.lower() in ("", ANY):
        return value.lower()
    if len(subsets := subsets_named(value)) != 1:
        raise InputError(f"{line.where}: the {column} is {value!r}; write train, validation or test, or any")
    return subsets.pop()

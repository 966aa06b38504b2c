"""Label a user's files by a CSV manifest."""

import os
from pathlib import Path

from metafas.data.entries import Entry, Listing
from metafas.data.groups import grouped
from metafas.data.labels import LABEL_COLUMNS, label_in
from metafas.errors import InputError, some
from metafas.faces.media import is_media
from metafas.storage.user_tables import read_user_table, tidy

# The optional columns in the order of `Entry`, each with the other names that people give it.
_OPTIONAL = [
    ("attack_type", "spoof_type", "type"),
    ("subject", "subject_id", "person", "person_id"),
    ("video", "video_id", "clip", "recording"),
    ("domain", "domain_id"),
]


def read_manifest(manifest: Path, paths: list[str]) -> Listing:
    """`paths` are the media in the manifest's folder."""
    lines = read_user_table(manifest, [["path"], LABEL_COLUMNS])
    columns = [next((name for name in names if name in lines[0].cells), names[0]) for names in _OPTIONAL]
    # macOS stores accents apart from their letters, and people type them together. Windows ignores letter case.
    spellings = grouped(paths, tidy)
    entries: dict[str, Entry] = {}
    for line in lines:
        where, cells = line
        typed = manifest.parent / cells["path"].replace("\\", "/")
        path = Path(os.path.relpath(typed, manifest.parent)).as_posix()
        path = alike[0] if len(alike := spellings.get(tidy(path), [])) == 1 else path
        if not is_media(path):
            raise InputError(f"{where}: {cells['path']!r} does not end like a picture or video (.jpg, .mp4, ...)")
        kind, subject, video, domain = (cells.get(name, "") for name in columns)
        entry = Entry(path, label_in(line), kind, subject, video, domain)
        if entries.setdefault(path, entry) != entry:
            raise InputError(f"{where}: {path} is listed twice, with different values; keep one row")
    if missing := [path for path in entries if not (manifest.parent / path).is_file()]:
        raise InputError(f"{manifest} lists files that do not exist: {some(missing)}. Paths start at its own folder")
    notes = []
    if unused := [name for name in lines[0].cells if name not in ("", "path", *LABEL_COLUMNS, *columns)]:
        known = ", ".join(names[0] for names in _OPTIONAL)
        notes.append(f"The manifest's columns {some(unused, 10)} are not used; those that can be are {known}.")
    if unlisted := [path for path in paths if path not in entries]:
        notes.append(f"Left out, since the manifest does not list them: {some(unlisted)}.")
    return Listing(list(entries.values()), notes)

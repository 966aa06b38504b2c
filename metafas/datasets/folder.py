"""A user's own files, labelled by a manifest or by their folders' names.

The layouts are `[DOMAIN/]live/[SUBJECT/[VIDEO/]]FILE` and `[DOMAIN/]attack/[TYPE/][SUBJECT/[VIDEO/]]FILE`.
"""

import re
from pathlib import Path

from metafas.datasets.manifest import manifest_in, read_manifest, refuse_deeper_manifests
from metafas.datasets.subsets import subset_folders
from metafas.datasets.walk import contents, users_media
from metafas.errors import InputError, some
from metafas.records.index import Entry, Listing
from metafas.records.labels import ATTACK, LIVE, UNKNOWN_ATTACK, label_of
from metafas.records.media import is_media, is_video
from metafas.runtime.sorting import natural_order
from metafas.runtime.user_tables import tidy


def read(root: Path) -> Listing:
    """`root` is a folder, with or without a manifest in it, or a manifest of any name."""
    if root.is_file() and is_media(root.name):
        raise InputError(f"{root} is one picture or video; give the dataset's folder or its manifest")
    manifest = root if root.is_file() else manifest_in(root)
    if not manifest and (inner := _wrapper(root)):
        listing = read(inner)
        return listing._replace(
            entries=[entry._replace(path=f"{inner.name}/{entry.path}") for entry in listing.entries]
        )
    paths, passed_over = users_media(manifest.parent if manifest else root)
    if manifest:
        entries, notes, _ = _read_found(manifest, paths) if root.is_dir() else read_manifest(manifest, paths)
    else:
        refuse_deeper_manifests(root, paths)
        entries, notes, _ = read_names(root, paths)
    tables = (
        [child.name for child in contents(root) if child.suffix.lower() in (".csv", ".tsv")] if root.is_dir() else []
    )
    if unread := sorted(name for name in tables if root / name != manifest):
        notes.append(f"Not read as a manifest: {some(unread)}.")
    if not entries:
        raise InputError(f"{root} has no pictures or videos; expected folders such as live/ and attack/print/")
    return Listing(sorted(map(_complete, entries), key=lambda entry: natural_order(entry.path)), [*notes, *passed_over])


def _read_found(manifest: Path, paths: list[str]) -> Listing:
    """A table under another name than the usual one is named to the user, who may not have thought of it."""
    if manifest.name.lower() == "manifest.csv":
        return read_manifest(manifest, paths)
    try:
        listing = read_manifest(manifest, paths)
    except InputError as error:
        raise InputError(f"{error}. If {manifest.name} is not meant to label the files, move it away") from None
    return listing._replace(notes=[f"Labels were read from {manifest.name}.", *listing.notes])


def _wrapper(root: Path) -> Path | None:
    """The only folder in `root`, as an archive leaves it, unless its name is a label."""
    children = contents(root)
    folders = [child for child in children if child.is_dir()]
    if len(folders) != 1 or any(is_media(child.name) for child in children):
        return None
    return None if names_a_class(folders[0].name) or root.resolve().is_relative_to(folders[0].resolve()) else folders[0]


def _complete(entry: Entry) -> Entry:
    kind = "" if entry.label == LIVE else tidy(entry.attack_type) or UNKNOWN_ATTACK
    video = entry.video or (entry.path if is_video(entry.path) else "")
    return entry._replace(attack_type=kind, subject=tidy(entry.subject), video=video, domain=tidy(entry.domain))


# Folders with these names hold attacks even without an `attack` above them.
_ATTACK_FOLDERS = {"print", "prints", "replay", "replays", "screen", "screens", "mask", "masks"}
_ATTACK_WORDS = re.compile("print|replay|screen|mask|paper|photo|poster|cutout|display|monitor|phone|tablet|laptop")


def read_names(root: Path, paths: list[str]) -> Listing:
    parts = {path: _around_label(path) for path in paths}
    if unlabelled := [path for path, found in parts.items() if not found]:
        raise InputError(
            f"nothing says whether these files in {root} are live or attacks: {some(unlabelled)}. "
            "Move them under live/ or attack/, or list the files to use in manifest.csv"
        )
    labelled = {path: found for path, found in parts.items() if found}
    subsets = subset_folders({name for _, _, below in labelled.values() for name in below})
    for above, _, below in labelled.values():  # live/test/ means test/live/
        above += [name for name in below if name in subsets]
        below[:] = [name for name in below if name not in subsets]
    people = {below[0] for _, label, below in labelled.values() if label == LIVE and below}
    entries = []
    for path, (above, label, below) in labelled.items():
        kind = _take_type(below, people) if label == ATTACK else ""
        subject, video = "".join(below[:1]), "" if is_video(path) else "/".join(below[1:])
        entries.append(Entry(path, label, kind, subject, video, "/".join(above)))
    readings = [
        f"{field.replace('_', ' ')}s ({some(sorted(names, key=natural_order))})"
        for field in ("domain", "attack_type", "subject")
        if (names := {getattr(entry, field) for entry in entries} - {""})
    ]
    return Listing(entries, [f"Folder names were read as {'; '.join(readings)}."] if readings else [])


def names_a_class(folder: str) -> bool:
    return bool(label_of(folder)) or tidy(folder) in _ATTACK_FOLDERS


def _take_type(below: list[str], people: set[str]) -> str:
    """Remove the folder that names the attack's type from those below `attack`, if one does."""
    for index, name in enumerate(below[:2]):
        if name in _ATTACK_FOLDERS or (_ATTACK_WORDS.search(name) and name not in people):
            return below.pop(index)
    # Where live files lie by person or clip, a lone folder of attacks is one too. Read as a type, it would be
    # cut across training and testing.
    is_person = below and (below[0] in people or (people and len(below) == 1))
    return below.pop(0) if below and not is_person else ""


def _around_label(path: str) -> tuple[list[str], str, list[str]] | None:
    """The folders above the one that gives the label, the label, and the folders below."""
    folders = [tidy(name) for name in path.split("/")[:-1]]
    labels = set(filter(None, map(label_of, folders)))
    if len(labels) > 1:
        raise InputError(f"the folders of {path} say both live and attack; rename one, or write a manifest.csv")
    marks = [index for index, name in enumerate(folders) if (label_of(name) if labels else name in _ATTACK_FOLDERS)]
    if not marks:
        return None
    above, below = folders[: marks[0]], [name for name in folders[marks[0] :] if not label_of(name)]
    return above, labels.pop() if labels else ATTACK, below

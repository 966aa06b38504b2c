"""Label a user's files by their folders.

The layouts are `[DOMAIN/]live/[SUBJECT/[VIDEO/]]FILE` and `[DOMAIN/]attack/[TYPE/][SUBJECT/[VIDEO/]]FILE`.
"""

import re
from pathlib import Path

from metafas.data.entries import Entry, Listing
from metafas.data.labels import ATTACK, LIVE, label_of
from metafas.data.readers.walk import natural
from metafas.data.subsets import subset_folders
from metafas.errors import InputError, some
from metafas.faces.media import is_video
from metafas.storage.user_tables import tidy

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
        f"{field.replace('_', ' ')}s ({some(sorted(names, key=natural))})"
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

"""List the media below a folder."""

import os
from pathlib import Path

from metafas.errors import some
from metafas.records.media import is_hdf5, is_media
from metafas.runtime.sorting import grouped, natural_order

_CLUTTER = (
    ".",
    "__MACOSX",
    "@eaDir",
    "$RECYCLE.BIN",
    "System Volume Information",
    "lost+found",
    "Thumbs.db",
    "desktop.ini",
)
_TEXTS = (".csv", ".tsv", ".txt", ".md", ".json", ".xml", ".yaml", ".yml", ".rst", ".log", "license", "readme")


def contents(folder: Path) -> list[Path]:
    return [child for child in folder.iterdir() if not child.name.startswith(_CLUTTER)]


def media_below(root: Path) -> list[str]:
    """In natural order."""
    return sorted(filter(is_media, files_below(root)), key=natural_order)


def users_media(files: list[str], shown: str = "") -> tuple[list[str], list[str]]:
    """A user's pictures and videos, and a note of other files that might be some, each with `shown` before it.

    HDF5 is a recording only in 3DMAD; among a user's pictures it is more likely a model or a table.
    """
    paths = [path for path in files if not path.lower().endswith(_TEXTS) and not is_hdf5(path)]
    by_kind = grouped(sorted(paths, key=natural_order), is_media)
    media, others = by_kind.get(True, []), by_kind.get(False, [])
    named = some([f"{shown}{path}" for path in others])
    note = f"Passed over, since their names do not end like a picture or video (.jpg, .mp4, ...): {named}."
    return media, [note] if others else []


def files_below(root: Path) -> list[str]:
    """Relative paths. Links are followed unless they loop, and hidden files are passed over."""

    def visit(folder: Path, prefix: str, ancestors: frozenset[Path]) -> list[str]:
        if (real := folder.resolve()) in ancestors:
            return []
        found = []
        with os.scandir(folder) as children:
            for child in children:
                if child.name.startswith(_CLUTTER):
                    continue
                if os.path.isdir(child):  # noqa: PTH112 (false, and no error, for a link to itself)
                    found += visit(Path(child), f"{prefix}{child.name}/", ancestors | {real})
                else:
                    found.append(prefix + child.name)
        return found

    return visit(root, "", frozenset())

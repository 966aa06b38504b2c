"""A user's own files, labelled by a manifest or by their folders' names."""

from pathlib import Path

from metafas.data.entries import Entry, Listing
from metafas.data.labels import LIVE, UNKNOWN_ATTACK
from metafas.data.readers.folder_names import names_a_class, read_names
from metafas.data.readers.manifest import read_manifest
from metafas.data.readers.walk import contents, natural, own_media
from metafas.errors import InputError
from metafas.faces.media import is_media, is_video
from metafas.storage.user_tables import tidy


def read(root: Path) -> Listing:
    """`root` is a folder, with or without a manifest.csv in it, or a manifest of any name."""
    if root.is_file() and is_media(root.name):
        raise InputError(f"{root} is one picture or video; give the dataset's folder or its manifest")
    if root.is_dir() and (inner := _wrapper(root)):
        listing = read(inner)
        return listing._replace(entries=[own._replace(path=f"{inner.name}/{own.path}") for own in listing.entries])
    manifest = root if root.is_file() else next((f for f in root.iterdir() if f.name.lower() == "manifest.csv"), None)
    paths, passed_over = own_media(manifest.parent if manifest else root)
    entries, notes, _ = read_manifest(manifest, paths) if manifest else read_names(root, paths)
    if not entries:
        raise InputError(f"{root} has no pictures or videos; expected folders such as live/ and attack/print/")
    return Listing(sorted(map(_complete, entries), key=lambda entry: natural(entry.path)), [*notes, *passed_over])


def _wrapper(root: Path) -> Path | None:
    """The only folder in `root`, as an archive leaves it, unless its name is a label."""
    children = contents(root)
    folders = [child for child in children if child.is_dir()]
    if len(folders) != 1 or any(is_media(own.name) or own.name.lower() == "manifest.csv" for own in children):
        return None
    return None if names_a_class(folders[0].name) or root.resolve().is_relative_to(folders[0].resolve()) else folders[0]


def _complete(entry: Entry) -> Entry:
    kind = "" if entry.label == LIVE else tidy(entry.attack_type) or UNKNOWN_ATTACK
    video = entry.video or (entry.path if is_video(entry.path) else "")
    return entry._replace(attack_type=kind, subject=tidy(entry.subject), video=video, domain=tidy(entry.domain))

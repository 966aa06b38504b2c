"""A user's own files, labelled by a manifest or by their folders' names."""

from pathlib import Path

from metafas.data.entries import Entry, Listing
from metafas.data.labels import LIVE, UNKNOWN_ATTACK
from metafas.data.readers.folder_names import names_a_class, read_names
from metafas.data.readers.manifest import manifest_in, read_manifest, refuse_deeper_manifests
from metafas.data.readers.walk import contents, natural, own_media
from metafas.errors import InputError, some
from metafas.faces.media import is_media, is_video
from metafas.storage.user_tables import tidy


def read(root: Path) -> Listing:
    """`root` is a folder, with or without a manifest in it, or a manifest of any name."""
    if root.is_file() and is_media(root.name):
        raise InputError(f"{root} is one picture or video; give the dataset's folder or its manifest")
    manifest = root if root.is_file() else manifest_in(root)
    if not manifest and (inner := _wrapper(root)):
        listing = read(inner)
        return listing._replace(entries=[own._replace(path=f"{inner.name}/{own.path}") for own in listing.entries])
    paths, passed_over = own_media(manifest.parent if manifest else root)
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
    return Listing(sorted(map(_complete, entries), key=lambda entry: natural(entry.path)), [*notes, *passed_over])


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

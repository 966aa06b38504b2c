"""The files that a project gets from metafas."""

import hashlib
import json
import shutil
from contextlib import suppress
from pathlib import Path

from metafas.errors import InputError
from metafas.runtime.outputs import atomic_file

PACKAGE = Path(__file__).parents[1]
# A wheel carries the rest of a project inside the package; in a checkout it lies beside it.
TEMPLATE = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parent
FOLDERS = ("components", "pipelines", "infra")
FILES = (
    ".dvcignore",
    ".gitattributes",
    ".gitignore",
    ".dvc/config",
    ".dvc/.gitignore",
    ".dockerignore",
    "constraints.txt",
    "custom/README.md",
)
GRAPH = "dvc.yaml"  # it comes last, so that half a project cannot be run
RECORD = ".metafas.json"  # the digest of each file as it was copied


def originals() -> dict[str, Path]:
    """By their places in a project."""
    folders = {"metafas": PACKAGE} | {name: TEMPLATE / name for name in FOLDERS}
    files = {
        (name / file.relative_to(folder)).as_posix(): file
        for name, folder in folders.items()
        for file in sorted(folder.rglob("*"))
        if file.is_file() and not {"__pycache__", "template"} & set(file.relative_to(folder).parts)
    }
    return files | {name: TEMPLATE / name for name in (*FILES, GRAPH)}


def copy_into(project: Path, record: dict[str, str]) -> list[str]:
    """Write our files and remove those that are gone, except where they differ from the digests in `record`.

    Those were edited by the user, and stay. It returns the ones among them that are now out of date.
    """
    ours, edited = originals(), []
    digests = {name: digest(file) for name, file in ours.items()}
    for name in [*(name for name in record if name not in ours), *ours]:
        file = project / name
        if (present := digest(file)) == digests.get(name, ""):
            continue
        if present and present != record.get(name):
            if record.get(name) != digests.get(name):
                edited.append(name)
        elif name in ours:
            with atomic_file(file, durably=bool(record)) as stream:
                stream.write(ours[name].read_bytes())
        elif file.resolve().is_relative_to(project.resolve()):
            _remove(file, project)
    with atomic_file(project / RECORD) as stream:
        stream.write(json.dumps(digests | {name: record.get(name, "") for name in edited}, indent=2).encode())
    return edited


def _remove(file: Path, project: Path) -> None:
    """With the folders that this leaves empty."""
    file.unlink()
    with suppress(OSError):
        for folder in file.relative_to(project).parents[:-1]:
            shutil.rmtree(project / folder / "__pycache__", ignore_errors=True)
            (project / folder).rmdir()


def read_record(project: Path) -> dict[str, str]:
    try:
        return dict(json.loads((project / RECORD).read_text(encoding="utf-8")))
    except FileNotFoundError, ValueError, TypeError:
        raise InputError(f"{project} has no readable {RECORD}, so your edits cannot be told from our files") from None


def digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()[:16] if file.is_file() else ""

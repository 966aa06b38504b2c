"""The files that a project gets from metafas, and bringing them up to date."""

import hashlib
import json
from pathlib import Path

from metafas.errors import InputError
from metafas.storage.whole import replacing

PACKAGE = Path(__file__).parent
# A wheel carries the rest of a project inside the package; in a checkout it lies beside it.
TEMPLATE = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parent
FOLDERS = ("components", "pipelines", "infra")
FILES = (".dvcignore", ".gitignore", ".dvc/config", ".dvc/.gitignore", ".dockerignore", "constraints.txt")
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


def copy_into(project: Path, known: dict[str, str]) -> list[str]:
    """Files that differ from their `known` digests were edited, and stay. Returns those that are now out of date."""
    new, edited = originals(), []
    digests = {name: _digest(file) for name, file in new.items()}
    for name in [*(name for name in known if name not in new), *new]:
        if (present := _digest(project / name)) == digests.get(name, ""):
            continue
        if present and present != known.get(name):
            edited += [name] * (known.get(name) != digests.get(name))
        elif name in new:
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            with replacing(project / name, durably=bool(known)) as stream:
                stream.write(new[name].read_bytes())
        elif (project / name).resolve().is_relative_to(project.resolve()):
            (project / name).unlink()
    with replacing(project / RECORD) as stream:
        stream.write(json.dumps(digests | {name: known.get(name, "") for name in edited}, indent=2).encode())
    return edited


def update(folder: str | Path) -> list[str]:
    """Bring a project's code up to this version. Returns the files that were kept, since its user has edited them."""
    project = Path(folder).expanduser()
    try:
        known = dict(json.loads((project / RECORD).read_text(encoding="utf-8")))
    except (FileNotFoundError, ValueError, TypeError):
        raise InputError(f"{project} has no readable {RECORD}, so your edits cannot be told from our files") from None
    if PACKAGE.parent.resolve() == project.resolve():
        raise InputError("this is the project's own copy of metafas; run the installed `metafas init --update`")
    return copy_into(project, known)


def _digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()[:16] if file.is_file() else ""

"""The `meta.json` in every stored folder: its format, version and facts."""

import json
from pathlib import Path
from typing import Any

from metafas.errors import InputError

# A format's version is 1 unless it is named here. Every earlier version is read too.
VERSIONS = {
    "split": 2,  # adds the table of simulated files, the column `variant`, and validation's strangers
    "crops": 2,  # adds crop.inside and the column `variant`, which have defaults
    "model": 2,  # adds that too, with network.precision and two_way_threshold, which have defaults
}


def damaged(file: Path) -> InputError:
    return InputError(f"{file} is damaged; delete it, and run `dvc pull` or `dvc repro`")


def write_json(file: Path, value: object) -> None:
    file.write_text(json.dumps(value, indent=2, allow_nan=False) + "\n", encoding="utf-8")


def write_metadata(folder: Path, kind: str, **facts: object) -> None:
    write_json(folder / "meta.json", {"format": f"metafas.{kind}", "version": VERSIONS.get(kind, 1), **facts})


def read_metadata(folder: Path, kind: str) -> dict[str, Any]:
    """The facts of a folder, which must be of this kind and of a version that we can read."""
    file = folder / "meta.json"
    try:
        facts: dict[str, Any] = json.loads(file.read_text(encoding="utf-8"))
        found, version = facts.pop("format"), facts.pop("version")
    except FileNotFoundError:
        raise InputError(f"{folder} has not been made yet; run `dvc repro` or `dvc pull`") from None
    except ValueError, KeyError, TypeError, AttributeError:
        raise damaged(file) from None
    if found != f"metafas.{kind}":
        raise InputError(f"{folder} holds {found}, not metafas.{kind}")
    if version not in range(1, (newest := VERSIONS.get(kind, 1)) + 1):
        raise InputError(
            f"{folder} has format version {version}, and this metafas reads up to {newest}; upgrade metafas"
        )
    return facts

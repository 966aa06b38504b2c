"""What a method needs beside the crops: depth labels, a backbone's features, or the user's own code."""

import hashlib
import shutil
from dataclasses import replace
from pathlib import Path

from metafas.episodes.fold import FoldData, load_fold
from metafas.errors import InputError, some
from metafas.runtime.metadata import read_metadata, write_metadata
from metafas.runtime.shards import Shards
from metafas.settings.training import NetworkSettings

CUSTOM_FOLDER = Path("custom")


def write_inputs(network: NetworkSettings, depth: Path, folder: Path) -> None:
    """Only what this network uses is written, so that a change to the rest does not retrain it."""
    if network.predicts_depth:
        shutil.copytree(depth, folder / "depth", copy_function=shutil.copyfile)
    write_metadata(folder, "inputs", custom=_custom_digests() if network.is_custom else {})


def load_inputs(
    network: NetworkSettings, fold: int, split: Path, crops: Path, features: Path, inputs: Path
) -> FoldData:
    # Otherwise the result of edited code would be cached as that of the code before.
    if recorded := read_metadata(inputs, "inputs")["custom"]:
        present = _custom_digests()
        if edited := [name for name, digest in recorded.items() if present.get(name, digest) != digest]:
            raise InputError(f"{some(edited)} changed after the stage `inputs` ran; run `dvc repro inputs` first")
    data = load_fold(split, crops, inputs / "depth" if network.predicts_depth else None, fold)
    if not network.views:
        return data
    read_metadata(features, "features")
    return replace(data, features=Shards(features, "features", len(data.digests)))


def _custom_digests() -> dict[str, str]:
    digests = {}
    for file in sorted(CUSTOM_FOLDER.rglob("*")):
        if file.is_file() and "__pycache__" not in file.parts:
            with file.open("rb") as stream:
                digests[file.as_posix()] = hashlib.file_digest(stream, "sha256").hexdigest()
    return digests

"""A detector on disk: one safetensors file, with its settings as JSON in the header. No pickle, and no picture."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from metafas.detector.examples import Examples
from metafas.errors import InputError
from metafas.models.factory import initial_weights
from metafas.models.network import Weights
from metafas.models.stored import Model, checksum, facts_of, model_from
from metafas.storage.whole import replacing

FORMAT, VERSION = "metafas.detector", 1
STARTER = Path(__file__).with_name("starter.safetensors")
MAX_BYTES = 2**31


@dataclass(frozen=True)
class Contents:
    model: Model  # its weights are as adapted so far, and its threshold is the one that suits adapted weights
    threshold: float
    operating_point: str
    guard: Examples | None  # other people and earlier attacks
    lessons: Examples | None  # the examples so far
    provenance: list[dict[str, Any]]  # where the meta-learner came from, and then each lesson
    origin: Weights | None = None  # the weights before any lesson, so that harm cannot add up unnoticed


def write(contents: Contents, file: Path, *, overwrite: bool) -> None:
    """Examples are kept only as a backbone's features, never as crops. The file appears whole or not at all."""
    tensors = {f"weights/{name}": value for name, value in contents.model.weights.items()}
    tensors |= {f"origin/{name}": value for name, value in (contents.origin or {}).items()}
    facts = {"format": FORMAT, "version": VERSION, "model": facts_of(contents.model)}
    facts |= {name: getattr(contents, name) for name in ("threshold", "operating_point", "provenance")}
    for name in ("guard", "lessons") if contents.model.network.views else ():
        if examples := getattr(contents, name):
            tensors[name], facts[name] = examples.inputs.half(), examples[1:]
    tensors = {name: value.contiguous().clone() for name, value in tensors.items()}
    data = save(tensors, {"metafas": json.dumps(facts | {"checksum": checksum(facts, tensors)}, allow_nan=False)})
    write_whole(file, data, overwrite=overwrite)


def refuse_to_replace(file: Path, *, overwrite: bool) -> None:
    if file.is_dir():
        raise InputError(f"{file} is a folder; name a file")
    if file.exists() and not overwrite:
        raise InputError(f"{file} exists; name a new file, or add --overwrite")


def write_whole(file: Path, data: bytes, *, overwrite: bool) -> None:
    refuse_to_replace(file, overwrite=overwrite)
    with replacing(file) as stream:
        stream.write(data)


def read(file: Path) -> Contents:
    if not file.is_file():
        raise InputError(f"{file} does not exist; give a detector that `metafas adapt` wrote")
    try:
        if file.stat().st_size > MAX_BYTES:
            raise ValueError
        with safe_open(file, "pt") as stored:
            facts = json.loads(stored.metadata()["metafas"])
            if facts["format"] != FORMAT:
                raise ValueError
            if facts["version"] != VERSION:
                raise InputError(
                    f"{file} has format version {facts['version']}, and this metafas reads {VERSION}; upgrade metafas"
                )
            tensors = {name: stored.get_tensor(name) for name in list(stored.keys())}
        if facts.pop("checksum") != checksum(facts, tensors):
            raise ValueError
        tensors = {name: value.float() for name, value in tensors.items()}
        weights, origin = (
            {name.removeprefix(part): value for name, value in tensors.items() if name.startswith(part)}
            for part in ("weights/", "origin/")
        )
        model = model_from(facts["model"], weights)
        if any(weights[name].shape != value.shape for name, value in initial_weights(model.network, 0).items()):
            raise ValueError
        if not all(torch.isfinite(value).all() for value in tensors.values()):
            raise ValueError
        guard, lessons = (
            Examples(tensors[name], *map(tuple, facts[name])) if name in facts else None
            for name in ("guard", "lessons")
        )
        return Contents(
            model,
            float(facts["threshold"]),
            facts["operating_point"],
            guard,
            lessons,
            facts["provenance"],
            origin or None,
        )
    except (SafetensorError, ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{file} is damaged, or is not a detector that metafas wrote") from None

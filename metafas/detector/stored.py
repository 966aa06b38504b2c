"""A detector on disk: one safetensors file, with its settings as JSON in the header. No pickle, and no picture."""

import hashlib
import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.torch import load, save

from metafas.detector.crop_model import DIGEST_LENGTH, Description
from metafas.detector.operating_point import Target
from metafas.detector.remembered import Examples
from metafas.detector.seen import as_rows
from metafas.errors import InputError
from metafas.models.factory import initial_weights
from metafas.models.model import Model, checksum, facts_of, model_from
from metafas.models.network import Weights, one_thread
from metafas.records.labels import ATTACK, LIVE

FORMAT, VERSION = "metafas.detector", 2
MAX_BYTES = 2**31


class Taught(NamedTuple):
    lesson: int  # its place in the provenance
    digest: str
    label: str


@dataclass(frozen=True, kw_only=True)
class DetectorState:
    model: Model  # its weights are as adapted so far, and its threshold is the one that suits adapted weights
    threshold: float  # the one in use
    default_threshold: float  # the same, unless the user has a target
    target: Target | None = None
    operating_point: str
    guard: Examples | None  # other people and earlier attacks
    lessons: Examples | None = None  # the examples so far
    thumbnails: dict[str, NDArray[np.uint8]]  # by label, of the pictures that were learned from
    provenance: list[dict[str, Any]]  # where the meta-learner came from, and then each lesson or other change
    origin: Weights | None = None  # the weights before any lesson, from which a local head learns them all
    untaught: Weights | None = None  # the same, if `origin` is a linear head that has learned lessons of its own

    @property
    def pictures(self) -> list[Taught]:
        """One for each row of `lessons`."""
        lessons = enumerate(entry.get("pictures", {}) for entry in self.provenance)
        return [Taught(number, *picture) for number, pictures in lessons for picture in pictures.items()]

    @property
    def taught(self) -> dict[str, str]:
        """The label of each example so far, by the digest of its pixels."""
        return {picture.digest: picture.label for picture in self.pictures}

    @property
    def fingerprint(self) -> int:
        """Of its history."""
        return checksum(self.provenance, {})

    def entry(self, **facts: object) -> dict[str, Any]:
        """For the provenance of a detector that is made from this one today."""
        return {"date": datetime.now(UTC).date().isoformat(), **facts, "from": self.fingerprint}

    @property
    def description(self) -> Description:
        model, digest = self.model, hashlib.sha256(repr(self.threshold).encode())
        for name in sorted(model.weights):
            digest.update(name.encode() + model.weights[name].numpy().tobytes())
        return Description(
            digest=digest.hexdigest()[:DIGEST_LENGTH],
            threshold=self.threshold,
            operating_point=self.operating_point,
            network=model.network.name,
            crop=model.crop,
            provenance=self.provenance,
            thumbnails=self.thumbnails,
        )


def as_bytes(state: DetectorState) -> bytes:
    """Examples are kept only as a backbone's features and as thumbnails, never as crops."""
    tensors = {f"weights/{name}": value for name, value in state.model.weights.items()}
    for prefix, weights in (("origin", state.origin), ("untaught", state.untaught)):
        tensors |= {f"{prefix}/{name}": value for name, value in (weights or {}).items()}
    tensors |= {f"thumbnails/{label}": torch.from_numpy(rows) for label, rows in state.thumbnails.items()}
    facts = {
        "format": FORMAT,
        "version": VERSION,
        "model": facts_of(state.model),
        "threshold": state.threshold,
        "default_threshold": state.default_threshold,
        "target": state.target._asdict() if state.target else None,
        "operating_point": state.operating_point,
        "provenance": state.provenance,
    }
    for name, examples in (("guard", state.guard), ("lessons", state.lessons)):
        if examples and state.model.network.classifies_features:
            tensors[name], facts[name] = examples.inputs.half(), [examples.kinds, examples.groups]
    tensors = {name: value.contiguous().clone() for name, value in tensors.items()}
    return save(tensors, {"metafas": json.dumps(facts | {"checksum": checksum(facts, tensors)}, allow_nan=False)})


def is_detector(file: Path) -> bool:
    """Whether its header says so. It may still be damaged further on."""
    try:
        with safe_open(file, "pt") as stored:
            return "metafas" in (stored.metadata() or {})
    except SafetensorError, OSError:
        return False


@one_thread()
def read(file: Path) -> DetectorState:
    if not file.is_file():
        raise InputError(f"{file} does not exist; give a detector that `metafas adapt` wrote")
    try:
        if file.stat().st_size > MAX_BYTES:
            raise ValueError
        content = file.read_bytes()  # a mapped file would kill a server if someone wrote over it meanwhile
        header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
        facts = json.loads(header["__metadata__"]["metafas"])
        if facts["format"] != FORMAT:
            raise ValueError
        if facts["version"] not in range(1, VERSION + 1):
            raise InputError(
                f"{file} has format version {facts['version']}, and this metafas reads up to {VERSION}; upgrade metafas"
            )
        tensors = load(content)
        if facts.pop("checksum") != checksum(facts, tensors):
            raise ValueError
        if not all(torch.isfinite(value).all() for value in tensors.values()):
            raise ValueError
        return _state(_from_version_1(facts) if facts["version"] == 1 else facts, tensors)
    except SafetensorError, ValueError, KeyError, TypeError, IndexError, RecursionError:
        raise InputError(f"{file} is damaged, or is not a detector that metafas wrote") from None


def _from_version_1(facts: dict[str, Any]) -> dict[str, Any]:
    """It has the default threshold in the last lesson's report, and the user's target in words alone."""
    target = None
    if stated := re.match(r"([AB]PCER) below (\S+)%", facts["operating_point"]):
        last, (kinds, groups) = facts["provenance"][-1], facts.get("guard", [[], []])
        built_in = len({group for kind, group in zip(kinds, groups, strict=True) if kind != LIVE})
        guarded = bool(last["guard"]) and last["guard"][ATTACK][1] > built_in
        target = {"rate": stated[1], "percent": float(stated[2]), "guarded": guarded}
    default = facts["provenance"][-1].get("default_threshold", facts["threshold"])
    return facts | {"default_threshold": default, "target": target}


def _state(facts: dict[str, Any], tensors: Weights) -> DetectorState:
    def named(prefix: str) -> Weights:
        return {name.removeprefix(prefix): value for name, value in tensors.items() if name.startswith(prefix)}

    def examples(name: str) -> Examples | None:
        return Examples(tensors[name].float(), *map(tuple, facts[name])) if name in facts else None

    model, thumbnails = model_from(facts["model"], named("weights/")), named("thumbnails/")
    if any(model.weights[name].shape != value.shape for name, value in initial_weights(model.network, 0).items()):
        raise ValueError
    return DetectorState(
        model=model,
        threshold=float(facts["threshold"]),
        default_threshold=float(facts["default_threshold"]),
        target=Target(**facts["target"]) if facts["target"] else None,
        operating_point=facts["operating_point"],
        guard=examples("guard"),
        lessons=examples("lessons"),
        thumbnails={label: as_rows(thumbnails[label].numpy() if thumbnails else []) for label in (LIVE, ATTACK)},
        provenance=facts["provenance"],
        origin=named("origin/") or None,
        untaught=named("untaught/") or None,
    )

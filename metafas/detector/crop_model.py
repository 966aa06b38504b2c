"""All that scoring needs of a detector, whether torch runs it or ONNX Runtime does."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from metafas.detector.seen import Seen
from metafas.faces.recording import Pixels
from metafas.records.labels import ATTACK, LIVE
from metafas.settings.data import CropSettings

STARTERS = {name: Path(__file__).with_name(f"{name}.safetensors") for name in ("starter", "fast")}
DIGEST_LENGTH = 12
Inputs = NDArray[Any]  # what a network takes of one crop, as a batch of one


class Description(NamedTuple):
    digest: str  # of the weights and the threshold, so an export has that of its detector
    threshold: float
    operating_point: str
    network: str
    crop: CropSettings
    provenance: list[dict[str, Any]]
    thumbnails: dict[str, NDArray[np.uint8]]  # by label, of the pictures that were learned from

    def seen(self, label: str) -> Seen:
        pictures = (picture for entry in self.provenance for picture in entry.get("pictures", {}).items())
        return Seen(frozenset(digest for digest, taught_as in pictures if taught_as == label), self.thumbnails[label])

    def as_dict(self) -> dict[str, Any]:
        origin, *changes = self.provenance
        return {
            "detector": self.digest,
            "threshold": self.threshold,
            "operating_point": self.operating_point,
            "network": self.network,
            "crop_size": self.crop.size,
            "origin": origin["meta_learner"],
            "synthetic": origin["synthetic"],
            "history": [_change(number, entry) for number, entry in enumerate(changes, 1)],
        }


def _change(number: int, entry: dict[str, Any]) -> dict[str, Any]:
    """A lesson counts only the pictures that it still holds."""
    when = {"number": number, "date": entry["date"]}
    if "calibrated" in entry:
        return when | {"kind": "calibration", "target": entry["calibrated"]}
    if "withdrawn" in entry:
        return when | {"kind": "withdrawal", "pictures": entry["withdrawn"]}
    labels = list(entry["pictures"].values())
    return when | {"kind": "lesson", LIVE: labels.count(LIVE), ATTACK: labels.count(ATTACK)}


class CropModel(Protocol):
    """From a face's crop to its score, in two steps. Threads may share one."""

    description: Description
    backbone: Hashable  # equal for models whose `inputs` are, so that they can share that work

    def inputs(self, crop: Pixels) -> Inputs: ...

    def score(self, inputs: Inputs) -> float: ...

    def depth(self, inputs: Inputs) -> NDArray[np.float32] | None:
        """The depth map behind the score, if it has one to show."""

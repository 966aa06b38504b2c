"""An exported detector, run by ONNX Runtime. Nothing here needs torch."""

import base64
import hashlib
import json
import os
import zlib
from collections.abc import Hashable
from pathlib import Path

import numpy as np

from metafas.detector.crop_model import DIGEST_LENGTH, Description, Inputs
from metafas.errors import InputError, needing
from metafas.faces.recording import Pixels
from metafas.faces.thumbnails import LENGTH
from metafas.records.labels import ATTACK, LIVE
from metafas.settings.data import CropSettings

VERSION = 2


def is_export(file: Path) -> bool:
    """ONNX starts with the tag of its version. A safetensors file starts with a length, and then JSON."""
    with file.open("rb") as stream:
        start = stream.read(9)
    return start[:1] == b"\x08" and start[8:] != b"{"


def sealed(model: bytes) -> bytes:
    """With a last entry of metadata, which is the checksum of all before it. Protocol buffers can be joined so."""
    return model + _seal(zlib.crc32(model))


def _seal(checksum: int) -> bytes:
    return b"\x72\x14\x0a\x08checksum\x12\x08%08x" % checksum


def _is_whole(file: Path) -> bool:
    checksum, left = 0, file.stat().st_size - len(_seal(0))
    with file.open("rb") as stream:
        while block := stream.read(min(left, 2**20)):
            checksum, left = zlib.crc32(block, checksum), left - len(block)
        return stream.read() == _seal(checksum)


class ExportedModel:
    backbone: Hashable = None  # its inputs are the crops themselves

    def __init__(self, file: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # by default it reports to Microsoft
        with needing("onnx"):
            import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # each core has a file of its own
        options.log_severity_level = 4
        self.file = file.absolute()
        try:
            self._session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
            facts = self._session.get_modelmeta().custom_metadata_map
            if not (newer := int(facts["version"]) > VERSION):
                if "digest" in facts and not _is_whole(file):
                    raise ValueError
                self.description = _description(facts, file)
        except Exception:  # ONNX Runtime's errors have no narrower class in common
            raise InputError(f"{file} is damaged, or is not an export that metafas wrote") from None
        if newer:
            raise InputError(f"{file} is an export of a later version of metafas; upgrade metafas")

    def inputs(self, crop: Pixels) -> Inputs:
        return crop[None]

    def score(self, inputs: Inputs) -> float:
        return float(self._session.run(None, {"crops": inputs})[0][0])

    def depth(self, inputs: Inputs) -> None:
        return None


def _description(facts: dict[str, str], file: Path) -> Description:
    """An export of metafas 0.1 has no checksum, digest, network or thumbnails."""
    if not (digest := facts.get("digest")):
        with file.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()[:DIGEST_LENGTH]
    thumbnails = {label: base64.b64decode(facts.get(f"thumbnails/{label}", "")) for label in (LIVE, ATTACK)}
    return Description(
        digest=digest,
        threshold=float(facts["threshold"]),
        operating_point=facts["operating_point"],
        network=facts.get("network", "not stated"),
        crop=CropSettings(size=int(facts["size"]), margin=float(facts["margin"]), inside="inside" in facts),
        provenance=json.loads(facts["provenance"]),
        thumbnails={label: np.frombuffer(rows, np.uint8).reshape(-1, LENGTH) for label, rows in thumbnails.items()},
    )

"""A detector as one ONNX file, with all that is needed to use it in its metadata."""

import base64
import io
import json
import warnings

import onnx
import torch
from torch import Tensor, nn

from metafas.detector.exported import VERSION, sealed
from metafas.detector.stored import DetectorState
from metafas.faces.crop import FOREHEAD
from metafas.faces.find import SMALLEST_PIXELS, SMALLEST_SHARE
from metafas.faces.model_files import DETECTOR, face_models
from metafas.faces.quality import CLOSE_UP, UNUSABLE
from metafas.learning.step_sizes import without_step_sizes
from metafas.models.backbone import build_backbone, credit
from metafas.models.factory import build_network
from metafas.models.network import as_inputs


class _CropsToScores(nn.Module):
    """Crops (N × S × S × 3, RGB, 8-bit) to scores."""

    def __init__(self, state: DetectorState) -> None:
        super().__init__()
        settings = state.model.network
        self.backbone = build_backbone(settings) if settings.views else nn.Identity()
        self.network = build_network(settings)
        tensors = dict(self.network.named_parameters()) | dict(self.network.named_buffers())
        for name, value in self.network.for_task(without_step_sizes(state.model.weights), 2).items():
            tensors[name].data = value

    def forward(self, crops: Tensor) -> Tensor:
        return self.network.scores(self.network(self.backbone(as_inputs(crops))))


def as_onnx(state: DetectorState) -> bytes:
    crop, stream = state.model.crop, io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # the tracing exporter needs no further package, and says it is old
        torch.onnx.export(
            _CropsToScores(state).eval(),
            (torch.zeros(2, crop.size, crop.size, 3, dtype=torch.uint8),),
            stream,  # type: ignore[arg-type]
            input_names=["crops"],
            output_names=["scores"],
            dynamic_axes={"crops": {0: "faces"}, "scores": {0: "faces"}},
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(stream.getvalue())
    network = state.model.network
    backbone = f"; {credit(network)}" if network.views else ""
    facts = {
        "version": 1,
        "threshold": state.threshold,
        "operating_point": state.operating_point,
        "channels": "RGB",
        "size": crop.size,
        "margin": crop.margin,
        "forehead": FOREHEAD,
        "smallest_face": SMALLEST_SHARE,
        "smallest_face_pixels": SMALLEST_PIXELS,
        "digest": state.description.digest,
        "network": network.name,
        **{
            f"thumbnails/{label}": base64.b64encode(rows.tobytes()).decode() for label, rows in state.thumbnails.items()
        },
        "provenance": json.dumps(state.provenance),
        "face_detector": base64.b64encode((face_models() / DETECTOR).read_bytes()).decode(),
        "credits": f"MediaPipe's BlazeFace by Google, under Apache 2.0{backbone}",
    }
    if crop.inside:
        facts |= {"version": VERSION, "inside": 1, "least_area": UNUSABLE.area, "close_up": json.dumps(CLOSE_UP)}
    onnx.helper.set_model_props(model, {name: str(value) for name, value in facts.items()})
    return sealed(model.SerializeToString())

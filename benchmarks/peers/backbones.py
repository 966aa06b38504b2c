"""A starter whose backbone is that of `transformers`, from crops to scores, and the same as an ONNX file."""

import warnings
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, SiglipVisionModel, logging

from metafas.detector import stored
from metafas.detector.crop_model import STARTERS
from metafas.learning.step_sizes import without_step_sizes
from metafas.models.factory import build_network
from metafas.models.published import PUBLISHED

IMAGENET = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]


class Starter(nn.Module):
    """Its crops (N × S × S × 3, in eight bits) are already of the size that the backbone takes."""

    def __init__(self, name: str, precision: str) -> None:
        super().__init__()
        logging.set_verbosity_error()  # it would list the text tower as unused
        logging.disable_progress_bar()
        model = stored.read(STARTERS[name]).model
        self.siglip, (self.view,) = model.network.name == "siglip", model.network.views
        published, loader = PUBLISHED[model.network.name], SiglipVisionModel if self.siglip else AutoModel
        self.backbone = loader.from_pretrained(published.name, revision=published.revision, dtype=precision)
        self.head = build_network(model.network)
        self.head.load_state_dict(without_step_sizes(model.weights), strict=False)  # it has no examples

    def forward(self, crops: Tensor) -> Tensor:
        pixels = crops.permute(0, 3, 1, 2) / 255
        pixels = 2 * pixels - 1 if self.siglip else (pixels - IMAGENET[0]) / IMAGENET[1]
        output, features = self.backbone(pixels.to(self.backbone.dtype), output_hidden_states=True), []
        for layer in self.view.layers:
            tokens = functional.layer_norm(hidden := output.hidden_states[layer].float(), [int(hidden.shape[-1])])
            features += [tokens.mean(dim=1)] if self.siglip else [tokens[:, 0], tokens[:, 1:].mean(dim=1)]
        if self.siglip:
            features.append(output.pooler_output.float())
        return self.head.scores(self.head(torch.cat(features, dim=1)))


def write_onnx(name: str, file: Path) -> None:
    starter = Starter(name, "float32").eval()
    example, batch = torch.zeros(2, starter.view.size, starter.view.size, 3, dtype=torch.uint8), {"crops": {0: "faces"}}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(starter, (example,), file, input_names=["crops"], dynamic_axes=batch, dynamo=False)

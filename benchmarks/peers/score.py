"""A starter in eager float32, in batches, on every large face of every quarter turn: score.py NAME FILE_OR_FOLDER."""

import sys
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch

from benchmarks.peers.faces import Box, Faces, Picture
from metafas.detector import stored
from metafas.detector.crop_model import STARTERS
from metafas.faces.model_files import face_models
from metafas.learning.step_sizes import without_step_sizes
from metafas.models.backbone import build_backbone
from metafas.models.factory import build_network
from metafas.models.network import as_inputs


def cut_inside(picture: Picture, box: Box, size: int) -> Picture:
    whole = np.array(picture.shape[1::-1])
    width, height = extent = np.minimum(round(box[2]), whole)
    left, top = np.round(box[:2] - extent / 2).astype(int).clip(0, whole - extent)
    return np.asarray(cv2.resize(picture[top : top + height, left : left + width], (size, size), None, 0, 0, 3))


class Scorer:
    def __init__(self, name: str) -> None:
        self._model, self._faces = stored.read(STARTERS[name]).model, Faces(face_models())
        self._backbone, self._head = build_backbone(self._model.network), build_network(self._model.network)
        self._head.load_state_dict(without_step_sizes(self._model.weights), strict=False)  # it has no examples

    @torch.no_grad()
    def __call__(self, files: Sequence[Path]) -> dict[Path, float]:
        crops, owners, crop = [], [], self._model.crop
        for file in files:
            picture = np.asarray(cv2.imread(file, cv2.IMREAD_COLOR_RGB), np.uint8)
            for _ in range(4):
                for x, y, side in self._faces.boxes(picture):
                    if self._faces.mesh(picture, (x, y, side))[1] > 10 or file not in owners:
                        crops.append(cut_inside(picture, (x, y, crop.margin * side), crop.size))
                        owners.append(file)
                picture = np.asarray(cv2.rotate(picture, cv2.ROTATE_90_CLOCKWISE), np.uint8)
        scores = self._head.scores(self._head(self._backbone(as_inputs(torch.from_numpy(np.stack(crops))))))
        return {file: score for score, file in sorted(zip(scores.tolist(), owners, strict=True), reverse=True)}


if __name__ == "__main__":
    scorer, path = Scorer(sys.argv[1]), Path(sys.argv[2])
    pictures = sorted(path.iterdir()) if path.is_dir() else [path]
    for first in range(0, len(pictures), 32):
        for picture, score in scorer(pictures[first : first + 32]).items():
            print(picture, score)

"""The starter in eager float32, in batches, on every large face of every quarter turn: score.py FILE_OR_FOLDER."""

import sys
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch

from benchmarks.peers.faces import Faces, cut
from metafas.detector import stored
from metafas.faces.model_files import face_models
from metafas.models.backbone import build_backbone
from metafas.models.factory import build_network
from metafas.models.network import as_inputs


class Scorer:
    def __init__(self) -> None:
        self._model, self._faces = stored.read(stored.STARTER).model, Faces(face_models())
        self._backbone, self._head = build_backbone(self._model.network), build_network(self._model.network)
        self._head.load_state_dict(self._model.weights)

    @torch.no_grad()
    def __call__(self, files: Sequence[Path]) -> dict[Path, float]:
        crops, owners, crop = [], [], self._model.crop
        for file in files:
            picture = np.asarray(cv2.imread(file, cv2.IMREAD_COLOR_RGB), np.uint8)
            for _ in range(4):
                for x, y, side in self._faces.boxes(picture):
                    if self._faces.mesh(picture, (x, y, side))[1] > 10 or file not in owners:
                        crops.append(cut(picture, (x, y, crop.margin * side), crop.size))
                        owners.append(file)
                picture = np.asarray(cv2.rotate(picture, cv2.ROTATE_90_CLOCKWISE), np.uint8)
        scores = self._head.scores(self._head(self._backbone(as_inputs(torch.from_numpy(np.stack(crops))))))
        return {file: score for score, file in sorted(zip(scores.tolist(), owners, strict=True), reverse=True)}


if __name__ == "__main__":
    scorer, path = Scorer(), Path(sys.argv[1])
    pictures = sorted(path.iterdir()) if path.is_dir() else [path]
    for first in range(0, len(pictures), 32):
        for picture, score in scorer(pictures[first : first + 32]).items():
            print(picture, score)

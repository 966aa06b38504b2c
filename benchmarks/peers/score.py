"""A starter on every large face of every quarter turn, in batches: score.py NAME RUNTIME FILE_OR_FOLDER.

RUNTIME is float32 or bfloat16, for `transformers`, or an ONNX file.
"""

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import local
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from benchmarks.peers.faces import Box, Faces, Picture
from metafas.faces.model_files import face_models

MARGIN, SIZES, BATCH = 3.6, {"starter": 224, "fast": 126}, 16
Network = Callable[[NDArray[np.uint8]], Any]


def cut_inside(picture: Picture, box: Box, size: int) -> Picture:
    whole = np.array(picture.shape[1::-1])
    width, height = extent = np.minimum(round(box[2]), whole)
    left, top = np.round(box[:2] - extent / 2).astype(int).clip(0, whole - extent)
    return np.asarray(cv2.resize(picture[top : top + height, left : left + width], (size, size), None, 0, 0, 3))


def network(name: str, runtime: str) -> Network:
    if runtime.endswith(".onnx"):
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.force_spinning_stop", "1")  # it would slow the search for faces
        session = onnxruntime.InferenceSession(runtime, options)
        return lambda crops: session.run(None, {"crops": crops})[0]
    import torch

    from benchmarks.peers.backbones import Starter

    starter = torch.inference_mode()(Starter(name, runtime).eval())
    return lambda crops: starter(torch.from_numpy(crops))


class Scorer:
    """Each core looks for the faces of a file, and then all share the batch."""

    def __init__(self, name: str, runtime: str) -> None:
        self._network, self._size, self._models = network(name, runtime), SIZES[name], face_models()
        self._pool, self._local = ThreadPoolExecutor(os.process_cpu_count()), local()
        cv2.setNumThreads(1)

    def __call__(self, files: Sequence[Path]) -> list[float]:
        scores = []
        for first in range(0, len(files), BATCH):
            crops = list(self._pool.map(self._crops, files[first : first + BATCH]))
            each = iter(self._network(np.stack([crop for faces in crops for crop in faces])).tolist())
            scores += [min(next(each) for _ in faces) for faces in crops]
        return scores

    def _crops(self, file: Path) -> list[Picture]:
        if not hasattr(self._local, "faces"):
            self._local.faces = Faces(self._models)
        picture, faces = np.asarray(cv2.imread(file, cv2.IMREAD_COLOR_RGB), np.uint8), self._local.faces
        crops: list[Picture] = []
        for _ in range(4):
            for x, y, side in faces.boxes(picture):
                if faces.mesh(picture, (x, y, side))[1] > 10 or not crops:
                    crops.append(cut_inside(picture, (x, y, MARGIN * side), self._size))
            picture = np.asarray(cv2.rotate(picture, cv2.ROTATE_90_CLOCKWISE), np.uint8)
        return crops


if __name__ == "__main__":
    path = Path(sys.argv[3])
    pictures = sorted(path.iterdir()) if path.is_dir() else [path]
    for picture, score in zip(pictures, Scorer(sys.argv[1], sys.argv[2])(pictures), strict=True):
        print(picture, score)

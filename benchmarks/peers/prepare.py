"""Videos to crops and depth labels as PNG files: prepare.py VIDEOS OUT FRAMES PROCESSES."""

import sys
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from benchmarks.peers.faces import Faces, cut
from metafas.depth.mesh import mesh_triangles, render_depth
from metafas.faces.model_files import face_models
from metafas.records.media import frame_numbers

SIZE, MARGIN = 256, 1.4


@cache
def models() -> tuple[Faces, NDArray[np.intp]]:
    return Faces(face_models()), mesh_triangles(face_models())


def prepare(out: Path, frames: int, threads: int, file: Path) -> None:
    """With no number of `threads`, FFmpeg takes every core."""
    (faces, triangles), video = models(), cv2.VideoCapture(file, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, threads])
    length = int(video.get(cv2.CAP_PROP_FRAME_COUNT))
    wanted = set(frame_numbers(f"even:{frames}", length))
    for number in range(max(wanted) + 1):
        if not video.grab() or number not in wanted:
            continue
        picture = np.asarray(cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2RGB), np.uint8)
        box = max(faces.boxes(picture), key=lambda box: box[2])
        points, depth = faces.mesh(picture, box)[0], np.zeros((SIZE // 8, SIZE // 8), np.float32)
        if "live" in file.parts:
            depth = render_depth(points / MARGIN + 0.5, triangles, SIZE // 8)
        cv2.imwrite(out / f"{file.stem}-{number}.png", cut(picture, (*box[:2], MARGIN * box[2]), SIZE)[..., ::-1])
        cv2.imwrite(out / f"{file.stem}-{number}-depth.png", (255 * depth).astype(np.uint8))


def main(videos: Path, out: Path, frames: int, processes: int) -> None:
    out.mkdir(exist_ok=True)
    files = sorted(videos.rglob("*.*"))
    if processes == 1:
        for file in files:
            prepare(out, frames, 0, file)
        return
    with get_context("fork").Pool(processes, cv2.setNumThreads, [1]) as pool:  # the quickest to start
        pool.map(partial(prepare, out, frames, 1), files, chunksize=1)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]))

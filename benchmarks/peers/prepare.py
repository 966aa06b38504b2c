"""Videos to crops and depth labels as PNG files: prepare.py VIDEOS OUT FRAMES."""

import sys
from pathlib import Path

import cv2
import numpy as np

from benchmarks.peers.faces import Faces, cut
from metafas.depth.mesh import mesh_triangles, render_depth
from metafas.faces.model_files import face_models

SIZE, MARGIN = 256, 1.4


def main(videos: Path, out: Path, frames: int) -> None:
    faces, triangles = Faces(face_models()), mesh_triangles(face_models())
    out.mkdir(exist_ok=True)
    for index, file in enumerate(sorted(videos.rglob("*.*"))):
        video = cv2.VideoCapture(file)
        length = int(video.get(cv2.CAP_PROP_FRAME_COUNT))
        wanted = {number * length // frames for number in range(frames)}
        for number in range(max(wanted) + 1):
            if not video.grab() or number not in wanted:
                continue
            picture = np.asarray(cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2RGB), np.uint8)
            box = max(faces.boxes(picture), key=lambda box: box[2])
            points, depth = faces.mesh(picture, box)[0], np.zeros((SIZE // 8, SIZE // 8), np.float32)
            if "live" in file.parts:
                depth = render_depth(points / MARGIN + 0.5, triangles, SIZE // 8)
            cv2.imwrite(out / f"{index}-{number}.png", cut(picture, (*box[:2], MARGIN * box[2]), SIZE)[..., ::-1])
            cv2.imwrite(out / f"{index}-{number}-depth.png", (255 * depth).astype(np.uint8))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))

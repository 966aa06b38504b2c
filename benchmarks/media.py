"""Synthetic pictures and videos of the demo's two portraits."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from metafas.synthetic.demo import PORTRAITS

# As a phone, a program with x264's defaults, and a webcam write them.
CODECS = {
    "phone.mp4": ("libx264", "yuv420p", {"preset": "veryfast", "g": "30", "b": "12M"}),
    "x264.mov": ("libx264", "yuv420p", {"preset": "veryfast"}),
    "webcam.avi": ("mjpeg", "yuvj420p", {"b": "40M"}),
}


def frames(person: int, width: int, height: int, count: int) -> list[NDArray[np.uint8]]:
    """A slow pan, with a sensor's noise."""
    portrait, generator = PORTRAITS[person % 2].load()[:320].astype(np.float32), np.random.default_rng(person)
    scene = cv2.resize(portrait, None, fx=height / 320, fy=height / 320)[:height]
    rim = (width + count - scene.shape[1]) // 2 + 1
    scene = np.pad(scene, ((0, 0), (max(0, rim),) * 2, (0, 0)), "edge")
    noisy = [(scene + generator.normal(0, 2, scene.shape)).clip(0, 255).astype(np.uint8) for _ in range(3)]
    return [noisy[number % 3][:, number : number + width] for number in range(count)]


def write_pictures(folder: Path, count: int, people: Sequence[int] = (0, 1)) -> Path:
    folder.mkdir(parents=True)
    pictures = [picture for person in people for picture in frames(person, 640, 480, 50)]
    for number in range(count):
        cv2.imwrite(folder / f"{number}.jpg", pictures[number * 51 % len(pictures)][..., ::-1])
    return folder


def write_video(file: Path, kind: str, pictures: list[NDArray[np.uint8]]) -> Path:
    codec, colours, options = CODECS[kind]
    file.parent.mkdir(parents=True, exist_ok=True)
    with av.open(file, "w") as container:
        stream = container.add_stream(codec, rate=30, options=options)
        assert isinstance(stream, av.VideoStream)
        (stream.codec_context.height, stream.codec_context.width, _), stream.codec_context.pix_fmt = (
            pictures[0].shape,
            colours,
        )
        for frame in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.copy(), format="rgb24")))
        container.mux(stream.encode())
    return file


def write_dataset(root: Path, videos: list[Path], count: int) -> Path:
    """Copies of these, each with a last box of its own, so that none passes for another."""
    for number in range(count):
        video = videos[number % len(videos)]
        (folder := root / ("live", "attack/print")[number % 2]).mkdir(parents=True, exist_ok=True)
        with Path(shutil.copyfile(video, folder / f"{number:05}{video.suffix}")).open("ab") as copy:
            copy.write(b"\0\0\0\x0cfree" + number.to_bytes(4))
    return root


def write_tiny_videos(root: Path, count: int) -> Path:
    (face,), generator = frames(0, 128, 128, 1), np.random.default_rng(0)
    for number in range(count):
        noisy = (0.9 * face + generator.integers(20, size=face.shape)).astype(np.uint8)
        write_video(root / ("live", "attack/print")[number % 2] / f"{number}.avi", "webcam.avi", [noisy])
    return root

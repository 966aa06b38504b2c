"""Write the synthetic corpus as short videos in OULU-NPU's layout."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from numpy.typing import NDArray

from metafas.datasets import oulu_npu
from metafas.runtime.progress import track
from metafas.settings.data import DemoSettings
from metafas.synthetic.attacks import INSTRUMENTS, present
from metafas.synthetic.scenes import CAMERAS, HEIGHT, LIGHTS, PORTRAITS, WIDTH, Scene, film, illuminate, pose


class Clip(NamedTuple):
    folder: str
    camera: int
    session: int
    subject: int
    access: int


def plan(settings: DemoSettings) -> Iterator[Clip]:
    """Validation and testing each get a camera of their own, and testing gets the second printer and screen."""
    for folder, cameras, subjects, accesses in (
        ("Train_files", range(1, settings.cameras + 1), range(1, 5), (1, 2, 4)),
        ("Dev_files", [5], range(21, 25), (1, 2, 4)),
        ("Test_files", [6], range(36, 42), (1, 3, 5)),
    ):
        for name in product(cameras, range(1, settings.sessions + 1), subjects, accesses):
            yield Clip(folder, *name)


def write_corpus(settings: DemoSettings, folder: Path, workers: int) -> None:
    pictures = [portrait.load() for portrait in PORTRAITS]

    def write(clip: Clip) -> None:
        file = folder / clip.folder / f"{clip.camera}_{clip.session}_{clip.subject:02}_{clip.access}.avi"
        file.parent.mkdir(exist_ok=True)
        _encode(_record(clip, pictures, settings), file)

    clips = list(plan(settings))
    with ThreadPoolExecutor(workers) as executor:
        list(track(executor.map(write, clips), "synthetic demo", len(clips)))


def _record(clip: Clip, pictures: list[Scene], settings: DemoSettings) -> list[NDArray[np.uint8]]:
    generator = np.random.default_rng([settings.seed, *clip[1:]])
    person = clip.subject % len(PORTRAITS)
    scene, light = pose(PORTRAITS[person], pictures[person], generator), LIGHTS[clip.session]
    if instrument := oulu_npu.INSTRUMENTS[str(clip.access)]:
        scene = present(scene, INSTRUMENTS[instrument], light, generator)
    else:
        scene = illuminate(scene, light)
    return film(scene, CAMERAS[clip.camera], settings.frames, generator)


def _encode(frames: list[NDArray[np.uint8]], file: Path) -> None:
    with av.open(file, "w", options={"fflags": "+bitexact"}) as container:
        stream = container.add_stream("mjpeg", rate=10, options={"flags": "+bitexact", "qmin": "3", "qmax": "3"})
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.pix_fmt, stream.thread_count = WIDTH, HEIGHT, "yuvj420p", 1
        for pixels in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        container.mux(stream.encode())

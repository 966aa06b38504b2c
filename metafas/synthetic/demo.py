"""The demo's corpus: two public-domain portraits put through the simulator, as short videos in OULU-NPU's layout."""

from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from PIL import Image

from metafas.datasets import oulu_npu
from metafas.errors import InputError
from metafas.faces.recording import Pixels
from metafas.faces.squares import Square
from metafas.runtime.parallel import in_order
from metafas.runtime.progress import track
from metafas.settings.data import DemoSettings
from metafas.synthetic.camera import WIDEST, Camera
from metafas.synthetic.instruments import presented
from metafas.synthetic.scenes import Scene, smooth_noise

KINDS = {"print1": "sheet", "print2": "photo", "replay1": "monitor", "replay2": "phone"}
FRAME, STAGE, FACE = 224, 234, 80  # sides in pixels: a frame, the scene that it is cut from, and the face in that
EXPOSURE = (0.3, 0.6)  # each camera keeps the face's mean level in this range, so that the face can be found
CAMERA, LIGHT, INSTRUMENT = range(3)  # each has random numbers of its own, so that it is the same in every clip


class Portrait(NamedTuple):
    package: str
    file: str
    x: int  # the face's centre and width, in pixels
    y: int
    side: int

    def load(self) -> Pixels:
        spec = find_spec(self.package)
        if not spec or not spec.origin:
            raise InputError(f"the demo needs {self.package}; install metafas with its `demo` extra")
        with Image.open(Path(spec.origin).parent / self.file) as picture:
            return np.array(picture.convert("RGB"))

    def scene(self) -> Scene:
        pixels = Square(self.x, self.y, self.side).grown(STAGE / FACE).cut(self.load(), STAGE)
        return Scene.of(pixels, Square(STAGE / 2, STAGE / 2, FACE))


# Both are in the public domain: Eileen Collins by NASA, and Grace Hopper by the US Navy.
PORTRAITS = (
    Portrait("skimage", "data/astronaut.png", 224, 124, 100),
    Portrait("matplotlib", "mpl-data/sample_data/grace_hopper.jpg", 265, 225, 200),
)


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
    people = [portrait.scene() for portrait in PORTRAITS]

    def write(clip: Clip) -> None:
        file = folder / clip.folder / f"{clip.camera}_{clip.session}_{clip.subject:02}_{clip.access}.avi"
        file.parent.mkdir(exist_ok=True)
        _write_video(_record(clip, people, settings), file)

    clips = list(plan(settings))
    list(track(in_order(write, clips, workers), "synthetic demo", len(clips)))


def _record(clip: Clip, people: list[Scene], settings: DemoSettings) -> list[bytes]:
    """The frames, as JPEG files."""
    generator = np.random.default_rng([settings.seed, clip.camera, clip.session, clip.subject, clip.access])
    person, holder = (people[(clip.subject + step) % len(people)] for step in (0, 1))
    scene = person._replace(image=np.ascontiguousarray(person.image[:, :: generator.choice([1, -1])]))
    if instrument := oulu_npu.INSTRUMENTS[str(clip.access)]:
        scene = presented(scene, KINDS[instrument], holder, generator, np.random.default_rng([INSTRUMENT, clip.access]))
    light = 1 + 0.15 * smooth_noise(scene.image, 4, np.random.default_rng([LIGHT, clip.session]))
    scene = scene._replace(image=np.asarray(scene.image * light, np.float32))
    camera = replace(Camera.drawn(np.random.default_rng([CAMERA, clip.camera])), framing=WIDEST)
    brightness = scene.around_face(0.4, 0.4, 0.4, 0.4).image.mean() * np.mean(camera.gains)
    camera = replace(camera, gains=tuple(np.multiply(camera.gains, brightness.clip(*EXPOSURE) / brightness)))
    return [camera.film(scene, generator)[0] for _ in range(settings.frames)]


def _write_video(frames: list[bytes], file: Path) -> None:
    with av.open(file, "w", options={"fflags": "+bitexact"}) as container:
        stream = container.add_stream("mjpeg", rate=10, width=FRAME, height=FRAME, pix_fmt="yuvj420p")
        for number, frame in enumerate(frames):
            packet = av.Packet(frame)
            packet.stream, packet.pts, packet.dts, packet.is_keyframe = stream, number, number, True
            container.mux(packet)

"""Write a dataset of sessions. In each, one camera in one room sees a live person and then an attack."""

import io
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from metafas.datasets.catalogue import read_dataset
from metafas.errors import InputError, refuse_unless_new, user_path
from metafas.faces.decode import read_frames
from metafas.faces.find import FaceFinder
from metafas.faces.model_files import face_models
from metafas.faces.recording import Pixels, UnreadableError
from metafas.faces.squares import Square
from metafas.records.index import Entry, base_of
from metafas.records.labels import ATTACK, LIVE
from metafas.runtime.outputs import atomic_file
from metafas.runtime.parallel import in_order
from metafas.runtime.progress import say, track
from metafas.runtime.sorting import grouped
from metafas.runtime.tables import write_csv
from metafas.settings.machine import Machine
from metafas.synthetic.camera import Camera
from metafas.synthetic.instruments import KINDS, presented
from metafas.synthetic.rooms import in_another_room, lighting, painted_walls, room
from metafas.synthetic.scenes import Scene, staged

FRAMES = 4  # of each class in a session: two for support, two for queries
REAL_SHARE = 0.3  # of the sessions, which show real attacks if there are any
REAL_ODDS = 3  # a source with real attacks gets so many times the sessions
STRANGER_SHARE = 0.5  # of the sessions with a simulated attack, in which it shows other people
TEST_SHARE, TRIES = 0.05, 3


class Photo(NamedTuple):
    entry: Entry
    scene: Pixels
    view: Pixels | None  # a part of the room, beside the face


def simulate(source: str | Path, folder: str | Path, sessions: int = 1000, seed: int = 0) -> Path:
    """Make `folder` a dataset of simulated sessions, from the pictures in the `folder` dataset at `source`."""
    root, target = user_path(source), user_path(folder)
    refuse_unless_new(target)
    entries, find, cores = read_dataset("folder", root).entries, FaceFinder(face_models()), Machine().cores
    cv2.setNumThreads(1)
    base = base_of(root)
    read = track(in_order(lambda entry: _source(base, entry, find), entries, cores), "read", len(entries))
    sources = list(filter(None, read))
    domains = grouped(
        (picture for picture in sources if picture.entry.label == LIVE), lambda picture: picture.entry.domain
    )
    if not domains:
        raise InputError(f"{root} has no live picture with a face")
    attacks = grouped(
        (picture for picture in sources if picture.entry.label == ATTACK), lambda picture: picture.entry.domain
    )
    views = [picture.view for lives in domains.values() for picture in lives if picture.view is not None]
    # A source of many people gets more sessions than one of a single recording, though not in proportion.
    odds = np.array([len({picture.entry.subject for picture in lives}) for lives in domains.values()]) ** 0.25
    odds *= [REAL_ODDS if domain in attacks else 1 for domain in domains]
    people = list(
        grouped(chain(*domains.values()), lambda picture: (picture.entry.domain, picture.entry.subject)).values()
    )

    shown = list(chain(*attacks.values()))

    def record(number: int) -> list[tuple[str, ...]]:
        for attempt in range(TRIES):
            generator = np.random.default_rng([seed, number, attempt])
            domain = list(domains)[generator.choice(len(odds), p=odds / odds.sum())]
            camera, frames = Camera.drawn(generator), []
            for label, kind, scene in _scenes(domains[domain], attacks.get(domain, shown), people, views, generator):
                frames.append((label, kind, camera.film(scene, generator)))
                if not find(np.asarray(Image.open(io.BytesIO(frames[-1][2])))):
                    break
            else:
                name = f"{'test' if number < TEST_SHARE * sessions else 'train'}/{number:05}"
                return [_save(target, name, index, *frame) for index, frame in enumerate(frames)]
        return []

    rows = [row for session in track(in_order(record, range(sessions), cores), "simulate", sessions) for row in session]
    write_csv(table := io.StringIO(), ("path", "label", "attack_type", "subject", "video", "domain"), rows)
    with atomic_file(target / "manifest.csv") as stream:
        stream.write(table.getvalue().encode())
    say(f"{len(rows):,} pictures. Their subjects are sessions, which share the people of {root}.")
    return target


def _source(base: Path, entry: Entry, find: FaceFinder) -> Photo | None:
    try:
        _, picture = next(read_frames(base / entry.path, "first:1"))
    except UnreadableError:
        return None
    if not (face := find(picture)):
        return None
    height, width = picture.shape[:2]
    side = max(face.box.x, width - face.box.x) - face.box.side
    beside = Square(side / 2 if face.box.x > width / 2 else width - side / 2, min(side, height) / 2, min(side, height))
    view = beside.cut(picture, 144) if beside.side > height / 4 else None
    return Photo(entry, staged(picture, face.box), view)


def _scenes(
    lives: list[Photo], attacks: list[Photo], people: list[list[Photo]], views: list[Pixels], generator: Generator
) -> Iterator[tuple[str, str, Scene]]:
    """Each frame's label, attack type and scene. A simulated attack shows the session's own person, or another."""
    mirror, behind, paint = generator.choice([1, -1]), room(views, generator), painted_walls(generator)

    def scene(sources: list[Photo]) -> Scene:
        return np.divide(sources[generator.integers(len(sources))].scene[:, ::mirror], 255, dtype=np.float32)

    subject = lives[generator.integers(len(lives))].entry.subject
    person, light = (
        [picture for picture in lives if picture.entry.subject == subject],
        lighting(generator),
    )

    def live() -> Scene:
        return in_another_room(scene(person), behind, generator) * paint

    for _ in range(FRAMES):
        yield LIVE, "", live() * light
    real, kind = (
        attacks and generator.random() < REAL_SHARE,
        str(generator.choice(list(KINDS), p=[kind.share for kind in KINDS.values()])),
    )
    if real:
        kind = attacks[generator.integers(len(attacks))].entry.attack_type
    strangers = generator.random() < STRANGER_SHARE
    for _ in range(FRAMES):
        if real:
            yield ATTACK, kind, scene([picture for picture in attacks if picture.entry.attack_type == kind]) * light
            continue
        photo = scene(people[generator.integers(len(people))] if strangers else person)
        photo = photo if generator.random() < 0.3 else in_another_room(photo, room(views, generator), generator)
        holder = live() if kind == "cut-out" or generator.random() < 0.6 else behind
        yield ATTACK, f"simulated {kind}", presented(photo, kind, holder, generator) * light


def _save(target: Path, session: str, index: int, label: str, kind: str, frame: bytes) -> tuple[str, ...]:
    (file := target / session / f"{index}.jpg").parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(frame)
    return f"{session}/{index}.jpg", label, kind, session, str(index), session

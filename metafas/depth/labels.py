"""Make a depth label for every crop that is learned from."""

import math
import zlib
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metafas.depth.mesh import mesh_triangles, render_depth
from metafas.errors import InputError
from metafas.faces.cropping import in_colour
from metafas.faces.decode import read_frames
from metafas.faces.model_files import face_models
from metafas.faces.recording import Pixels, UnreadableError
from metafas.faces.squares import Square
from metafas.records.crops import CROPS, LABELS, CropRow, LabelRow, frames_key
from metafas.records.index import folder_of
from metafas.records.labels import LIVE
from metafas.records.split import Placement, load_split
from metafas.runtime.metadata import read_metadata, write_metadata
from metafas.runtime.per_file import key_of, per_file
from metafas.runtime.resuming import Arrays, WorkFolder
from metafas.runtime.shards import Shards, shard_writer
from metafas.runtime.tables import read_table, write_table
from metafas.settings.data import DEPTH_STRIDE, CropSettings
from metafas.settings.machine import Machine

Label = NDArray[np.float32]
Faces = list[tuple[CropRow, NDArray[np.float32]]]  # the crops of one file, with their landmarks


class LabelSource(NamedTuple):
    title: str
    labels: Callable[[Placement, Faces, int], Iterator[Label]]  # of a live file, at a size
    reads_frames: bool = False  # then it needs crops that are a square of the frame


def mesh_source() -> LabelSource:
    triangles = mesh_triangles(face_models())
    return LabelSource(
        "MediaPipe's face mesh", lambda _, faces, size: (render_depth(p, triangles, size) for _, p in faces)
    )


def frame_source(
    title: str, label: Callable[[Pixels, Square, NDArray[np.float32], int], Label], machine: Machine
) -> LabelSource:
    """For a model that wants more of the frame than a crop has, so that the raw files are read again."""

    def labels(file: Placement, faces: Faces, size: int) -> Iterator[Label]:
        base = folder_of(file.dataset, machine)
        frames = read_frames(base / file.path, file.frames)
        try:
            for row, points in faces:
                picture = next((pixels for number, pixels in frames if number == row.frame), None)
                if picture is None:
                    raise UnreadableError(f"it has no frame {row.frame}")
                region = Square(row.x, row.y, row.side, math.radians(row.degrees))
                yield label(in_colour(base, file, picture), region, points, size)
        except UnreadableError as error:
            raise InputError(f"{file.path} has changed since it was cropped ({error}); run `dvc repro` again") from None

    return LabelSource(title, labels, reads_frames=True)


def build_depth(split: Path, crops: Path, depth: LabelSource, workers: int, work: WorkFolder, folder: Path) -> None:
    """A live face gets its depth in [0, 1], and an attack zeros."""
    crop = CropSettings(**read_metadata(crops, "crops")["crop"])
    if crop.inside and depth.reads_frames:
        raise InputError(f"labels from {depth.title} cannot be laid over squeezed crops; set crop.inside to false")
    size = crop.size // DEPTH_STRIDE
    files = {frames_key(placement): placement for placement in load_split(split) if placement.learned_from}
    table = read_table(crops / CROPS, CropRow)
    landmarks = Shards(crops, "landmarks", len(table))
    learned = [number for number, row in enumerate(table) if frames_key(row) in files]
    by_file = [list(numbers) for _, numbers in groupby(learned, key=lambda number: frames_key(table[number]))]

    def labels(numbers: list[int]) -> Arrays:
        faces = list(zip((table[number] for number in numbers), landmarks.take(numbers), strict=True))
        if (file := files[frames_key(faces[0][0])]).label != LIVE:
            return {"labels": np.zeros((len(faces), size, size), np.float32)}
        return {"labels": np.array(list(depth.labels(file, faces, size)))}

    def key(numbers: list[int]) -> str:
        file, rows = files[frames_key(table[numbers[0]])], [table[number] for number in numbers]
        return key_of(size, file.digest, file.label, rows, zlib.crc32(landmarks.take(numbers).tobytes()))

    with shard_writer(folder, "depth") as add:
        for result in per_file(labels, {key(numbers): numbers for numbers in by_file}, work, workers, "depth"):
            for label in result["labels"]:
                add(label)
    write_table(folder / LABELS, LabelRow, (LabelRow(n, files[frames_key(table[n])].label) for n in learned))
    write_metadata(folder, "depth", source=depth.title, size=size)

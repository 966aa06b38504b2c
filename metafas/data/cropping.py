"""Crop every frame that the split asks for."""

import math
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path

import cv2

from metafas.data.crops import CROPS, NO_FACE, SKIPPED, UNREADABLE, CropRow, Skip, source
from metafas.data.entries import CROPPED
from metafas.data.modalities import in_colour
from metafas.data.parallel import in_order
from metafas.data.placements import Placement, load_split
from metafas.data.roots import folder_of
from metafas.errors import InputError, some
from metafas.faces.annotations import annotated_faces
from metafas.faces.crop import Crop, crop_face, whole_crop
from metafas.faces.decode import read_choices
from metafas.faces.find import FaceFinder
from metafas.faces.model_files import face_models
from metafas.faces.recording import Pixels, UnreadableError
from metafas.faces.squares import square_around
from metafas.progress import say, track
from metafas.settings.crop import CropSettings
from metafas.settings.machine import Machine
from metafas.storage.shards import shard_writer
from metafas.storage.stamp import write_stamp
from metafas.storage.tables import write_table

FileResult = tuple[list[tuple[CropRow, Crop]], list[Skip]]


def build_crops(split: Path, settings: CropSettings, machine: Machine, folder: Path) -> None:
    files = {source(placement): placement for placement in load_split(split)}
    bases = {dataset: folder_of(dataset, machine) for dataset in {dataset for dataset, _, _ in files}}
    find = FaceFinder(face_models())
    cv2.setNumThreads(1)  # a file per core is faster than sharing each small network out

    def crop(wanted: tuple[str, str, str]) -> FileResult:
        return crop_file(bases[wanted[0]], files[wanted], find, settings)

    rows: list[CropRow] = []
    skipped: list[Skip] = []
    with shard_writer(folder, "pixels") as add_pixels, shard_writer(folder, "landmarks") as add_points:
        for crops, skips in track(in_order(crop, sorted(files), machine.cores), "crop", len(files)):
            skipped += skips
            for row, face in crops:
                rows.append(row)
                add_pixels(face.pixels)
                add_points(face.points)
    if not rows:
        examples = some([f"{skip.path} ({skip.detail})" for skip in skipped])
        raise InputError(f"no face was found in any file: {examples}. Check that the dataset's root shows faces")
    write_table(folder / CROPS, CropRow, rows)
    write_table(folder / SKIPPED, Skip, skipped)
    write_stamp(folder, "crops", crop=asdict(settings))
    say(f"{len(rows):,} crops; {len(skipped):,} skipped" + (f", listed in {SKIPPED}" if skipped else ""))


def crop_file(base: Path, file: Placement, find: FaceFinder, settings: CropSettings) -> FileResult:
    kind, _, annotation = file.face.partition(":")
    annotated = cache(partial(annotated_faces, kind, base / annotation))  # read only if the detector misses

    def cropped(number: int, picture: Pixels) -> Crop | None:
        if kind == CROPPED:
            return whole_crop(
                picture, find.known(in_colour(base, file, picture), square_around(picture)), settings.size
            )
        face = find(picture)
        if not face and kind and number in annotated():
            face = find.at(picture, annotated()[number])
        return crop_face(picture, face, settings) if face else None

    crops, skips = [], []
    try:
        for choices in read_choices(base / file.path, file.frames):
            missed = []
            for number, picture in choices:
                if crop := cropped(number, picture):
                    x, y, side = (round(value, 1) for value in crop.region[:3])
                    degrees = round(math.degrees(crop.region.angle)) % 360
                    crops.append((CropRow(*source(file), number, x, y, side, degrees, round(crop.confidence, 1)), crop))
                    break
                missed.append(number)
            else:
                skips.append(Skip(*source(file), missed[0], NO_FACE, "no face found"))
    except UnreadableError as error:
        skips.append(Skip(*source(file), -1, UNREADABLE, str(error)))
    return crops, skips

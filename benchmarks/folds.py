"""Prepared data for the learning rows. It is synthetic, since time does not depend on what the pictures show."""

from pathlib import Path

import cv2
import numpy as np

from metafas.episodes.fold import FoldData, Picture
from metafas.records.split import QUERY, SUPPORT, TEST, TRAIN, VALIDATION, Placement
from metafas.runtime.shards import Shards, shard_writer
from metafas.settings.data import DEPTH_STRIDE, CropSettings

WAYS = ("live", "print 1", "print 2", "replay 1", "replay 2")


def fold_in(folder: Path, size: int, training: int = 40) -> FoldData:
    """With so many `training` pictures of each way. Its files are made on first use."""
    parts = [
        (TRAIN, "either", training),
        *((name, role, 15) for name in (VALIDATION, TEST) for role in (SUPPORT, QUERY)),
    ]
    pictures: list[Picture] = []
    for name, role, way in ((name, role, way) for name, role, count in parts for way in WAYS * count):
        label, kind, path = (
            "live" if way == "live" else "attack",
            way.partition(" ")[0] * (way != "live"),
            len(pictures),
        )
        file = Placement(1, name, role, way, str(path), "all", "folder", f"{path}.png", "", label, kind, "", "", "")
        pictures.append(Picture(path, 0, file))
    if not (shards := fold_folder(folder, size, training)).exists():
        _write(shards, pictures, size)
    rows = {picture.crop: picture.crop for picture in pictures}
    return FoldData(
        pictures,
        [],
        CropSettings(size=size, margin=1.2),
        True,
        Shards(shards, "pixels", len(rows)),
        Shards(shards, "depth", len(rows)),
        rows,
    )


def fold_folder(folder: Path, size: int, training: int) -> Path:
    return folder / f"fold-{size}-{training}"


def _write(folder: Path, pictures: list[Picture], size: int) -> None:
    """As our shards, and as a PNG file for each picture and label."""
    folder.mkdir(parents=True)
    generator, side = np.random.default_rng(0), size // DEPTH_STRIDE
    with shard_writer(folder, "pixels") as add_pixels, shard_writer(folder, "depth") as add_depth:
        for picture in pictures:
            smooth = cv2.resize(generator.uniform(20, 230, (8, 8, 3)), (size, size))
            add_pixels(pixels := (smooth + generator.normal(0, 3, smooth.shape)).astype(np.uint8))
            add_depth(depth := generator.random((side, side), np.float32) * (picture.file.label == "live"))
            cv2.imwrite(folder / picture.file.path, pixels)
            cv2.imwrite(folder / f"depth-{picture.file.path}", (255 * depth).astype(np.uint8))

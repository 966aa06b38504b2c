"""Gather the licensed pictures that sources.csv lists, from their repositories on GitHub. NOTICE credits them."""

import csv
import io
import re
import subprocess
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from metafas.faces.borders import without_bars
from metafas.faces.decode import read_frames
from metafas.records.labels import ATTACK
from metafas.runtime.progress import track
from metafas.runtime.tables import write_csv

LISTING = Path(__file__).with_name("sources.csv")
LONGEST_SIDE = 800


class Source(NamedTuple):
    source: str  # its short name; rows of one source are left out together
    repository: str
    commit: str
    archive: str  # a zip file in the repository that holds the pictures, if they are not loose
    files: str  # a regular expression for their paths
    yolo_class: str  # if set, only pictures whose YOLO labels are all of this class
    label: str
    pictures: str  # how many to take, evenly spaced by name
    aspect: str  # width:height, for pictures that their uploader stretched


def gather(repositories: Path, folder: Path) -> None:
    """Write the pictures and a manifest into `folder`. `repositories` keeps a clone of each source, as OWNER+NAME."""
    with LISTING.open(newline="", encoding="utf-8") as stream:
        sources = [Source(**row) for row in csv.DictReader(stream)]
    rows: list[tuple[str, ...]] = []
    for source in track(sources, "gather", len(sources)):
        for content in _files(source, _clone(source, repositories)):
            path = f"{source.source}/{len(rows):05}.jpg"
            (folder / source.source).mkdir(parents=True, exist_ok=True)
            _restored(content, source.aspect).save(folder / path, quality=95)
            rows.append((path, source.label, "screen" if source.label == ATTACK else "", source.source))
    with (folder / "manifest.csv").open("w", newline="", encoding="utf-8") as stream:
        write_csv(stream, ("path", "label", "attack_type", "domain"), rows)


def _clone(source: Source, repositories: Path) -> Path:
    if not (clone := repositories / source.repository.replace("/", "+") / "repo").exists():
        address = f"https://github.com/{source.repository}.git"
        subprocess.run(["git", "clone", "--quiet", "--bare", "--filter=blob:none", address, clone], check=True)
    return clone


def _files(source: Source, clone: Path) -> Iterator[bytes]:
    def git(*words: str) -> bytes:
        return subprocess.run(["git", "-C", clone, *words], capture_output=True, check=True).stdout

    def committed(commit: str, name: str) -> bytes:
        return git("cat-file", "blob", f"{commit}:{name}")

    read: Callable[[str], bytes] = partial(committed, source.commit)
    names = git("ls-tree", "-r", "-z", "--name-only", source.commit).decode().split("\0")
    if source.archive:
        archive = zipfile.ZipFile(io.BytesIO(read(source.archive)))
        names, read = archive.namelist(), archive.read
    names = sorted(
        (name for name in names if re.fullmatch(source.files, name) and "/._" not in name),
        key=lambda name: Path(name).name,
    )
    if source.yolo_class:
        labels = (read(name.replace("/images/", "/labels/").removesuffix(".jpg") + ".txt") for name in names)
        classes = [{line.split()[0] for line in text.decode().splitlines()} for text in labels]
        names = [name for name, found in zip(names, classes, strict=True) if found == {source.yolo_class}]
    count = min(int(source.pictures), len(names))
    return (read(names[number * len(names) // count]) for number in range(count))


def _restored(content: bytes, aspect: str) -> Image.Image:
    ((_, pixels),) = read_frames(content)
    picture = Image.fromarray(np.ascontiguousarray(pixels[without_bars(pixels)]))
    if aspect:
        width, height = map(int, aspect.split(":"))
        scale = max(picture.size) / max(width, height)
        picture = picture.resize((round(scale * width), round(scale * height)), Image.Resampling.LANCZOS)
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.LANCZOS)
    return picture

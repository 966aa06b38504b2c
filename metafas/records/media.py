"""Which files are pictures or videos, and which frames of a video are wanted."""

from itertools import pairwise
from pathlib import PurePosixPath

PICTURES = {
    ".jpg",
    ".jpeg",
    ".jpe",
    ".jfif",
    ".png",
    ".webp",
    ".bmp",
    ".tif",
    ".tiff",
    ".heic",
    ".heif",
    ".avif",
    ".gif",
    ".ppm",
    ".pgm",
}
VIDEOS = {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv", ".3gp", ".mts", ".m2ts", ".flv"}
HDF5 = {".hdf5", ".h5"}  # 3DMAD's recordings
STAND_INS = 10


def is_hdf5(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in HDF5


def is_video(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in VIDEOS or is_hdf5(path)


def is_media(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in PICTURES or is_video(path)


def frame_numbers(rule: str, length: int) -> list[int]:
    """The frames that a rule picks out of `length`: `even:N` or `near:N` (evenly spaced), `first:N` or `all`."""
    kind, _, number = rule.partition(":")
    count = length if kind == "all" else min(int(number), length)
    return [index * length // count for index in range(count)] if kind in ("even", "near") else list(range(count))


def most_frames(path: str, rule: str) -> int | None:
    """How many frames a rule takes of a file that is long enough; None if it takes all."""
    if not is_video(path):
        return 1
    return None if rule == "all" else int(rule.partition(":")[2])


def frame_choices(rule: str, length: int) -> list[range]:
    """For each frame picked, those that may serve. Under `near`, the next few stand in for one without a face."""
    picked, reach = frame_numbers(rule, length), STAND_INS if rule.startswith("near") else 0
    return [range(first, min(first + 1 + reach, end)) for first, end in pairwise([*picked, length])]

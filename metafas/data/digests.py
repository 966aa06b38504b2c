"""Digests of raw files, cheap enough to take on every run."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from metafas.faces.media import is_video
from metafas.progress import track

BLOCK, BLOCKS = 2**16, 16


def digest(file: Path) -> str:
    """Of all the bytes or, for a large video, of its size and evenly spaced blocks that include both ends."""
    if not os.path.isfile(file) or not os.access(file, os.R_OK) or not (size := file.stat().st_size):  # noqa: PTH113
        return ""  # cropping will list it as unreadable
    with file.open("rb") as stream:
        if size <= BLOCK * BLOCKS or not is_video(file.name):
            return hashlib.file_digest(stream, "sha256").hexdigest()[:32]
        state = hashlib.sha256(str(size).encode())
        for index in range(BLOCKS):
            stream.seek((size - BLOCK) * index // (BLOCKS - 1))
            state.update(stream.read(BLOCK))
        return state.hexdigest()[:32]


def sizes_and_digests(files: Sequence[Path], memo: Path) -> list[tuple[int, str]]:
    """Files that the `memo` file shows to be untouched are not read again."""
    known: dict[str, str] = {}
    with suppress(FileNotFoundError, ValueError):  # a lost memo costs only time
        known = json.loads(memo.read_text(encoding="utf-8"))
    stats = [file.stat() if os.path.isfile(file) else None for file in files]  # noqa: PTH113 (a link may loop)
    keys = [f"{file} {s and (s.st_size, s.st_mtime_ns, s.st_ctime_ns)}" for file, s in zip(files, stats, strict=True)]
    if new := [(key, file) for key, file in zip(keys, files, strict=True) if key not in known]:
        known |= {key: digest(file) for key, file in track(new, "index", len(new))}
        memo.parent.mkdir(parents=True, exist_ok=True)
        memo.write_text(json.dumps({key: known[key] for key in keys}), encoding="utf-8")
    return [(stat.st_size if stat else 0, known[key]) for stat, key in zip(stats, keys, strict=True)]

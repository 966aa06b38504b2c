"""Digests of whole raw files, remembered so that a file is read again only if it was touched."""

import hashlib
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import xxhash

from metafas.data.parallel import in_order
from metafas.errors import InputError
from metafas.progress import track
from metafas.storage.work import INTERVAL, Work


def digest(file: Path) -> str:
    if not os.path.isfile(file) or not os.access(file, os.R_OK) or not file.stat().st_size:  # noqa: PTH113
        return ""  # cropping will list it as unreadable
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, xxhash.xxh3_128).hexdigest()


def sizes_and_digests(files: Sequence[Path], work: Work, memo: str, workers: int) -> list[tuple[int, str]]:
    """`memo` names the digests that are kept in `work`, each by its file's path, size and times."""
    stats = [file.stat() if os.path.isfile(file) else None for file in files]  # noqa: PTH113 (a link may loop)
    keys = [
        xxhash.xxh3_128_hexdigest(
            ascii((str(file), stat and (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))).encode()
        )
        for file, stat in zip(files, stats, strict=True)
    ]
    known = _remembered(work, memo)

    def remember() -> None:
        work.save(memo, {"digests": np.array([(key, known[key]) for key in keys if key in known], bytes)})

    if new := {key: file for key, file in zip(keys, files, strict=True) if key not in known}:
        saved = time.monotonic()
        for key, value in zip(new, track(in_order(digest, new.values(), workers), "index", len(new)), strict=True):
            known[key] = value
            if time.monotonic() - saved >= INTERVAL:
                remember()
                saved = time.monotonic()
        remember()
    return [(stat.st_size if stat else 0, known[key]) for stat, key in zip(stats, keys, strict=True)]


def _remembered(work: Work, memo: str) -> dict[str, str]:
    if memo in work.names():
        with suppress(InputError), work.opened(memo) as arrays, work.refusing_damage(memo):  # which costs only time
            return dict(arrays["digests"].astype(str).tolist())
    return {}

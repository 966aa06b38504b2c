"""Keep a pod's work folder in the bucket, so that the next pod of its stage goes on from there."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from botocore.exceptions import BotoCoreError

from metafas.runtime.resuming import KEPT
from pipelines.bucket import Bucket
from pipelines.graph import Stage

PAUSE = 5.0  # seconds between looks


@contextmanager
def mirrored(bucket: Bucket, stage: Stage) -> Iterator[None]:
    """Its files' names hold their keys, so a stage passes over what other settings or data left here."""
    folder, stop = f"work/{stage.slug}", threading.Event()

    def here() -> dict[str, int]:
        return {quote(str(file.relative_to(KEPT)), safe=""): file.stat().st_mtime_ns for file in KEPT.rglob("*.npz")}

    def send() -> None:
        now = here()
        for name in (name for name in now if now[name] != sent.get(name)):
            bucket.put(KEPT / unquote(name), f"{folder}/{name}")
            sent[name] = now[name]
        for name in sent.keys() - now.keys():
            bucket.remove(f"{folder}/{name}")
            del sent[name]

    def keep_sending() -> None:
        while not stop.wait(PAUSE):
            with suppress(OSError, BotoCoreError):  # the next look tries again
                send()

    for name in bucket.names(folder):
        if not (path := PurePosixPath(unquote(name))).is_absolute() and ".." not in path.parts:
            with suppress(FileNotFoundError):  # another pod has just finished with it
                bucket.get(f"{folder}/{name}", KEPT / path)
    sent = here()
    (sender := threading.Thread(target=keep_sending)).start()
    try:
        yield
    finally:
        stop.set()
        sender.join()
    with suppress(OSError, BotoCoreError):  # which costs only doing that work again
        send()

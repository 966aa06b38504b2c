"""Write a detector or its export where a user says, without losing what is there."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from metafas.detector import stored
from metafas.errors import InputError
from metafas.models.network import one_thread
from metafas.records.media import is_media
from metafas.runtime.outputs import atomic_file


@contextmanager
def claimed(file: Path, *, overwrite: bool) -> Iterator[None]:
    """Wait until no other thread or process is writing this file, and check that it may be written."""
    real = Path(os.path.realpath(file))
    _refuse_to_replace(file, overwrite=overwrite)
    with FileLock(real.with_name(f".{real.name[:200]}.lock"), is_singleton=True) as lock:
        try:
            _refuse_to_replace(file, overwrite=overwrite)
            yield
        finally:
            if lock.lock_counter == 1:  # whoever waits for it notices, and makes another
                with suppress(OSError):
                    Path(lock.lock_file).unlink()


@one_thread()
def save_detector(state: stored.DetectorState, file: Path, *, overwrite: bool) -> None:
    with claimed(file, overwrite=overwrite):
        if stored.is_detector(file):
            _refuse_to_forget(state, file)
        with atomic_file(file) as stream:
            stream.write(stored.as_bytes(state))


@one_thread()
def save_export(export: Callable[[], bytes], file: Path, *, overwrite: bool) -> None:
    if stored.is_detector(file):
        raise InputError(f"{file} is a detector, and an export cannot be turned back into one; name another file")
    with claimed(file, overwrite=overwrite), atomic_file(file) as stream:
        stream.write(export())


def _refuse_to_replace(file: Path, *, overwrite: bool) -> None:
    if not file.exists():
        return
    if not file.is_file():
        raise InputError(f"{file} is a folder or a device; name a file")
    if is_media(file.name):
        raise InputError(f"{file} is a picture or video; name another file")
    if not overwrite:
        raise InputError(f"{file} exists; name a new file, or add --overwrite")


def _refuse_to_forget(new: stored.DetectorState, file: Path) -> None:
    try:
        old = stored.read(file)
    except InputError as error:
        raise InputError(f"{error}. It may hold lessons, so it is not replaced; delete it first") from None
    advice = f"To build on it, adapt with --from {file}. To start afresh, delete it first"
    if any(entry.get("from") == old.fingerprint for entry in new.provenance):
        return  # it was made from that very file
    if lost := old.taught.items() - new.taught.items():
        raise InputError(f"{file} has learned {len(lost)} pictures that the new detector has not. {advice}")
    withdrawals = [entry for entry in old.provenance if "withdrawn" in entry and entry not in new.provenance]
    if withdrawals and new.taught.keys() - old.taught.keys():
        raise InputError(f"pictures were withdrawn from {file}, and the new detector may bring them back. {advice}")
    if old.target and not new.target:
        raise InputError(f"{file} keeps its {old.target}, and the new detector would not. {advice}")

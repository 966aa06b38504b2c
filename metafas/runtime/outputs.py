"""Where stages put their results, and how a folder or file appears whole or not at all."""

import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from metafas.errors import InputError

OUTPUTS = Path("outputs")
WORK = Path(".work")


def output(
    stage: str, method: str = "", *, shots: int | None = None, fold: int | None = None, seed: int | None = None
) -> Path:
    """The folder of a stage, or of one cell of its matrix, as dvc.yaml names it."""
    axes = {"{}shot": shots, "fold{}": fold, "seed{}": seed}
    cell = [method, *(name.format(value) for name, value in axes.items() if value is not None)]
    return OUTPUTS / stage / "-".join(filter(None, cell))


@contextmanager
def atomic_folder(target: Path) -> Iterator[Path]:
    """Yield an empty folder that replaces `target` once the block succeeds.

    The folder is locked, because a stage outlives a killed `dvc` and could meet its own second run.
    """
    work = WORK / target.relative_to(OUTPUTS)
    work.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(work / "lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"another process is making {target}; wait for it or stop it") from None
    with lock:
        new, old = work / "new", work / "old"
        for leftover in (new, old):
            shutil.rmtree(leftover, ignore_errors=True)
        new.mkdir()
        yield new
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists():
            target.rename(old)
        new.rename(target)
        shutil.rmtree(old, ignore_errors=True)


@contextmanager
def atomic_file(file: Path, *, durably: bool = True) -> Iterator[BinaryIO]:
    """A link's target is replaced, and not the link. The new file keeps the old one's permissions and owner."""
    file = Path(os.path.realpath(file))
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".metafas-{secrets.token_hex(6)}.partial")
    old = file.stat() if file.exists() else None
    try:
        with os.fdopen(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if old else 0o666), "wb") as stream:
            if old:
                for owner in (-1, old.st_uid):  # only root may give a file away, but its group can often be kept
                    with suppress(OSError):
                        os.chown(partial, owner, old.st_gid)
                partial.chmod(stat.S_IMODE(old.st_mode))
            yield stream
            stream.flush()
            if durably:
                os.fsync(stream.fileno())
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)

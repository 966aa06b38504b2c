"""A file that appears whole or not at all."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(file: Path, *, durably: bool = True) -> Iterator[BinaryIO]:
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

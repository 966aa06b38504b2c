"""The failure that users are meant to see."""

import os
import re
import sys
import tempfile
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

FAILED = 2  # the exit status of any error; `score` keeps 1 for a file that is not live
LONGEST_QUOTED = 512  # characters of a path


class InputError(Exception):
    """Something that the user can fix. The message names the cause and the fix."""


class DoubtfulLabelsError(InputError):
    """A lesson was refused, which `force` would overrule."""

    def __str__(self) -> str:
        return f"{self.args[0]}\nCheck that --live and --attack are not swapped. If the labels are right, add --force"


def some(names: Sequence[object], limit: int = 3) -> str:
    """The first few names, for a message."""
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(map(str, names[:limit])) + rest


def user_path(typed: str | os.PathLike[str]) -> Path:
    """A path that a user gave. What is plainly none is refused unquoted, since it may be a picture or a password."""
    if not (text := os.fspath(typed)):
        raise InputError("a path is empty; check the variable that it came from")
    path = Path(os.path.expanduser(text))  # noqa: PTH111 (no error for an unknown user)
    if not is_missing(path):
        return path
    if len(text) > LONGEST_QUOTED or text.startswith("data:") or "\0" in text:
        raise InputError(
            f"a text of {len(text):,} characters was given as a path, and names no file. "
            "If it is a picture in base64, decode it and give the bytes"
        )
    if re.match(r"[A-Za-z][\w+.-]+:/|[^/]*:[^/]*@|.*\?\w+=", text.strip()):
        raise InputError("an address was given as a path, and metafas downloads nothing; give a file or its bytes")
    return path


def is_missing(path: Path) -> bool:
    """`Path.exists` would take a path that this user may not reach for a missing one. Here that is an error."""
    try:
        path.lstat()
    except PermissionError:
        raise
    except OSError, ValueError:
        return True
    return False


def refuse_unless_writable(folder: Path, what: str, variable: str) -> None:
    """Before a download, whose own failure would look like the network's."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"{what} must be downloaded once, but {folder} cannot be written to ({error.strerror}). "
            f"Name another folder in {variable}"
        ) from None


def refuse_unless_new(folder: Path) -> None:
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder; name a new one")


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Around the import of what an extra installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f'{error.name} is missing; in a clone of metafas, run `pip install ".[{extra}]"`') from None


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the program with a message and no traceback if the input or the system is at fault."""
    try:
        yield
    except BrokenPipeError:
        sys.exit(FAILED)
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(FAILED)
    except MemoryError:
        print("error: out of memory; use fewer workers, in machine.yaml, or smaller files", file=sys.stderr)
        sys.exit(FAILED)
    except Exception:  # a fault of ours, for which Python's own status would be 1
        traceback.print_exc()
        sys.exit(FAILED)
    except KeyboardInterrupt:
        # At once. An interrupt can leave a thread pool's lock held, and Python would wait for its threads for ever.
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(130)

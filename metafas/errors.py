"""The failure that users are meant to see."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path


class InputError(Exception):
    """Something that the user can fix. The message names the cause and the fix."""


def some(names: Sequence[object], limit: int = 3) -> str:
    """The first few names, for a message."""
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(map(str, names[:limit])) + rest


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
        sys.exit(1)
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    except MemoryError:
        sys.exit("error: out of memory; use fewer workers, in machine.yaml, or smaller files")
    except KeyboardInterrupt:
        sys.exit(130)

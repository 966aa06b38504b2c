"""Progress and messages, on standard error."""

import sys
from collections.abc import Iterable

from tqdm import tqdm


def track[T](items: Iterable[T], title: str, total: int) -> Iterable[T]:
    """Show the count done and the time left: live on a terminal, and every ten seconds in a log."""
    return tqdm(
        items,
        desc=title,
        total=total,
        mininterval=0.2 if sys.stderr.isatty() else 10,
        smoothing=0.05,
        bar_format="{desc}: {n}/{total} |{bar:20}| {elapsed} done, {remaining} left",
    )


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)

"""Sort things into groups, and names into the order that people expect."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable


def grouped[T, K: Hashable](items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key under which frame 9 comes before frame 10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split("([0-9]+)", name.lower()))], name

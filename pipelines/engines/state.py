"""What an engine says of a run."""

from collections.abc import Sequence
from typing import NamedTuple

STUCK = "cannot start"  # in a problem that will not pass by itself


class State(NamedTuple):
    ended: bool
    running: Sequence[str] = ()  # the slugs of stages
    problems: Sequence[str] = ()  # such as an image that cannot be pulled

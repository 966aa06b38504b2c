"""Settings of what is compared, how it is tested, and what the report shows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from metafas.settings.section import Section, limited


def _check_names(axis: str, names: Sequence[str]) -> None:
    for name in names:  # these become parts of commands and paths
        if not re.fullmatch("[a-z][a-z0-9_]*", name):
            raise ValueError(f"{axis} takes names of a-z, 0-9 and _, which {name!r} is not")
    _check_distinct(axis, names)


def _check_distinct(axis: str, values: Sequence[object]) -> None:
    if len(set(values)) < len(values):
        raise ValueError(f"{axis} must not repeat a value")


@dataclass(frozen=True, kw_only=True)
class CompareSettings(Section):
    meta: tuple[str, ...]
    baselines: tuple[str, ...]
    external: tuple[str, ...]
    shots: tuple[int, ...] = limited(min_length=1)
    folds: tuple[int, ...] = limited(min_length=1)
    seeds: tuple[int, ...] = limited(min_length=1)

    def __post_init__(self) -> None:
        _check_names("meta", self.meta)
        _check_names("baselines", self.baselines)
        _check_names("external", self.external)
        for axis, least in (("shots", 1), ("folds", 1), ("seeds", 0)):
            _check_distinct(axis, numbers := getattr(self, axis))
            if not all(least <= number < 2**63 for number in numbers):
                raise ValueError(f"{axis} must all be {least} or more, and below 2^63")
        for method in self.meta:
            if method not in self.baselines:
                raise ValueError(
                    f"baselines must list {method} too, with a pretrain.{method} section, "
                    "because each meta-learner is compared with its network fine-tuned"
                )


@dataclass(frozen=True, kw_only=True)
class EvaluateSettings(Section):
    tasks: int = limited(ge=1, le=100_000)
    validation_tasks: int = limited(ge=1, le=100_000)
    queries: int = limited(ge=1)
    inner_steps: int = limited(ge=1)
    fine_tune_rates: tuple[float, ...] = limited(min_length=1)
    threshold: Literal["midpoint", "equal_error"]
    seed: int = limited(ge=0)

    def __post_init__(self) -> None:
        if min(self.fine_tune_rates) <= 0:
            raise ValueError("fine_tune_rates must all be greater than 0")


@dataclass(frozen=True, kw_only=True)
class ReportSettings(Section):
    faces: bool

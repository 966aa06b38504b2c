"""Results over sources. Episodes of one source share their pictures, so it is sources that count as independent."""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

from scipy.special import stdtrit

from metafas.evaluation.rows import ADAPTED, BASELINE
from metafas.report.results import Result
from metafas.runtime.sorting import grouped, natural_order

FEWEST_SOURCES = 4


class Estimate(NamedTuple):
    mean: float
    interval: float  # half of a 95% interval, by Student's t

    @classmethod
    def of(cls, values: Sequence[float]) -> Estimate:
        error = statistics.stdev(values) / len(values) ** 0.5
        return cls(statistics.fmean(values), float(stdtrit(len(values) - 1, 0.975)) * error)


class OverSources(NamedTuple):
    title: str
    shots: int
    by_source: dict[str, float]  # ACER, as the mean over training seeds
    acer: Estimate
    # Of a meta-learner, against the same network fine-tuned.
    difference: Estimate | None = None
    ratio: float | None = None


def over_sources(results: Sequence[Result]) -> list[OverSources]:
    """Nothing, unless each episode is of one source and enough sources were tested."""
    folds = grouped(results, lambda result: (result.shots, result.method, result.kind))
    acers = {key: _by_source(results) for key, results in folds.items()}
    if min(map(len, acers.values())) < FEWEST_SOURCES:
        return []
    rows = []
    for (shots, method, kind), ours in acers.items():
        row = OverSources(folds[shots, method, kind][0].title, shots, ours, Estimate.of(list(ours.values())))
        if kind == ADAPTED:
            theirs = acers[shots, method, BASELINE]
            difference, total = Estimate.of([ours[source] - theirs[source] for source in ours]), sum(theirs.values())
            row = row._replace(difference=difference, ratio=sum(ours.values()) / total if total else None)
        rows.append(row)
    return rows


def _by_source(folds: Sequence[Result]) -> dict[str, float]:
    found = [
        (name, fold.mean("acer_by_domain", name)) for fold in folds for name in fold.first.get("acer_by_domain", ())
    ]
    sources = grouped(found, lambda pair: pair[0])
    return {name: statistics.fmean(acer for _, acer in sources[name]) for name in sorted(sources, key=natural_order)}

"""The files behind `dvc metrics`, `dvc plots` and `metafas ablate`."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from metafas.records.results import Point
from metafas.report.results import Curve, Result
from metafas.runtime.metadata import write_json
from metafas.runtime.tables import write_table

RESULTS = "results.csv"
SHOWN = ("acer", "apcer", "bpcer", "hter", "auc", "strangers_bpcer", "strangers_apcer")


class ResultRow(NamedTuple):
    result: str
    method: str
    kind: str
    title: str
    fold: int
    shots: int
    ways: int
    acer: float
    interval: float
    seed_spread: float | None


def write_dvc_files(results: Sequence[Result], curves: Sequence[Curve], synthetic: bool, folder: Path) -> None:
    """A file per result, since DVC prints a row per file. The demo's names say that they are synthetic."""
    mark, rows = "synthetic-" if synthetic else "", []
    for name in ("metrics", "curves"):
        (folder / name).mkdir()
    for result in results:
        name, interval = f"{mark}fold{result.fold}-{result.shots}shot-{result.row}", result.draws.interval
        shown = {"acer": 0.0, "interval": interval, "seed_spread": result.seed_spread}
        shown |= {key: result.mean(key) for key in SHOWN if key in result.first}
        write_json(folder / "metrics" / f"{name}.json", {k: round(v, 2) for k, v in shown.items() if v is not None})
        rows.append(
            ResultRow(
                result=name,
                method=result.method,
                kind=result.kind,
                title=result.title,
                fold=result.fold,
                shots=result.shots,
                ways=result.first["ways"],
                acer=result.mean("acer"),
                interval=interval,
                seed_spread=result.seed_spread,
            )
        )
    write_table(folder / RESULTS, ResultRow, rows)
    for curve in curves:
        write_table(folder / "curves" / f"{mark}{curve.key}.csv", Point, curve.points)

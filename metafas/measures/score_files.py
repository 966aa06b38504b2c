"""Error rates of a score file, whoever wrote it."""

import math
from collections import defaultdict
from pathlib import Path
from typing import Any

from metafas.errors import InputError, user_path
from metafas.measures.intervals import Draws
from metafas.measures.rates import Scores, auc, error_rates, scores_of
from metafas.measures.thresholds import equal_error_threshold
from metafas.records.labels import ATTACK, LABEL_COLUMNS, LIVE, UNKNOWN_ATTACK, label_in
from metafas.runtime.user_tables import Line, number_in, read_user_table, tidy


def metrics(scores: str | Path, *, threshold: float | None = None, dev: str | Path | None = None) -> dict[str, Any]:
    """APCER, BPCER, ACER and HTER in percent, over all rows.

    The threshold is the one given, or the equal-error point of the file `dev`, or the file's own `threshold`
    column. With none of these it is fitted to the very labels being measured, and `threshold_rule` says "oracle".
    """
    if threshold is not None and dev is not None:
        raise InputError("give a threshold or a development file, not both")
    if threshold is not None and not math.isfinite(threshold):
        raise InputError(f"the threshold is {threshold}; give a finite number")
    lines = _read(user_path(scores))
    everything = _scores(lines, str(scores))
    if threshold is not None:
        rule = "given"
    elif dev is not None:
        threshold, rule = equal_error_threshold(_scores(_read(user_path(dev)), str(dev))), "development file"
    elif "threshold" in lines[0].cells:
        threshold, *others = {number_in(line, "threshold") for line in lines}
        if others:
            raise InputError(f"the threshold column of {scores} varies; give one threshold or a development file")
        rule = "stored with the scores"
    else:
        threshold, rule = equal_error_threshold(everything), "oracle: fitted to these labels, so optimistic"
    rates = error_rates(everything, threshold)
    result: dict[str, Any] = {"threshold": threshold, "threshold_rule": rule}
    result |= {key: getattr(rates, key) for key in ("apcer", "apcer_by_type", "pooled_apcer", "bpcer", "acer", "hter")}
    result["auc"] = auc(everything)
    if "episode" in lines[0].cells and (episodes := _by_episode(lines, everything, threshold)):
        result["episodes"] = episodes
    if any(line.cells.get("data") == "synthetic" for line in lines):
        result["data"] = "synthetic"
    return result


def _by_episode(lines: list[Line], scores: Scores, threshold: float) -> dict[str, float] | None:
    """The mean ACER over episodes, if there are several and each has both classes."""
    rows = defaultdict(list)
    for number, line in enumerate(lines):
        rows[line.cells["episode"]].append(number)
    episodes = [scores.take(numbers) for numbers in rows.values()]
    if len(episodes) < 2 or any(episode.live.all() or not episode.live.any() for episode in episodes):
        return None
    acers = [error_rates(episode, threshold).acer for episode in episodes]
    return {"count": len(acers), "acer": sum(acers) / len(acers), "interval": Draws(acers, False).interval}


def _read(file: Path) -> list[Line]:
    if not file.is_file():
        raise InputError(f"{file} is not a file; give a CSV with the columns label, attack_type and score")
    return read_user_table(file, [LABEL_COLUMNS, ["score"]])


def _scores(lines: list[Line], name: str) -> Scores:
    scores = scores_of(
        (label_in(line), tidy(line.cells.get("attack_type", "")) or UNKNOWN_ATTACK, number_in(line, "score"))
        for line in lines
    )
    if scores.live.all() or not scores.live.any():
        raise InputError(f"{name} has only {LIVE if scores.live[0] else ATTACK} rows; error rates need both classes")
    return scores

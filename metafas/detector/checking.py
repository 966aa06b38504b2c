"""`metafas check`: a detector's errors on labelled files, and how several detectors differ on the same files.

Any verdict but live is a rejection. Rates are in percent.
"""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from metafas.detector.crop_model import Description
from metafas.detector.labelled import JudgedFile, judge_labelled, labelled
from metafas.detector.scoring import Scorer
from metafas.measures.intervals import Count, paired_difference
from metafas.measures.rates import auc, error_rates, scores_of
from metafas.measures.thresholds import allowing_attacks, rejecting_lives
from metafas.records.labels import ATTACK, LIVE
from metafas.runtime.sorting import grouped

TRADE_OFF = (5, 1, 0)  # percent of each kind of error


def check_folder(folder: Path, scorers: Sequence[Scorer]) -> dict[str, Any]:
    """The errors of each detector, and each later one's difference from the first."""
    judged, learned_from = judge_labelled(labelled(folder), scorers, "check")
    return {
        "detectors": [
            _errors(scorer.description, files) | {"learned_from": learned_from}
            for scorer, files in zip(scorers, judged, strict=True)
        ],
        "differences": [_difference(files, judged[0]) for files in judged[1:]],
    }


def _errors(detector: Description, files: Sequence[JudgedFile]) -> dict[str, Any]:
    classes = _by_class(files)
    types = {kind: _rate(each) for kind, each in grouped(files, lambda file: file.entry.attack_type).items() if kind}
    worst = max(types.values(), key=lambda errors: errors["rate"], default=None)
    domains = grouped(files, lambda file: file.entry.domain)
    return {
        "detector": detector.digest,
        "threshold": detector.threshold,
        **classes,
        "apcer": worst,
        "apcer_by_type": types,
        "acer": (worst["rate"] + classes["bpcer"]["rate"]) / 2 if worst and classes["bpcer"] else None,
        "by_domain": {name: _by_class(each) for name, each in domains.items()} if any(domains) else {},
        **(_over_thresholds(files, detector.threshold) if all(classes.values()) else {"auc": None, "trade_off": []}),
        "wrong": [file.result.path for file in files if file.wrong],
    }


def _by_class(files: Sequence[JudgedFile]) -> dict[str, Any]:
    rates = {label: _rate(each) for label, each in grouped(files, lambda file: file.entry.label).items()}
    return {"bpcer": rates.get(LIVE), "pooled_apcer": rates.get(ATTACK)}


def _rate(files: Sequence[JudgedFile]) -> dict[str, Any]:
    """Its interval takes the files to be independent."""
    count = Count(sum(file.wrong for file in files), len(files))
    unscored = Counter(file.result.verdict for file in files if file.result.score is None)
    return {**count._asdict(), "rate": 100 * count.wrong / count.total, "interval": count.interval(), **unscored}


def _over_thresholds(files: Sequence[JudgedFile], present: float) -> dict[str, Any]:
    scores = scores_of((file.entry.label, file.entry.attack_type, file.score) for file in files)
    lives, attacks = scores.score[scores.live], scores.score[~scores.live]
    thresholds = [allowing_attacks(attacks, len(attacks) * percent // 100) for percent in TRADE_OFF]
    thresholds += [rejecting_lives(lives, len(lives) * percent // 100) for percent in TRADE_OFF]
    lowest = np.min(scores.score, where=np.isfinite(scores.score), initial=math.inf)
    rows = {}
    for threshold in [*(each for each in thresholds if each >= lowest), present]:
        rates = error_rates(scores, threshold)
        rows[rates.pooled_apcer, rates.bpcer] = {
            "threshold": threshold,
            "pooled_apcer": rates.pooled_apcer,
            "bpcer": rates.bpcer,
        }
    return {"auc": auc(scores), "trade_off": sorted(rows.values(), key=lambda row: row["threshold"])}


def _difference(files: Sequence[JudgedFile], baseline: Sequence[JudgedFile]) -> dict[str, Any]:
    """In points, so that a negative one favours `files`."""

    def among(pairs: Sequence[tuple[JudgedFile, JudgedFile]]) -> dict[str, Any] | None:
        if not pairs:
            return None
        recordings = grouped(pairs, lambda pair: pair[0].recording).values()
        difference, low, high = paired_difference([[a.wrong - b.wrong for a, b in each] for each in recordings])
        verdict = "better" if high < 0 else "worse" if low > 0 else "unclear"
        return {"difference": difference, "interval": (low, high), "verdict": verdict}

    names = {"detector": files[0].result.detector, "against": baseline[0].result.detector}
    types = grouped(zip(files, baseline, strict=True), lambda pair: pair[0].entry.attack_type)
    lives = types.pop("", [])
    return names | {
        "bpcer": among(lives),
        "pooled_apcer": among([pair for pairs in types.values() for pair in pairs]),
        "apcer_by_type": {kind: among(pairs) for kind, pairs in types.items()},
    }

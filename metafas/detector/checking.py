"""A labelled folder, as a guard set or as a test of a detector."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from metafas.data.entries import Entry, base_of
from metafas.data.groups import grouped
from metafas.data.labels import ATTACK, LIVE
from metafas.data.readers.catalogue import read_dataset
from metafas.detector.bounds import Count
from metafas.detector.examples import Examples
from metafas.detector.runner import Runner
from metafas.detector.scoring import Result, Scorer
from metafas.errors import InputError
from metafas.progress import say, track

MAX_GUARD = 2000


def labelled(folder: Path) -> dict[Path, Entry]:
    entries, base = read_dataset("folder", folder).entries, base_of(folder)
    return {base / entry.path: entry for entry in entries}


def read_guard(folder: Path, runner: Runner, scorer: Scorer) -> Examples:
    if len(files := labelled(folder)) > MAX_GUARD:
        raise InputError(f"{folder} has {len(files):,} files, and the limit for a guard set is {MAX_GUARD:,}")
    inputs, kinds, groups = [], [], []
    for path, entry in track(files.items(), "guard set", len(files)):
        if (look := scorer.judge(path, None)[1]) and look.crop:
            inputs.append(look.crop.pixels)
            kinds.append(f"your {entry.attack_type}" if entry.attack_type else LIVE)
            groups.append(
                "/".join(["yours", entry.domain, kinds[-1], entry.subject, entry.video or entry.subject or entry.path])
            )
    if not inputs:
        raise InputError(f"no file in {folder} has a face")
    if len(inputs) < len(files):
        say(f"{len(files) - len(inputs)} files of the guard set have no face, and are left out.")
    return Examples(runner.inputs(inputs), tuple(kinds), tuple(groups))


def error_counts(entries: Sequence[Entry], results: Sequence[Result]) -> dict[str, Any]:
    """Any verdict but live is a rejection. Rates are in percent; their intervals take files to be independent."""
    pairs = list(zip(entries, results, strict=True))

    def rate(own: Sequence[tuple[Entry, Result]]) -> dict[str, Any]:
        count = Count(sum(result.live != (entry.label == LIVE) for entry, result in own), len(own))
        unscored = Counter(result.verdict for _, result in own if result.score is None)
        return {**count._asdict(), "rate": 100 * count.wrong / count.total, "interval": count.interval(), **unscored}

    classes = {label: rate(own) for label, own in grouped(pairs, lambda pair: pair[0].label).items()}
    types = {kind: rate(own) for kind, own in grouped(pairs, lambda pair: pair[0].attack_type).items() if kind}
    worst = max(types.values(), key=lambda own: own["rate"], default=None)
    return {
        "bpcer": classes.get(LIVE),
        "apcer": worst,
        "pooled_apcer": classes.get(ATTACK),
        "apcer_by_type": types,
        "acer": (worst["rate"] + classes[LIVE]["rate"]) / 2 if worst and LIVE in classes else None,
        "wrong": [result.path for entry, result in pairs if result.live != (entry.label == LIVE)],
    }

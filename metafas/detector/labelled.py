"""Judge a user's labelled files with one detector or several, leaving out those that any of them learned from."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from metafas.datasets.catalogue import read_dataset
from metafas.detector.results import Result
from metafas.detector.scoring import Scorer, a_file_per_core, judge_together
from metafas.detector.seen import pixel_digest
from metafas.errors import InputError
from metafas.faces.recording import Pixels
from metafas.records.index import Entry, base_of
from metafas.records.labels import ATTACK, LIVE
from metafas.runtime.progress import track


class JudgedFile(NamedTuple):
    entry: Entry
    content: tuple[str, ...]  # shared by exact copies
    result: Result
    score: float  # as in `Judgement`

    @property
    def live(self) -> bool:
        """By its label."""
        return self.entry.label == LIVE

    @property
    def recording(self) -> tuple[str, ...]:
        """Shared by files that are no independent evidence."""
        entry = self.entry
        if entry.video in ("", entry.path):
            return self.content
        return entry.label, entry.domain, entry.attack_type, entry.subject, entry.video

    @property
    def wrong(self) -> bool:
        return self.result.live != self.live


class JudgedFolder(NamedTuple):
    by_detector: list[list[JudgedFile]]  # the same files for each
    learned_from: list[str]


def labelled(folder: Path) -> dict[Path, Entry]:
    entries, base = read_dataset("folder", folder).entries, base_of(folder)
    return {base / entry.path: entry for entry in entries}


def judge_labelled(files: dict[Path, Entry], scorers: Sequence[Scorer], title: str) -> JudgedFolder:
    seen = {label: [scorer.description.seen(label) for scorer in scorers] for label in (LIVE, ATTACK)}

    def judge(file: Path) -> list[JudgedFile] | None:
        entry, digests, known = files[file], [], []

        def look_at(frame: Pixels) -> None:
            digests.append(pixel_digest(frame))
            known.append(any(each.includes(frame) for each in seen[entry.label]))

        judgements = judge_together(scorers, file, on_frame=look_at)
        if any(known):
            return None
        return [JudgedFile(entry, tuple(digests or [entry.path]), each.result, each.score) for each in judgements]

    rows = list(track(a_file_per_core(judge, list(files)), title, len(files)))
    if not any(rows):
        raise InputError(
            f"the detector learned from all {len(files)} of these files, or from near copies of them, "
            "so they cannot show its error; give other pictures"
        )
    learned = [str(file) for file, row in zip(files, rows, strict=True) if row is None]
    return JudgedFolder([list(column) for column in zip(*filter(None, rows), strict=True)], learned)

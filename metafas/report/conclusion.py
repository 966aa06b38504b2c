"""What a reader wants first: which detector to deploy, how it does, what it fails on, and what to do next."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from metafas.episodes.fold import FoldData
from metafas.errors import some
from metafas.evaluation.deployed import Errors, FileScores, errors_of, is_wrong, read_file_scores
from metafas.records.labels import LIVE
from metafas.records.results import BEST, FileScore
from metafas.records.split import TEST
from metafas.runtime.metadata import read_metadata
from metafas.runtime.outputs import output
from metafas.runtime.sorting import grouped, natural_order

MOST_WRONG = 10  # percent, above which it is a warning
FILES_SHOWN = 20


class Candidate(NamedTuple):
    title: str
    cell: str
    doubt: str  # why it did not replace the starter
    scores: FileScores

    @property
    def validation(self) -> Errors:
        return errors_of(self.scores.validation)

    @property
    def test(self) -> Errors:
        return errors_of(self.scores.test)

    @property
    def strangers(self) -> Errors:
        return errors_of(self.scores.strangers)

    @property
    def by_domain(self) -> dict[str, Errors]:
        domains = grouped(self.scores.test + self.scores.strangers, lambda file: file.domain)
        return {name: errors_of(domains[name]) for name in sorted(domains, key=natural_order)}


class Conclusion(NamedTuple):
    candidates: list[Candidate]  # the best on validation first
    best: Candidate
    starter: Candidate | None
    synthetic: bool
    faceless: int  # test files, which no figure covers

    @property
    def deploy(self) -> str:
        file = output("detector") / BEST
        if self.synthetic:
            title = "the starter" if self.best is self.starter else self.best.title
            return f"The best detector is {title}, in {file}. Do not deploy it: its data is SYNTHETIC."
        if self.best is self.starter:
            return f"Deploy {file}. It is the starter, since nothing that was trained clearly beat it on validation."
        if self.starter:
            return f"Deploy {file}. It is {self.best.title}, which beat the starter on validation."
        return f"The best detector on validation is {self.best.title}, in {file}. The starter may well be better."

    @property
    def error(self) -> str:
        test = self.best.test
        rates = f"{test.bpcer:.1f}% of live files rejected, {test.apcer:.1f}% of attacks accepted"
        text = f"With no examples, its error on {test.files:,} test files is {test.error:.1f}% ({rates})."
        if self.faceless:
            text += f" {self.faceless:,} more gave no face, and would be rejected."
        if self.best is self.starter:
            return text
        beside = f"The starter's is {self.starter.test.error:.1f}%." if self.starter else "The starter was not run."
        return f"{text} {beside}"

    @property
    def failures(self) -> str:
        kinds = grouped(self.best.scores.test + self.best.scores.strangers, _kind)
        counts = {kind: (sum(map(is_wrong, files)), len(files)) for kind, files in kinds.items()}
        worst = sorted(counts, key=lambda kind: -counts[kind][0] / counts[kind][1])
        named = [f"{kind} ({counts[kind][0]} of {counts[kind][1]})" for kind in worst if counts[kind][0]]
        return f"It fails most on {some(named)}." if named else "It gets none of the test files or strangers wrong."

    @property
    def next_command(self) -> str:
        if self.synthetic:
            return "metafas init ../study --dataset folder=YOUR_PICTURES"
        return f"metafas score --detector {output('detector') / BEST} PICTURE"

    @property
    def warnings(self) -> Iterator[str]:
        if (error := self.best.test.error) > MOST_WRONG and not self.synthetic:
            yield f"The chosen detector's test error is {error:.0f}%, so teach it before you rely on it."
        strangers = self.best.strangers
        for rate, fault in ((strangers.bpcer, "rejects {} of live"), (strangers.apcer, "accepts {} of attacks among")):
            if rate and rate > MOST_WRONG:
                yield f"It {fault.format(f'{rate:.0f}%')} strangers, so expect it to fail in new settings."

    @property
    def worst_files(self) -> Sequence[FileScore]:
        wrong = filter(is_wrong, self.best.scores.test + self.best.scores.strangers)
        return sorted(wrong, key=lambda file: -abs(file.score - file.threshold))[:FILES_SHOWN]


def conclude(data: FoldData) -> Conclusion | None:
    """`data` is of the first fold. There is nothing to conclude if no network was trained."""
    choice = read_metadata(output("detector"), "choice")
    candidates = [Candidate(**each, scores=read_file_scores(Path(each["cell"]))) for each in choice["candidates"]]
    if not candidates:
        return None
    starter = None if choice["starter"] is None else candidates[choice["starter"]]
    faceless = {file for _, file in data.lost if file.set == TEST} - {picture.file for picture in data.of(TEST)}
    return Conclusion(candidates, candidates[choice["chosen"]], starter, data.synthetic, len(faceless))


def _kind(file: FileScore) -> str:
    return f"{'live faces' if file.label == LIVE else f'{file.attack_type} attacks'} in {file.domain}"

"""What a benchmark makes of an index, and a way to declare one as data."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from metafas.errors import InputError
from metafas.records.index import Entry
from metafas.records.media import frame_numbers
from metafas.records.split import EITHER, EPISODIC, QUERY, SUPPORT, TEST, TRAIN, VALIDATION
from metafas.runtime.sorting import grouped, natural_order
from metafas.splits.divide import ways_of


class Part(NamedTuple):
    set: str
    role: str
    entries: list[Entry]
    way: str  # a way's name, as a template of the fields of `Entry`
    frames: str = ""  # the rule of `frame_numbers`; empty for the setting split.frames


class Fold(NamedTuple):
    parts: list[Part]
    notes: list[str]  # how the sets were kept apart, and where they could not be
    subjects_apart: bool = True  # if false, the notes say where they are not
    # Live files of domains that have no attack. They are learned from beside simulated attacks, or else are strangers.
    spare: Part | None = None


class Benchmark(NamedTuple):
    folds: Callable[[list[Entry]], list[Fold]]
    protocol: str = EPISODIC
    caveat: str = ""  # why its figures cannot be compared with the paper's


@dataclass(frozen=True)
class Selection:
    """Some files of one dataset."""

    dataset: str
    way: str  # as in `Part`
    frames: str = ""
    subset: str = ""  # of the owner's, several apart by spaces; empty for all
    subjects: Collection[int] = ()  # by number; empty for all
    share: tuple[float, float] = (0, 1)  # the stretch of the subset's subjects, in name order
    videos: int | None = None  # at most, in each way
    fields: Mapping[str, str] = field(default_factory=dict)

    def but(self, **changes: Any) -> Selection:
        return replace(self, **changes)

    def where(self, **fields: str) -> Selection:
        """Only files with one of these values, apart by spaces. A live file's instrument and type are `live`."""
        return replace(self, fields={**self.fields, **fields})

    def files(self, entries: Sequence[Entry]) -> list[Entry]:
        chosen = [e for e in entries if e.subject and (not self.subset or e.subset in self.subset.split())]
        people = sorted({entry.subject for entry in chosen}, key=natural_order)
        start, stop = (round(len(people) * share) for share in self.share)
        wanted = {name for name in people[start:stop] if not self.subjects or int(name) in self.subjects}
        chosen = [entry for entry in chosen if entry.subject in wanted]
        for name, values in self.fields.items():
            chosen = [entry for entry in chosen if (getattr(entry, name) or entry.label) in values.split()]
        if self.videos:
            chosen = [entry for way in ways_of(chosen, self.way).values() for entry in _in_turn(way)[: self.videos]]
        if self.frames:  # of a recording that is stored as pictures, too
            clips = grouped(chosen, lambda entry: (entry.video, entry.modality)).values()
            chosen = [clip[number] for clip in clips for number in frame_numbers(self.frames, len(clip))]
        return chosen

    def __str__(self) -> str:
        subjects = f"subjects {min(self.subjects)} to {max(self.subjects)}" if self.subjects else ""
        share = "subjects {:.0%} to {:.0%} by name".format(*self.share) if self.share != (0, 1) else ""
        fields = [f"{name} {values}" for name, values in self.fields.items()]
        return ", ".join(filter(None, [self.dataset, self.subset, subjects, share, *fields]))


def _in_turn(videos: list[Entry]) -> list[Entry]:
    """A video of each subject, then another of each. Each starts elsewhere in its list, so that all kinds come up."""
    subjects = grouped(videos, lambda entry: entry.subject).values()
    turns = {entry: (n - offset) % len(clips) for offset, clips in enumerate(subjects) for n, entry in enumerate(clips)}
    return sorted(videos, key=turns.__getitem__)


class Plan(NamedTuple):
    """One fold. A zero-shot fold has no support but training's."""

    note: str
    train: Sequence[Selection]
    validation_query: Sequence[Selection]
    test_query: Sequence[Selection]
    validation_support: Sequence[Selection] = ()
    test_support: Sequence[Selection] = ()

    def places(self) -> list[tuple[str, str, Selection]]:
        parts = {
            (TRAIN, EITHER): self.train,
            (VALIDATION, SUPPORT): self.validation_support,
            (VALIDATION, QUERY): self.validation_query,
            (TEST, SUPPORT): self.test_support,
            (TEST, QUERY): self.test_query,
        }
        return [(*place, selection) for place, selections in parts.items() for selection in selections]


class Declared:
    """Folds, from a plan for each. `otherwise` serves data that cannot fill these plans."""

    def __init__(self, *plans: Plan, otherwise: Declared | None = None) -> None:
        self._plans, self._otherwise = plans, otherwise

    def __call__(self, entries: list[Entry]) -> list[Fold]:
        datasets = grouped(entries, lambda entry: entry.dataset)
        needed = {selection.dataset for plan in self._plans for _, _, selection in plan.places()}
        if absent := sorted(needed - set(datasets)):
            options = " ".join(f"--dataset {name}=ROOT" for name in absent)
            raise InputError(
                f"this benchmark also needs {options}; in a project, see index.datasets and split.benchmark"
            )
        folds = []
        for plan in self._plans:
            parts = []
            for name, role, selection in plan.places():
                if files := selection.files(datasets[selection.dataset]):
                    parts.append(Part(name, role, files, selection.way, selection.frames))
                elif self._otherwise:
                    return self._otherwise(entries)
                else:
                    raise InputError(f"the benchmark's {name} set needs files that are not there: {selection}")
            folds.append(Fold(parts, [plan.note]))
        return folds

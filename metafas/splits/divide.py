"""Divide files in two, keeping people apart if possible and near copies apart always."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from metafas.records.index import Entry
from metafas.runtime.sorting import grouped, natural_order

GAP = 0.05  # the share of loose pictures dropped at a cut, since neighbouring names are often neighbouring frames


class Division(NamedTuple):
    first: list[Entry]
    second: list[Entry]
    how: str


def ways_of(entries: list[Entry], template: str) -> dict[str, list[Entry]]:
    """The files of each way, by its name: the template, filled with their fields."""
    return grouped(entries, lambda entry: "/".join(filter(None, template.format_map(entry._asdict()).split("/"))))


def way_of(entry: Entry) -> tuple[str, str, str]:
    return entry.domain, entry.label, entry.attack_type


def divide(entries: list[Entry], share: float, kind: Callable[[Entry], Hashable]) -> Division:
    """Give about `share` to the second side: by subject if both sides then have every `kind`, else by name order."""
    later = later_subjects(entries, share, kind)
    first, second = _by_order([entry for entry in entries if not entry.subject], share)
    first += [entry for entry in entries if entry.subject and entry.subject not in later]
    second += [entry for entry in entries if entry.subject in later]
    if later and set(map(kind, first)) == set(map(kind, second)):
        unnamed = [entry for entry in entries if not entry.subject]
        rest = f"; files without one, {_order_note(unnamed)}" if unnamed else ""
        return Division(first, second, f"by subject{rest}")
    return Division(*_by_order(entries, share), _order_note(entries))


def later_subjects(entries: list[Entry], share: float, kind: Callable[[Entry], Hashable]) -> set[str]:
    """The last `share` of the subjects by name, taken evenly from those who have the same kinds of file."""
    files = grouped((entry for entry in entries if entry.subject), lambda entry: entry.subject)
    alike = grouped(sorted(files, key=natural_order), lambda subject: frozenset(map(kind, files[subject])))
    return {subject for subjects in alike.values() for subject in subjects[_cut(len(subjects), share) :]}


def _cut(count: int, share: float) -> int:
    """Where the second side starts. Each side gets one if there are two."""
    return max(1, min(count - 1, round(count * (1 - share))))


def _by_order(entries: list[Entry], share: float) -> tuple[list[Entry], list[Entry]]:
    first, second = [], []
    for way in grouped(sorted(entries, key=lambda entry: natural_order(entry.path)), way_of).values():
        for recorded, files in grouped(way, lambda entry: bool(entry.video)).items():
            units = list(grouped(files, lambda entry: (entry.subject, entry.video or entry.path)).values())
            cut = _cut(len(units), share)
            gap = 0 if recorded else min(cut - 1, max(1, round(GAP * len(units))))
            first += [entry for unit in units[: cut - gap] for entry in unit]
            second += [entry for unit in units[cut:] for entry in unit]
    return first, second


def _order_note(entries: list[Entry]) -> str:
    if all(entry.video for entry in entries):
        return "by whole videos in name order, so they may share people"
    return "into blocks by name order with a gap between, so they may share people and recordings"

"""CASIA-SURF: colour, depth and infrared crops, in the packaging of the 2019 challenge or in the later one.

The two packagings' lists give labels opposite meanings, so folders' names are used wherever there are any.
"""

import re
from collections import defaultdict
from pathlib import Path

from metafas.datasets.layout import Layout
from metafas.datasets.walk import media_below
from metafas.errors import InputError
from metafas.records.index import CROPPED, Entry, Listing, labelled_entry

_SUBSETS = {"training": "train", "val": "dev", "testing": "test"}
_MODALITIES = {"color": "colour", "depth": "depth", "ir": "infrared"}
_SUBJECTS = {"train": 300, "dev": 100, "test": 600}
_CLIPS = 4  # of each subject, though a few of the test set's were never released
# The challenge's Val and Testing hide subjects and attacks, and only its lists have their labels.
_ANONYMOUS = re.compile(r"(.*/)?((val|testing)/\d+/\d+)-(color|depth|ir)\.jpg", re.IGNORECASE)
_LISTS = {"val": "val_private_list.txt", "testing": "test_private_list.txt"}


def _entry(path: str, subset: str, subject: str, clip: str, modality: str, name: str) -> Entry:
    colour = path[: -len(f"{modality}/{name}")] + "color/" + path[-len(name) :]
    return labelled_entry(path, "" if clip == "real" else "print", clip)._replace(
        subject=subject.upper(),
        video=f"{subject.upper()}/{clip}",
        modality=_MODALITIES[modality],
        subset=_SUBSETS[subset],
        face=f"{CROPPED}:{colour}",
    )


def _missing(entries: list[Entry]) -> list[str]:
    people, clips, pictures = defaultdict(set), defaultdict(set), defaultdict(set)
    for entry in entries:
        people[entry.subset].add(entry.subject)
        clips[entry.subset, entry.subject].add(entry.video)
        pictures[entry.video].add(entry.modality)
    expected = _SUBJECTS if people.keys() - {"train"} else {"train": _SUBJECTS["train"]}
    return [
        *(f"{n - len(people[s])} {s} subjects" for s, n in expected.items() if len(people[s]) < n),
        *(f"clips of {subject}" for (s, subject), videos in clips.items() if s != "test" and len(videos) < _CLIPS),
        *(
            f"{kind} of {clip}"
            for clip, modalities in pictures.items()
            for kind in _MODALITIES.values()
            if kind not in modalities
        ),
    ]


_NAMED = Layout(
    title="CASIA-SURF",
    example="Training/real_part/CLKJ_AS0005/real.rssdk/color/101.jpg",
    pattern=r"(training|val|testing)/(?:real|fake)_part/(\w+)/(real|0[1-6]_\w+)\.rssdk/(color|depth|ir)/(\d+\.jpg)",
    entry=_entry,
    missing=_missing,
)


def read(root: Path) -> Listing:
    paths = {path: _ANONYMOUS.fullmatch(path) for path in media_below(root)}
    entries, notes, missing = _NAMED.listing(root, (path for path, anonymous in paths.items() if not anonymous))
    lists: dict[Path, dict[str, bool]] = {}
    unlabelled: dict[str, int] = defaultdict(int)
    for name in filter(None, paths.values()):
        above, stem, subset, modality = name.groups("")
        if (file := root / above / _LISTS[subset.lower()]) not in lists:
            lists[file] = _live_by_stem(file)
        if (live := lists[file].get(stem.lower())) is None:
            unlabelled[file.name] += 1
            continue
        entries.append(
            labelled_entry(name.string, "" if live else "print", "")._replace(
                modality=_MODALITIES[modality.lower()],
                subset=_SUBSETS[subset.lower()],
                face=f"{CROPPED}:{above}{stem}-color.jpg",
            )
        )
    notes += [f"Left out for want of a label in {file}: {count:,} pictures." for file, count in unlabelled.items()]
    return Listing(entries, notes, missing)


def _live_by_stem(file: Path) -> dict[str, bool]:
    """From lines of a triple's paths and then its label, where 1 is live."""
    lines = file.read_text(encoding="utf-8-sig", errors="replace").splitlines() if file.is_file() else []
    labels = {}
    for number, line in enumerate(lines, 1):
        if cells := line.replace("\\", "/").split():
            if not (name := _ANONYMOUS.fullmatch(cells[0])) or cells[-1] not in ("0", "1"):
                raise InputError(f"{file}, line {number}: expected the paths of a triple, and then 0 or 1")
            labels[name[2].lower()] = cells[-1] == "1"
    return labels

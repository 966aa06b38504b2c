"""MSU-USSA: one live picture and eight attacks of each subject, named by the subject's number."""

from itertools import product

from metafas.datasets.layout import Layout
from metafas.records.index import Entry, labelled_entry

_TYPES = {"": "", "macbook": "replay", "nexus": "replay", "tablet": "replay", "printedphoto": "print"}
_FOLDERS = ["live", *map("_".join, product(filter(None, _TYPES), ("front", "rear")))]
_SUBJECTS = 1000  # or 1,040, in the release that the paper used


def _entry(path: str, instrument: str, camera: str, number: str) -> Entry:
    folder, subject = f"{instrument}_{camera}" if instrument else "live", str(int(number))
    return labelled_entry(path, _TYPES[instrument], instrument)._replace(
        subject=subject, video=f"{folder}/{subject}", camera=camera
    )


def _missing(entries: list[Entry]) -> list[str]:
    subjects = {entry.subject for entry in entries}
    pictures = set(map("/".join, product(_FOLDERS, subjects))) - {entry.video for entry in entries}
    people = [f"{_SUBJECTS - len(subjects)} subjects"] if len(subjects) < _SUBJECTS else []
    return people + sorted(pictures)


LAYOUT = Layout(
    title="MSU-USSA",
    example="LiveSubjectsImages/109.jpg and SpoofSubjectImages/MacBook_FrontCamera/109.jpg",
    pattern=r"(?:LiveSubjects?Images|(MacBook|Nexus|Tablet|PrintedPhoto)_(Front|Rear)Camera)/(\d+)\.(?:jpe?g|png)",
    entry=_entry,
    missing=_missing,
)

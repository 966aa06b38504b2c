"""SiW: SUBJECT-SENSOR-TYPE-MEDIUM-SESSION.mov under Train and Test, with face boxes beside each video."""

from collections import Counter

from metafas.datasets.layout import Layout, beside
from metafas.records.index import Entry, labelled_entry
from metafas.records.labels import ATTACK, LIVE

_TYPES = {"1": "", "2": "print", "3": "replay"}
_FEWEST = {LIVE: 4, ATTACK: 13}  # videos of one subject; the release's grid has holes


def _entry(path: str, subset: str, subject: str, sensor: str, kind: str, medium: str, session: str) -> Entry:
    return labelled_entry(path, _TYPES[kind], _TYPES[kind] + medium)._replace(
        subject=subject,
        video="-".join([subject, sensor, kind, medium, session]),
        camera=sensor,
        session=session,
        subset=subset,
        face=f"corners:{beside(path, '.face')}",
    )


def _missing(entries: list[Entry]) -> list[str]:
    counts = Counter((int(entry.subject), entry.label) for entry in entries)
    return [
        f"{label} videos of subject {subject:03}"
        for subject in range(1, 166)
        for label, fewest in _FEWEST.items()
        if counts[subject, label] < fewest
    ]


LAYOUT = Layout(
    title="SiW",
    example="Train/live/003/003-1-1-1-1.mov",
    # Sixteen names end in .m.mov, and the owner's page writes underscores.
    pattern=r"(train|test)/(?:live|spoof)/\d+/(\d{3})[-_]([12])[-_]([1-3])[-_]([1-4])[-_]([12])(?:\.m)?\.(?:mov|mp4)",
    entry=_entry,
    missing=_missing,
)

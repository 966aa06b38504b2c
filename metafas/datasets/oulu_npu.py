"""OULU-NPU: PHONE_SESSION_SUBJECT_ACCESS.avi, with the eyes' positions beside each video."""

from itertools import product

from metafas.datasets.layout import Layout, beside, videos_missing
from metafas.records.index import Entry, labelled_entry

INSTRUMENTS = {"1": "", "2": "print1", "3": "print2", "4": "replay1", "5": "replay2"}


def _entry(path: str, video: str, camera: str, session: str, subject: str, access: str) -> Entry:
    subset = "train" if int(subject) <= 20 else "dev" if int(subject) <= 35 else "test"
    return labelled_entry(path, INSTRUMENTS[access][:-1], INSTRUMENTS[access])._replace(
        subject=subject, video=video, camera=camera, session=session, subset=subset, face=f"eyes:{beside(path, '.txt')}"
    )


LAYOUT = Layout(
    title="OULU-NPU",
    example="Train_files/1_1_01_1.avi",
    pattern=r"(([1-6])_([1-3])_(\d\d)_([1-5]))\.avi",
    entry=_entry,
    missing=videos_missing(
        lambda: ("{}_{}_{:02}_{}".format(*name) for name in product("123456", "123", range(1, 56), INSTRUMENTS))
    ),
)

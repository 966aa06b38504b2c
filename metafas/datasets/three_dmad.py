"""3DMAD: SUBJECT_SESSION_SHOT as HDF5, or converted to AVI. In session 3 an attacker wears the subject's mask."""

from itertools import product

from metafas.datasets.layout import Layout, videos_missing
from metafas.records.index import Entry, labelled_entry


def _entry(path: str, video: str, subject: str, session: str, suffix: str) -> Entry:
    mask = "mask" if session == "03" else ""
    return labelled_entry(path, mask, mask)._replace(
        subject=subject,
        video=video,
        session=session,
        subset="train" if int(subject) <= 7 else "dev" if int(subject) <= 12 else "test",  # as Idiap divides them
        face="" if suffix == "avi" else f"hdf5_eyes:{path}",
    )


LAYOUT = Layout(
    title="3DMAD",
    example="01_01_01.hdf5",
    pattern=r"((\d\d)_(0[1-3])_0[1-5])\.(hdf5|h5|avi)",
    entry=_entry,
    missing=videos_missing(
        lambda: ("{:02}_0{}_0{}".format(*name) for name in product(range(1, 18), "123", "12345")),
    ),
)

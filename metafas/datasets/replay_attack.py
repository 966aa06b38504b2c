"""Replay-Attack. Whether an attack was fixed or hand-held shows only in its folder, so names repeat."""

from itertools import product

from metafas.datasets.layout import Layout, beside, videos_missing
from metafas.records.index import Entry, labelled_entry

_CLIENTS = {
    "train": [1, 2, 4, 6, 7, 8, 12, 16, 18, 25, 27, 103, 105, 108, 110],
    "dev": [3, 5, 10, 15, 17, 22, 29, 30, 101, 111, 113, 114, 116, 118, 119],
    "test": [9, 11, 13, 14, 19, 20, 21, 23, 24, 26, 28, 31, 102, 104, 106, 107, 109, 112, 115, 117],
}
_SUBSETS = {client: subset for subset, clients in _CLIENTS.items() for client in clients}
_ATTACKS = ["print_photo", "mobile_photo", "mobile_video", "highdef_photo", "highdef_video"]
_CLIPS = ["real/1", "real/2", *map("/".join, product(("fixed", "hand"), _ATTACKS))]


def _entry(path: str, below: str, held: str, medium: str, client: str, use: str, light: str, take: str) -> Entry | None:
    if use == "enroll":
        return None
    instrument = medium and f"{medium}_{use}"
    boxes = path[: -len(below)] + "face-locations/" + beside(path[-len(below) :], ".face")
    return labelled_entry(path, medium and ("print" if medium == "print" else "replay"), instrument)._replace(
        subject=client,
        video=f"client{client}/{light}/{held or 'real'}/{instrument or take}",
        session=light,
        subset=_SUBSETS.get(int(client), ""),
        face=f"box:{boxes}",
    )


LAYOUT = Layout(
    title="Replay-Attack",
    example="train/real/client001_session01_webcam_authenticate_adverse_1.mov",
    pattern=(
        r"((?:train|devel|test)/(?:attack/(fixed|hand)/attack_(print|mobile|highdef)_|(?:real/|enroll/)?)"
        r"client(\d{3})_session01_[a-z]+_(photo|video|authenticate|enroll)_(adverse|controlled)(?:_([12]))?\.mov)"
    ),
    entry=_entry,
    missing=videos_missing(
        lambda: ("client{:03}/{}/{}".format(*name) for name in product(_SUBSETS, ("adverse", "controlled"), _CLIPS))
    ),
)

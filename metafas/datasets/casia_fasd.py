"""CASIA-FASD, the paper's CASIA-MFSD: twelve videos in a folder per subject."""

from metafas.datasets.layout import Layout, videos_missing
from metafas.records.index import Entry, labelled_entry

_CAMERAS = {"normal": "1 3 5 7", "low": "2 4 6 8", "high": "hr_1 hr_2 hr_3 hr_4"}
_SHOWN = [("", ""), ("print", "warped"), ("print", "cut"), ("replay", "replay")]
_NAMES = {
    name: (camera, what) for camera, names in _CAMERAS.items() for name, what in zip(names.split(), _SHOWN, strict=True)
}
_SUBJECTS = {"train": 20, "test": 30}


def _entry(path: str, subset: str, folder: str, name: str) -> Entry:
    camera, what = _NAMES[name]
    subject = int(folder) + (_SUBJECTS["train"] if subset == "test" else 0)  # the folders' numbers start again
    video = f"{subset}_release/{int(folder)}/{name}"
    return labelled_entry(path, *what)._replace(subject=str(subject), video=video, camera=camera, subset=subset)


LAYOUT = Layout(
    title="CASIA-FASD",
    example="train_release/1/HR_1.avi",
    pattern=r"(train|test)_release/(\d+)/([1-8]|HR_[1-4])\.avi",
    entry=_entry,
    missing=videos_missing(
        lambda: (
            f"{s}_release/{n + 1}/{name}" for s, count in _SUBJECTS.items() for n in range(count) for name in _NAMES
        )
    ),
)

"""MSU-MFSD. Six of its videos are stored upside down, which their metadata says and the decoder honours."""

from itertools import product

from metafas.datasets.layout import Layout, beside, videos_missing
from metafas.records.index import Entry, labelled_entry

_TRAIN = [2, 3, 5, 6, 7, 8, 9, 11, 12, 21, 22, 34, 53, 54, 55]
_TEST = [1, 13, 14, 23, 24, 26, 28, 29, 30, 32, 33, 35, 36, 37, 39, 42, 48, 49, 50, 51]
_TYPES = {"": "", "printed_photo": "print", "ipad_video": "replay", "iphone_video": "replay"}
_UPSIDE_DOWN = {f"client{client:03}/android/real" for client in (3, 5, 6, 7, 8, 9)}  # their boxes are unreliable


def _entry(path: str, client: str, camera: str, instrument: str) -> Entry:
    video = f"client{client}/{camera}/{instrument or 'real'}"
    return labelled_entry(path, _TYPES[instrument], instrument)._replace(
        subject=client,
        video=video,
        camera=camera,
        subset="test" if int(client) in _TEST else "train",
        face="" if video in _UPSIDE_DOWN else f"corners_and_eyes:{beside(path, '.face')}",
    )


LAYOUT = Layout(
    title="MSU-MFSD",
    example="scene01/real/real_client001_android_SD_scene01.mp4",
    pattern=(
        r"(?:real|attack)_client(\d{3})_(android|laptop)_SD_"
        r"(?:(ipad_video|iphone_video|printed_photo)_)?scene01\.(?:mp4|mov)"
    ),
    entry=_entry,
    missing=videos_missing(
        lambda: (
            f"client{client:03}/{camera}/{instrument or 'real'}"
            for client, camera, instrument in product(_TRAIN + _TEST, ("android", "laptop"), _TYPES)
        )
    ),
)

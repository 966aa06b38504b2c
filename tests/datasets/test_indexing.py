import os
from pathlib import Path

import pytest

from metafas.datasets.indexing import build_index
from metafas.errors import InputError
from metafas.records.index import load_index
from metafas.settings.machine import Machine


@pytest.fixture
def listed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("index").mkdir()

    def run(root=None):
        build_index(["folder"], Machine(datasets={"folder": str(root)} if root else {}), Path("index"), Path("index"))
        return load_index(Path("index"))["folder"].entries

    return run


def test_the_listing_follows_content_and_not_time_or_place(listed, touch):
    root = touch("live/1.jpg", "attack/1.jpg")
    first = listed(root)
    os.utime(root / "live/1.jpg", (0, 0))
    root = root.rename(root.with_name("moved"))
    assert listed(root) == first
    (root / "live/1.jpg").write_text("LIVE/1.jpg")
    os.utime(root / "live/1.jpg", (0, 0))
    assert [new.path for new, old in zip(listed(root), first, strict=True) if new != old] == ["live/1.jpg"]


def test_without_a_root_the_pulled_listing_is_kept(listed, touch):
    with pytest.raises(InputError, match="has no root"):
        listed()
    assert listed(touch("live/1.jpg")) == listed()
    with pytest.raises(InputError, match="does not exist"):
        listed("gone")


def test_one_byte_changes_a_large_videos_digest_and_an_untouched_file_is_not_read_again(listed, touch, monkeypatch):
    video, content = (root := touch("live/1.mp4")) / "live/1.mp4", bytearray(2**23)
    video.write_bytes(content)
    (before,) = listed(root)
    content[100_000] = 1
    video.write_bytes(content)
    (after,) = listed(root)
    assert after.digest != before.digest
    monkeypatch.setattr("metafas.datasets.indexing.digest", None)
    assert listed(root) == [after]

import numpy as np
import pytest

from metafas.errors import InputError
from metafas.runtime.metadata import read_metadata, write_json, write_metadata
from metafas.runtime.outputs import atomic_folder, output
from metafas.runtime.shards import Shards, shard_writer


def test_rows_come_back_across_shards(tmp_path):
    rows = np.arange(70, dtype=np.uint8).reshape(7, 10)
    with shard_writer(tmp_path, "x", shard_bytes=30) as add:
        for row in rows:
            add(row)
    assert len(list(tmp_path.iterdir())) == 3
    assert (Shards(tmp_path, "x", 7).take([6, 0, 3, 2]) == rows[[6, 0, 3, 2]]).all()


def test_a_failed_or_second_run_leaves_the_old_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with atomic_folder(output("crop")) as folder:
        write_metadata(folder, "crops", run=1)
    with pytest.raises(InputError, match="another process"), atomic_folder(output("crop")) as folder:
        write_metadata(folder, "crops", run=2)
        with atomic_folder(output("crop")):
            pass
    assert read_metadata(output("crop"), "crops") == {"run": 1}


def test_foreign_newer_and_missing_folders_are_refused(tmp_path):
    with pytest.raises(InputError, match="not been made"):
        read_metadata(tmp_path, "model")
    write_json(tmp_path / "meta.json", {"format": "metafas.model", "version": 99})
    with pytest.raises(InputError, match="version 99"):
        read_metadata(tmp_path, "model")
    with pytest.raises(InputError, match=r"holds metafas\.model"):
        read_metadata(tmp_path, "crops")


@pytest.mark.parametrize("content", [None, b"", b"\x93NUMPY\x01\x00\x04\x00{'((", b"\x80\x04pickle", "cut"])
def test_a_missing_damaged_or_foreign_shard_is_refused_by_name(tmp_path, content):
    with shard_writer(tmp_path, "x", shard_bytes=30) as add:
        list(map(add, np.zeros((7, 10), np.uint8)))
    file = tmp_path / "x-00001.npy"
    if content is None:
        file.unlink()
    else:
        file.write_bytes(file.read_bytes()[:-1] if content == "cut" else content)
    with pytest.raises(InputError, match=r"x-(00001|\*)\.npy is damaged"):
        Shards(tmp_path, "x", 7)

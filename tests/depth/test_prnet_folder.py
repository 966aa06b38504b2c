import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from metafas.depth.prnet.folder import DATA, INDEX, MASK, fingerprint, read_mask, read_weights
from metafas.errors import InputError
from tests.prnet_folder import REFERENCE, disc, write_bundle, write_prnet_folder


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return write_prnet_folder(tmp_path_factory.mktemp("prnet"))


@pytest.fixture
def folder(original, tmp_path):
    yield shutil.copytree(original, tmp_path / "PRNet")
    shutil.rmtree(tmp_path / "PRNet")  # pytest would keep every 53 MB copy


def refusal(read, folder, place):
    """The message, which must name the file and say where to get it."""
    with pytest.raises(InputError, match=r"github\.com/YadiraF/PRNet.* into Data/net-data") as caught:
        read(folder)
    assert place.name in str(caught.value)
    return str(caught.value)


def flip(file, place):
    content = bytearray(file.read_bytes())
    content[place] ^= 1
    file.write_bytes(content)


def test_the_files_may_lie_flat(original, folder):
    for place in (INDEX, DATA, MASK):
        (folder / place).rename(folder / place.name)
    assert fingerprint(folder) == fingerprint(original)
    assert len(read_weights(folder)) == 245


def test_the_fingerprint_follows_the_weights_and_the_mask(folder):
    weights, prints = read_weights(folder), set()
    for _ in range(2):
        weights["resfcn256/resBlock_9/Conv_2/weights"][0, 0, 5, 5] += 1e-6
        write_bundle(folder / INDEX, folder / DATA, weights)
        prints.add(fingerprint(folder))
    Image.fromarray(disc(9)).save(folder / MASK)
    assert len(prints | {fingerprint(folder)}) == 3


def test_the_fingerprint_needs_neither_torch_nor_opencv():
    code = "import sys, metafas.depth.prnet.folder; sys.exit('torch' in sys.modules or 'cv2' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_missing_folder_is_named(tmp_path):
    assert "is not a folder" in refusal(fingerprint, tmp_path / "absent", tmp_path / "absent")


@pytest.mark.parametrize("place", [INDEX, DATA, MASK], ids=["index", "data", "mask"])
def test_a_truncated_foreign_or_missing_file_is_named(folder, place):
    file = folder / place
    os.truncate(file, file.stat().st_size // 2)
    assert ("but its index describes" if place == DATA else "is damaged") in refusal(fingerprint, folder, place)
    file.write_text("<html>Download quota exceeded</html>")
    refusal(fingerprint, folder, place)
    refusal(read_mask if place == MASK else read_weights, folder, place)
    file.unlink()
    assert "is in neither" in refusal(fingerprint, folder, place)


@pytest.mark.parametrize("place", [INDEX, MASK], ids=["index", "mask"])
def test_a_flipped_bit_in_a_small_file_is_found_at_once(folder, place):
    flip(folder / place, 60)
    assert "is damaged" in refusal(fingerprint, folder, place)


def test_a_flipped_bit_in_the_weights_is_found_when_they_are_read(original, folder):
    flip(folder / DATA, 30_000_000)
    assert fingerprint(folder) == fingerprint(original)
    assert "fails its checksum" in refusal(read_weights, folder, DATA)


@pytest.mark.parametrize("stem", [None, np.zeros((3, 3, 3, 16), np.float32), np.zeros((4, 4, 3, 16))])
def test_another_networks_checkpoint_is_refused(folder, stem):
    weights, name = read_weights(folder), "resfcn256/Conv/weights"
    del weights[name]
    write_bundle(folder / INDEX, folder / DATA, weights | ({} if stem is None else {name: stem}))
    message = refusal(fingerprint, folder, INDEX)
    assert "is not PRNet's checkpoint" in message and name in message


@pytest.mark.parametrize("mask", [disc(0), disc(50)[:200]], ids=["black", "cropped"])
def test_another_picture_is_refused_as_the_mask(folder, mask):
    Image.fromarray(mask).save(folder / MASK)
    assert "is not PRNet's mask" in refusal(fingerprint, folder, MASK)


@pytest.mark.skipif(not REFERENCE.is_dir(), reason="needs PRNet's own files")
def test_the_authors_files_lack_only_the_download(tmp_path):
    assert "is in neither" in refusal(fingerprint, REFERENCE, DATA)
    for place in (INDEX, MASK):
        shutil.copyfile(REFERENCE / place.name, tmp_path / place.name)
    with (tmp_path / DATA.name).open("wb") as stream:
        stream.truncate(160_290_984)
    assert fingerprint(tmp_path)
    assert "fails its checksum" in refusal(read_weights, tmp_path, DATA)

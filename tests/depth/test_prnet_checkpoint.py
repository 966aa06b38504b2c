import numpy as np
import pytest

from metafas.depth.prnet.checkpoint import FLOAT32, check_length, checksum, read_index, read_tensors
from metafas.depth.prnet.folder import INDEX
from metafas.depth.prnet.layers import tensor_shapes
from metafas.errors import InputError
from tests.prnet_folder import REFERENCE, write_bundle

TENSORS = {"a/kernel": np.arange(24, dtype=np.float32).reshape(2, 3, 4), "a/scale": np.float32(0.5)}


@pytest.fixture
def files(tmp_path):
    write_bundle(tmp_path / "index", tmp_path / "data", TENSORS)
    return tmp_path / "index", tmp_path / "data"


def flipped(content):
    """Copies of `content`, with one bit changed in each byte in turn."""
    for place, byte in enumerate(content):
        yield content[:place] + bytes([byte ^ 1 << place % 8]) + content[place + 1 :]


def test_the_checksum_is_the_one_that_tensorflow_stores():
    assert checksum(bytes(4)) == 0x3A117BA6  # as the authors' index has it for a scalar zero


def test_tensors_come_back_exactly_from_an_index_of_several_blocks(files):
    index, data = files
    tensors = TENSORS | {f"layer/{n}": np.full(n, n / 7, np.float32) for n in range(250)}
    write_bundle(index, data, tensors)
    entries = read_index(index)
    check_length(data, entries.values())
    np.testing.assert_equal(read := read_tensors(data, entries), tensors)
    assert all(read[name].shape == tensor.shape for name, tensor in tensors.items())


def test_a_flipped_bit_in_the_index_is_refused_unless_it_is_in_the_padding(files):
    index, _ = files
    content, entries, harmless = index.read_bytes(), read_index(index), []
    for place, damaged in enumerate(flipped(content)):
        index.write_bytes(damaged)
        try:
            assert read_index(index) == entries
            harmless.append(place - len(content))
        except InputError as error:
            assert f"{index} is damaged" in str(error)
    assert harmless == list(range(-44, -8))


def test_an_index_cut_short_anywhere_is_refused(files):
    index, _ = files
    content = index.read_bytes()
    for length in range(len(content)):
        index.write_bytes(content[:length])
        with pytest.raises(InputError, match="is damaged"):
            read_index(index)


def test_a_flipped_bit_in_any_tensor_is_refused(files):
    index, data = files
    entries = read_index(index)
    for damaged in flipped(data.read_bytes()):
        data.write_bytes(damaged)
        with pytest.raises(InputError, match=r"a/(kernel|scale) fails its checksum"):
            read_tensors(data, entries)


def test_other_types_may_be_listed_but_are_not_read_as_floats(files):
    index, data = files
    write_bundle(index, data, TENSORS | {"step": np.int64(3)})
    entries = read_index(index)
    assert read_tensors(data, {"a/scale": entries["a/scale"]}) == {"a/scale": 0.5}
    with pytest.raises(InputError, match="step as one whole float32"):
        read_tensors(data, entries)


def test_a_checkpoint_in_several_data_files_is_refused(files):
    write_bundle(*files, TENSORS, shards=2)
    with pytest.raises(InputError, match="single little-endian data file"):
        read_index(files[0])


@pytest.mark.skipif(not REFERENCE.is_dir(), reason="needs PRNet's own index")
def test_the_authors_index_lists_the_networks_tensors_and_the_optimisers():
    rows = [line.split("\t") for line in (REFERENCE / "variables.tsv").read_text().splitlines()]
    shapes = {name: tuple(map(int, shape.split(","))) for name, shape in rows}
    assert len(shapes) == 245
    assert list(tensor_shapes().items()) == list(shapes.items())
    entries = read_index(REFERENCE / INDEX.name)
    assert {name: entries[name].shape for name in shapes} == shapes
    assert all(name.endswith(("/Adam", "/Adam_1", "_power")) for name in entries.keys() - shapes.keys())
    assert all(entry.dtype == FLOAT32 and entry.length == 4 * np.prod(entry.shape) for entry in entries.values())
    assert max(entry.offset + entry.length for entry in entries.values()) == 160_290_984

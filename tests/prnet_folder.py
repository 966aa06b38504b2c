"""A stand-in for a user's PRNet folder, with generated weights in a checkpoint of TensorFlow's format."""

import struct
from pathlib import Path

import numpy as np
from PIL import Image

from metafas.depth.prnet.checkpoint import FOOTER, MAGIC, checksum
from metafas.depth.prnet.folder import DATA, INDEX, MASK
from metafas.depth.prnet.layers import SIZE, tensor_shapes

# Files from PRNet's repository and results from TensorFlow, which are kept outside ours.
REFERENCE = Path(__file__).parents[2] / "shared" / "reference" / "prnet"
DTYPES = {"float32": 1, "float64": 2, "int64": 9}
RECORDS_PER_BLOCK = 100


def write_prnet_folder(folder: Path) -> Path:
    """Lay out 53 MB like a clone of PRNet. Its labels are valid and depend on the picture, but show no face."""
    for place in (INDEX, MASK):
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
    optimiser = {"beta1_power": np.float32(0.9), "resfcn256/Conv/weights/Adam": np.ones((4, 4, 3, 16), np.float32)}
    write_bundle(folder / INDEX, folder / DATA, generated_weights(np.random.default_rng(0)) | optimiser)
    # Random weights scatter the points, and large triangles are slow to draw. So the mask has few.
    Image.fromarray(disc(8)).save(folder / MASK)
    return folder


def disc(radius):
    return np.hypot(*(np.indices((SIZE, SIZE)) - (SIZE - 1) / 2)) <= radius


def generated_weights(rng):
    """Scaled so that the signal neither dies nor saturates on its way through the network."""
    tensors = {}
    for name, shape in tensor_shapes().items():
        if name.endswith("weights"):
            fan = shape[0] * shape[1] * shape[3 if "transpose" in name else 2]
            draw = rng.normal(0, np.sqrt(1.7 / fan), shape)
        elif name.endswith(("gamma", "moving_variance")):
            draw = rng.uniform(0.7, 1.3, shape)
        else:
            draw = rng.normal(0.05, 0.1, shape)
        tensors[name] = draw.astype(np.float32)
    return tensors


def write_bundle(index, data, tensors, shards=1):
    records = [(b"", _number(1, shards))]
    with data.open("wb") as stream:
        for name, tensor in sorted(tensors.items()):
            content = tensor.tobytes()
            shape = b"".join(_part(2, _number(1, size)) for size in tensor.shape)
            entry = _number(1, DTYPES[tensor.dtype.name]) + _part(2, shape)
            entry += _number(4, stream.tell()) + _number(5, len(content))
            records.append((name.encode(), entry + struct.pack("<BI", 6 * 8 + 5, checksum(content))))
            stream.write(content)
    index.write_bytes(_table(records))


def _table(records):
    table = bytearray()

    def add_block(records):
        block, previous = b"", b""
        for key, value in records:
            kept = max(length for length in range(len(key) + 1) if previous.startswith(key[:length]))
            block += _varint(kept) + _varint(len(key) - kept) + _varint(len(value)) + key[kept:] + value
            previous = key
        block += struct.pack("<II", 0, 1)  # one place to seek from: the start
        place = _varint(len(table)) + _varint(len(block))
        table.extend(block + struct.pack("<BI", 0, checksum(block + b"\0")))
        return place

    groups = [records[start : start + RECORDS_PER_BLOCK] for start in range(0, len(records), RECORDS_PER_BLOCK)]
    places = [(group[-1][0], add_block(group)) for group in groups]
    footer = add_block([]) + add_block(places)
    return bytes(table) + footer.ljust(FOOTER - len(MAGIC), b"\0") + MAGIC


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + _varint(number // 128)


def _number(field, number):
    return _varint(field * 8) + _varint(number) if number else b""


def _part(field, content):
    return _varint(field * 8 + 2) + _varint(len(content)) + content

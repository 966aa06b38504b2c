"""Read a TensorFlow checkpoint without TensorFlow.

A checkpoint, or tensor bundle, is a data file of raw tensors and an index that describes each in a protocol buffer.
The index is a LevelDB table: a run of checksummed blocks. Its footer locates one of them, whose values locate those
with the records.
"""

import math
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import google_crc32c
import numpy as np
from numpy.typing import NDArray

from metafas.errors import InputError

FLOAT32 = 1
# Field numbers in the index's header, in its entries, and in their shapes.
SHARDS, BIG_ENDIAN = 1, 2
DTYPE, SHAPE, OFFSET, LENGTH, CHECKSUM = 1, 2, 4, 5, 6
AXIS, AXIS_SIZE = 2, 1


class Entry(NamedTuple):
    dtype: int
    shape: tuple[int, ...]
    offset: int  # in bytes, as is the length
    length: int
    checksum: int


class _Message(NamedTuple):
    numbers: dict[int, int]  # zeros are left out
    parts: dict[int, list[bytes]]


def read_index(index: Path) -> dict[str, Entry]:
    """Each tensor's description, by name."""
    try:
        records = read_records(index.read_bytes())
        header = _parse(records.pop(b"", b"")).numbers
        if header.get(SHARDS) != 1 or header.get(BIG_ENDIAN):
            raise ValueError("it does not describe a single little-endian data file")
        return {name.decode(): _entry(record) for name, record in records.items()}
    except ValueError as error:
        raise InputError(f"{index} is damaged, or is not the index of a TensorFlow checkpoint: {error}") from error


def check_length(data: Path, entries: Iterable[Entry]) -> None:
    """Catch an unfinished download without reading it."""
    expected = max((entry.offset + entry.length for entry in entries), default=0)
    if (found := data.stat().st_size) != expected:
        raise InputError(f"{data} has {found:,} bytes, but its index describes {expected:,}")


def read_tensors(data: Path, entries: dict[str, Entry]) -> dict[str, NDArray[np.float32]]:
    """These tensors, each verified against its checksum. The rest of the file is not read."""
    tensors = {}
    with data.open("rb") as stream:
        for name, entry in entries.items():
            if entry.dtype != FLOAT32 or entry.length != 4 * math.prod(entry.shape):
                raise InputError(f"{data} does not hold {name} as one whole float32 tensor")
            stream.seek(entry.offset)
            content = stream.read(entry.length)
            if checksum(content) != entry.checksum:
                raise InputError(f"{data} is damaged, or belongs to another index: {name} fails its checksum")
            tensors[name] = np.frombuffer(content, "<f4").astype(np.float32).reshape(entry.shape)
    return tensors


def _entry(record: bytes) -> Entry:
    numbers, parts = _parse(record)
    axes = _parse(b"".join(parts.get(SHAPE, []))).parts.get(AXIS, [])
    shape = tuple(_parse(axis).numbers.get(AXIS_SIZE, 0) for axis in axes)
    dtype, offset, length, crc = (numbers.get(field, 0) for field in (DTYPE, OFFSET, LENGTH, CHECKSUM))
    return Entry(dtype, shape, offset, length, crc)


def _parse(record: bytes) -> _Message:
    """A protocol buffer's fields, by number. Each begins with its number and its encoding."""
    message, stream = _Message({}, {}), BytesIO(record)
    while stream.tell() < len(record):
        field, encoding = divmod(varint(stream), 8)
        if encoding == 0:
            message.numbers[field] = varint(stream)
        elif encoding == 2:
            message.parts.setdefault(field, []).append(take(stream, varint(stream)))
        elif encoding == 5:
            message.numbers[field] = int.from_bytes(take(stream, 4), "little")
        else:
            raise ValueError("a record has an unknown kind of field")
    return message


MAGIC = (0xDB4775248B80FB57).to_bytes(8, "little")
FOOTER = 48


def checksum(content: bytes) -> int:
    """A CRC-32C as these formats store it: rotated, then offset."""
    crc = int(google_crc32c.value(content))
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32


def take(stream: BytesIO, count: int) -> bytes:
    if not 0 <= count <= len(stream.getvalue()) - stream.tell():
        raise ValueError("a record runs past its end")
    return stream.read(count)


def varint(stream: BytesIO) -> int:
    """An integer in groups of seven bits, lowest first. The eighth bit says that more follow."""
    number = 0
    for shift in range(0, 64, 7):
        byte = take(stream, 1)[0]
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            return number
    raise ValueError("a number is too long")


def read_records(table: bytes) -> dict[bytes, bytes]:
    """Every key and value. Raises ValueError unless `table` is an intact, uncompressed table."""
    if len(table) < FOOTER or not table.endswith(MAGIC):
        raise ValueError("its closing signature is missing")
    footer = BytesIO(table[-FOOTER:])
    _block(table, footer)  # holds options, of which checkpoints use none
    places = [BytesIO(place) for _, place in _records(_block(table, footer))]
    return dict(record for place in places for record in _records(_block(table, place)))


def _block(table: bytes, place: BytesIO) -> bytes:
    """The block whose start and length come next in `place`. A compression code and a checksum follow it."""
    start = varint(place)
    end = start + varint(place)
    if table[end + 1 : end + 5] != checksum(table[start : end + 1]).to_bytes(4, "little"):
        raise ValueError(f"the block at byte {start:,} fails its checksum")
    if table[end]:
        raise ValueError("it is compressed")
    return table[start:end]


def _records(block: bytes) -> Iterator[tuple[bytes, bytes]]:
    """A key is stored as what it adds to a prefix of the one before. The block ends in a counted list for seeking."""
    end = len(block) - 4 * (int.from_bytes(block[-4:], "little") + 1)
    stream, key = BytesIO(take(BytesIO(block), end)), b""
    while stream.tell() < end:
        kept, added, length = varint(stream), varint(stream), varint(stream)
        key = key[:kept] + take(stream, added)
        yield key, take(stream, length)

"""CSV tables of named tuples, in which text stays text even in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TextIO, get_type_hints

from metafas.runtime.metadata import damaged

# A spreadsheet runs such a cell as a formula unless an apostrophe comes first. Text that already has
# apostrophes there gets one more, so that reading can always take one away.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_csv(stream: TextIO, columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    plain = csv.writer(stream, lineterminator="\n")
    quoting = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_ALL)
    plain.writerow(columns)
    for row in rows:
        cells = [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        # A reader would end the row at a bare carriage return, and begin a cell of its own after it.
        (quoting if any(isinstance(cell, str) and "\r" in cell for cell in cells) else plain).writerow(cells)


def write_table[Row: NamedTuple](file: Path, kind: type[Row], rows: Iterable[Row]) -> None:
    # Surrogate escapes carry file names that are not valid UTF-8.
    with file.open("w", encoding="utf-8", errors="surrogateescape", newline="") as stream:
        write_csv(stream, kind._fields, rows)


def read_table[Row: NamedTuple](file: Path, kind: type[Row]) -> list[Row]:
    """Read what `write_table` wrote. Fields are `str`, `int` or `float`. Older tables lack the last, with defaults."""
    with file.open(encoding="utf-8", errors="surrogateescape", newline="") as stream:
        rows = csv.reader(stream)
        try:
            header, hints = next(rows), get_type_hints(kind)
            if header != list(kind._fields[: max(len(header), len(kind._fields) - len(kind._field_defaults))]):
                raise ValueError
            readers = [unescape if hints[name] is str else hints[name] for name in header]
            rest = [kind._field_defaults[name] for name in kind._fields[len(header) :]]
            return [kind._make([read(cell) for read, cell in zip(readers, row, strict=True)] + rest) for row in rows]
        except ValueError, StopIteration, csv.Error:
            raise damaged(file) from None

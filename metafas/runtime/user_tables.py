"""Read a CSV table as a person or a spreadsheet saved it."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from metafas.errors import InputError
from metafas.runtime.tables import unescape

HEADER_WITHIN = 20  # lines, since a title may come first
MAX_BYTES, MAX_ROWS = 2**30, 5_000_000
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?")


class Line(NamedTuple):
    where: str  # file and line number, for messages
    cells: dict[str, str]


def read_user_table(file: Path, required: Sequence[Sequence[str]]) -> list[Line]:
    """The rows below the header, keyed by lower-case column name.

    The header is the first row that has one name out of each entry of `required`, under a comma, semicolon, tab or
    bar. Empty rows and repeats of the header are passed over, and cells are stripped.
    """
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{file} is larger than the limit of {MAX_BYTES >> 20} MB")
    with file.open("rb") as stream:
        if sum(block.count(b"\n") for block in iter(lambda: stream.read(2**20), b"")) > MAX_ROWS:
            raise InputError(f"{file} has more than the limit of {MAX_ROWS:,} rows")
    try:
        text = file.read_text(encoding="utf-8-sig")
        for delimiter in ",;\t|":
            rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            for row in islice(rows, HEADER_WITHIN):
                header = [_column(cell) for cell in row]
                if all(set(names) & set(header) for names in required):
                    if twice := [name for name in header if name and header.count(name) > 1]:
                        raise InputError(f"{file} has two columns named {twice[0]}; remove or rename one")
                    lines = (_line(f"{file}, line {rows.line_num}", header, row) for row in rows)
                    if filled := [line for line in lines if line]:
                        return filled
                    raise InputError(f"{file} has a header but no rows")
    except UnicodeDecodeError:
        raise InputError(f'{file} is not UTF-8 text; save it as "CSV UTF-8"') from None
    except csv.Error as error:
        raise InputError(f"{file} is not a CSV table: {error}") from None
    raise InputError(f"{file} needs a header row with the columns {', '.join(names[0] for names in required)}")


def _column(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().lower())


def _line(where: str, header: list[str], row: list[str]) -> Line | None:
    cells = [unescape(cell.strip()) for cell in row]
    if not any(cells) or (cells[0].startswith("#") and not any(cells[1:])):
        return None
    if _column(cells[0]) == header[0] and [_column(cell) for cell in cells] == header:
        return None
    if any(cell for index, cell in enumerate(cells) if index and (index >= len(header) or not header[index])):
        raise InputError(f"{where}: more cells than the header has names; quote any cell that holds the separator")
    cells += [""] * (len(header) - len(cells))
    return Line(where, dict(zip(header, cells, strict=False)))


def number_in(line: Line, column: str) -> float:
    text = line.cells[column].replace("−", "-")
    if _NUMBER.fullmatch(text) and math.isfinite(value := float(text.replace(",", "."))):
        return value
    raise InputError(f"{line.where}: the {column} is {text!r}; write a plain finite number")


def tidy(name: str) -> str:
    """One spelling for a name that may be typed in several: `Print `, `print` and `PRINT` are the same."""
    return unicodedata.normalize("NFC", " ".join(name.split()).lower())

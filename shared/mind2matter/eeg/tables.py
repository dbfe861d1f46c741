"""Delimited text as people and spreadsheets save it."""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from mind2matter.errors import InputError

DELIMITERS = "\t;,|"  # the comma comes late, because it may be a decimal mark
LOOK_AHEAD = 200  # rows
_LINE = re.compile(r".*\n|.+")

Row = list[str]


@dataclass(frozen=True)
class Table:
    """A table's text, with its header found."""

    name: str
    header: Row
    above: Row  # the row before the header, if any
    delimiter: str
    body: str
    first_line: int  # the line of the file on which `body` starts

    def rows(self, most: int | None = None) -> list[tuple[int, Row]]:
        """Each row that holds anything, with its line in the file."""
        rows = _rows(self.body, self.delimiter, most)
        return [(self.first_line + line - 1, cells) for line, cells in rows]


def read_table(
    name: str, content: bytes, is_header: Callable[[Row, list[Row]], bool]
) -> Table | None:
    """The table under the first row that `is_header(row, next rows)`; titles above are skipped."""
    try:
        text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise InputError(
            "bad_encoding", f"{name} is not UTF-8 text. Save it as 'CSV UTF-8'."
        ) from None
    try:
        for delimiter in DELIMITERS:
            rows = _rows(text, delimiter, LOOK_AHEAD)
            for place, (line, row) in enumerate(rows[:-1], 1):
                if is_header(row, [cells for _, cells in rows[place : place + 3]]):
                    above = rows[place - 2][1] if place > 1 else []
                    body = text.split("\n", line)[-1]
                    return Table(name, row, above, delimiter, body, line + 1)
    except csv.Error as error:
        raise InputError("bad_table", f"{name} is not a table: {error}.") from None
    return None


def _rows(text: str, delimiter: str, most: int | None) -> list[tuple[int, Row]]:
    lines = (line[0] for line in _LINE.finditer(text))  # lazily: a recording has millions
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = ((reader.line_num, [cell.strip() for cell in row]) for row in islice(reader, most))
    return [(line, cells) for line, cells in rows if any(cells)]

"""The columns of a table as numbers, in the notation of any locale, or a refusal naming a line."""

import io
import re

import numpy as np
import pandas as pd

from mind2matter.eeg.recordings.limits import check_size
from mind2matter.eeg.tables import LOOK_AHEAD, Table
from mind2matter.errors import InputError

_NUMBER = re.compile(r"[-+\u2212]?[.,]?\d[\d.,'’\s]*(e[-+]?\d+)?|nan", re.IGNORECASE)
_LAST_MARK = re.compile(r"([.,])\d+(e[-+]?\d+)?$", re.IGNORECASE)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


class Columns:
    """The cells under a header. Empty rows, comments and repeats of the header are skipped."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.first_rows = [cells for _, cells in table.rows(LOOK_AHEAD)]
        numbers = (cell for cells in self.first_rows for cell in cells if is_number(cell))
        marks = [mark[1] for cell in numbers if (mark := _LAST_MARK.search(cell))]
        self.decimal = "," if marks.count(",") > marks.count(".") else "."
        self._check_lengths()
        width = max(map(len, [table.header, *self.first_rows]))
        check_size(table.name, width * table.body.count("\n"), len(table.body))
        try:
            frame = pd.read_csv(
                io.BytesIO(table.body.encode()),
                sep=table.delimiter,
                decimal=self.decimal,
                names=range(width),
                skip_blank_lines=False,  # so that the index counts lines
                skipinitialspace=True,
                low_memory=False,
            )
        except pd.errors.ParserError as error:
            found = re.search(r"(?:line|row) (\d+)", str(error))
            raise self._uneven(table.first_line + (int(found[1]) - 1 if found else 0)) from None
        frame = frame.dropna(how="all")
        if not pd.api.types.is_numeric_dtype(frame[0]):
            first = frame[0].astype(str).str.strip()
            comments = first.str.match("# ") | (first.str.startswith("#") & frame[1].isna())
            frame = frame[~(comments | (first == table.header[0]))]
        self.frame = frame

    def is_numeric(self, column: int) -> bool:
        """Whether a column is meant to hold numbers, as opposed to notes or dates."""
        cells = [row[column] for row in self.first_rows if column < len(row) and row[column]]
        if not cells:
            return bool(self.frame[column].notna().any())
        return 2 * sum(map(is_number, cells)) > len(cells)

    def texts(self, column: int) -> pd.Series:
        return self.frame[column]

    def numbers(self, column: int) -> np.ndarray:
        """Floats, with NaN for an empty cell."""
        cells = self.frame[column]
        if pd.api.types.is_numeric_dtype(cells):
            return cells.to_numpy(float)
        group = "." if self.decimal == "," else ","
        text = cells.fillna("").astype(str).str.replace("\u2212", "-")
        text = text.str.replace(r"[\s'’]", "", regex=True)
        # Digits are grouped only where a decimal mark follows: 1,234 alone could be either.
        grouped = text.str.fullmatch(rf"[-+]?\d{{1,3}}(\{group}\d{{3}})+\{self.decimal}\d*")
        text = text.mask(grouped, text.str.replace(group, ""))
        values = pd.to_numeric(text.str.replace(self.decimal, "."), errors="coerce")
        ambiguous = text.str.contains(group, regex=False)
        wrong = ambiguous | (values.isna() & (text != "") & (text.str.lower() != "nan"))
        if wrong.any():
            row = wrong.idxmax()
            shape = re.sub(r"\d", "#", str(cells[row])[:30])  # a sample is never echoed
            raise InputError(
                "bad_number",
                f"{self.table.name}, line {self.table.first_line + row}: "
                f"{self.table.header[column]} holds {shape!r}, which is not a number with "
                f"{self.decimal!r} as its decimal mark. Write every number alike, and leave a "
                "missing one empty.",
            )
        return values.to_numpy(float)

    def _check_lengths(self) -> None:
        table = self.table
        for line, cells in table.rows(LOOK_AHEAD):
            if any(cells[len(table.header) :]):
                raise self._uneven(line)
        last = table.body.rpartition("\n")[2]
        needed = min(map(len, self.first_rows[:-1] or self.first_rows))
        if last.strip() and last[0] != "#" and last.count(table.delimiter) + 1 < needed:
            raise InputError(
                "truncated_file",
                f"{table.name} is truncated: it ends in the middle of a row. "
                "Copy it again, or delete its last line.",
            )

    def _uneven(self, line: int) -> InputError:
        return InputError(
            "bad_table",
            f"{self.table.name}, line {line} has more cells than the header has names, or an open "
            "quote. With decimal commas, separate the cells with semicolons.",
        )

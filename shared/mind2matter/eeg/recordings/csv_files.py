"""Muse and plain CSV: a row for each sample, with columns for channels, time and markers."""

import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from mind2matter.eeg.epochs import to_microvolts
from mind2matter.eeg.events import event_code, marker_onsets
from mind2matter.eeg.recordings import reading
from mind2matter.eeg.recordings.csv_numbers import Columns, is_number
from mind2matter.eeg.recordings.limits import check_events
from mind2matter.eeg.recordings.recording import ContinuousRecording, Recording
from mind2matter.eeg.tables import Row, Table, read_table
from mind2matter.eeg.units import Unit, find_unit
from mind2matter.errors import InputError

_TIME = re.compile(r"(lsl)?time(stamps?)?(s|sec|ms)?|seconds|t")
_MARKER = re.compile(r"(marker|event|trigger|stim|stimulus|label)s?\d*|sti\d+|eventid|eventcode")
_UNIT = re.compile(r"[(\[]([^()\[\]]*)[)\]]$")  # "Fp1 (uV)"


def read(path: Path, content: bytes, unit: Unit | None, sfreq: float | None) -> Recording:
    table = read_table(path.name, content, _is_header)
    if table is None:
        raise InputError(
            "bad_table",
            f"{path.name} needs a header that names each column, such as time, Fp1, Fp2, marker, "
            "and under it a row of numbers for each sample.",
        )
    if _has_units_row(table):
        header = [f"{name} ({unit})" for name, unit in zip(table.above, table.header, strict=True)]
        table = replace(table, header=header)
    columns = Columns(table)
    names, units = zip(*map(_name_and_unit, table.header), strict=True)
    keys = [re.sub(r"[\W_]", "", name.casefold()) for name in names]
    clocks = [column for column, key in enumerate(keys) if _TIME.fullmatch(key)]
    markers = [column for column, key in enumerate(keys) if _MARKER.fullmatch(key)]
    signals = [
        name if column not in clocks + markers and columns.is_numeric(column) else ""
        for column, name in enumerate(names)
    ]
    rows = reading.eeg_rows(path, signals)
    channels = tuple(names[row] for row in rows)

    muse = reading.is_muse(channels)
    usual: Unit | None = "uV" if muse else None
    stated = [reading.choose_unit(path, units[row], unit or usual) for row in rows]
    data = np.stack(
        [to_microvolts(columns.numbers(row), own) for row, own in zip(rows, stated, strict=True)]
    )
    timed = [column for column in clocks if columns.is_numeric(column)]
    times = _seconds(path, columns.numbers(timed[0])) if timed else None
    sfreq = _rate(path, times, sfreq, muse)
    if times is not None:
        reading.spoil_gaps(data, times, sfreq)

    events = sorted(event for column in markers for event in _events(path, columns.texts(column)))
    return ContinuousRecording(
        name=path.name,
        data=data,
        channels=channels,
        sfreq=sfreq,
        given_unit=stated[0],
        onsets=np.array([onset for onset, _ in events], dtype=int),
        codes=np.array([code for _, code in events], dtype=str),
    )


def _is_header(row: Row, following: list[Row]) -> bool:
    names = [cell for cell in row if cell]
    return len(names) >= 2 and not any(map(is_number, names)) and all(map(_is_sample, following))


def _is_sample(row: Row) -> bool:
    values = [cell for cell in row if cell]
    return 2 * sum(map(is_number, values)) >= len(values) >= 2


def _has_units_row(table: Table) -> bool:
    """Whether the row taken for the header only gives units to the names above it."""
    cells = [cell for cell in table.header if cell]
    names_above = len(table.above) == len(table.header) and all(table.above[1:])
    return names_above and (len(set(cells)) < len(cells) or any(map(find_unit, cells)))


def _name_and_unit(cell: str) -> tuple[str, Unit | None]:
    unit = _UNIT.search(cell)
    return (cell[: unit.start()].rstrip(), find_unit(unit[1])) if unit else (cell, None)


def _seconds(path: Path, stamps: np.ndarray) -> np.ndarray | None:
    """Timestamps in seconds, or None where they cannot tell the rate."""
    steps = np.diff(stamps[np.isfinite(stamps)])
    step = np.median(steps) if len(steps) else 0
    if step < 0:
        raise InputError(
            "unordered_rows", f"Time runs backwards in {path.name}. Sort its rows by time."
        )
    if step in (0, 1):  # rounded away, or a counter that would pass for milliseconds at 1 kHz
        return None
    return stamps / 1000 if step > 0.04 else stamps  # no EEG is sampled at under 25 Hz


def _rate(path: Path, times: np.ndarray | None, given: float | None, muse: bool) -> float:
    expected = given or (reading.MUSE_SFREQ if muse else None)
    if times is None:
        if expected is None:
            raise reading.unstated(path, "sfreq")
        return expected
    steps = np.diff(times)
    steady = steps[np.abs(steps) < 0.1]
    if steady.sum() <= 0:
        raise reading.unstated(path, "sfreq")
    measured = float(1 / steady.mean())
    # The ends of a short recording jitter as much as those of a long one.
    if expected and math.isclose(measured, expected, rel_tol=0.02 + 0.06 / steady.sum()):
        return expected
    return float(round(measured)) if abs(measured - round(measured)) < 1e-3 * measured else measured


def _events(path: Path, cells: pd.Series) -> list[tuple[int, str]]:
    places, values = pd.factorize(cells)  # an empty cell is at place -1
    check_events(path.name, len(values))
    codes = np.array([*(event_code(value) or "0" for value in values), "0"])[places]
    return [(int(onset), str(codes[onset])) for onset in marker_onsets(codes)]

"""XDF, as Lab Streaming Layer's recorder writes it: one EEG stream, and streams of markers."""

import io
import logging
import threading
from pathlib import Path
from typing import Any

import numpy as np
import pyxdf

from mind2matter.eeg.channels import listed
from mind2matter.eeg.epochs import to_microvolts
from mind2matter.eeg.events import event_code, marker_onsets
from mind2matter.eeg.recordings import reading
from mind2matter.eeg.recordings.blocks import check_xdf
from mind2matter.eeg.recordings.recording import ContinuousRecording, Recording
from mind2matter.eeg.units import Unit, find_unit
from mind2matter.errors import InputError

Stream = dict[str, Any]

_READING = threading.Lock()  # pyxdf reads every length through one buffer of its module
logging.getLogger("pyxdf").setLevel(logging.ERROR)  # it warns of each clock reset that it mends


def read(path: Path, content: bytes, unit: Unit | None, sfreq: float | None) -> Recording:
    with reading.parsing(path):
        check_xdf(path, content)
        with _READING:
            streams = pyxdf.load_xdf(io.BytesIO(content))[0]
        if not all("footer" in stream for stream in streams):
            raise reading.truncated(path, "a stream has no footer")
        eeg = _eeg_stream(path, streams)
        times, rate = eeg["time_stamps"], float(_field(eeg["info"], "nominal_srate"))
        names, stated = _channels(eeg)
        rows = reading.eeg_rows(path, names)
        unit = reading.choose_unit(path, find_unit(stated[rows[0]]), unit)
        data = to_microvolts(eeg["time_series"].T[rows], unit)
        reading.spoil_gaps(data, times, rate)

        events = _markers(streams, times, rate)
        for name, signal in zip(names, eeg["time_series"].T, strict=True):
            if name.casefold().startswith(("marker", "trig")):
                codes = signal.astype(int).astype(str)
                events += [(onset, codes[onset]) for onset in marker_onsets(codes)]
        events.sort()
    return ContinuousRecording(
        name=path.name,
        data=data,
        channels=tuple(names[row] for row in rows),
        sfreq=rate,
        given_unit=unit,
        onsets=np.array([onset for onset, _ in events], dtype=float),
        codes=np.array([code for _, code in events], dtype=str),
    )


def _field(element: dict[str, Any], name: str) -> Any:
    return (element.get(name) or [""])[0] or ""


def _eeg_stream(path: Path, streams: list[Stream]) -> Stream:
    found = [
        stream
        for stream in streams
        if _field(stream["info"], "type").casefold() == "eeg" and len(stream["time_stamps"])
    ]
    if len(found) != 1:
        names = (f"{_field(s['info'], 'name')} ({_field(s['info'], 'type')})" for s in streams)
        raise InputError(
            "no_eeg",
            f"{path.name} has {len(found)} streams of type EEG, and needs exactly one. "
            f"Its streams: {listed(names)}.",
        )
    return found[0]


def _channels(eeg: Stream) -> tuple[list[str], list[str]]:
    """Names and units. Channels without names are numbered from 1."""
    count = eeg["time_series"].shape[1]
    listing = _field(_field(eeg["info"], "desc") or {}, "channels") or {}
    described = listing.get("channel") or [{}] * count
    names = [_field(channel, "label") or str(row + 1) for row, channel in enumerate(described)]
    return names, [_field(channel, "unit") for channel in described]


def _markers(streams: list[Stream], times: np.ndarray, rate: float) -> list[tuple[float, str]]:
    """Each marker that came while EEG was being recorded, with its onset in samples."""
    events = []
    borders = (times[:-1] + times[1:]) / 2
    for stream in streams:
        if not _field(stream["info"], "type").casefold().startswith(("marker", "event")):
            continue
        for time, values in zip(stream["time_stamps"], stream["time_series"], strict=True):
            onset = int(np.searchsorted(borders, time))
            if abs(times[onset] - time) <= 1 / rate:
                events.append((onset + (time - times[onset]) * rate, event_code(values[0])))
    return events

"""NumPy arrays. Nothing is ever unpickled.

An .npz archive holds `data` and any of `channels`, `sfreq`, `unit`, `events`, `onsets` and `tmin`.
An .npy file is `data` alone.
"""

import io
import math
import pickle
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from mind2matter.eeg.epochs import from_array
from mind2matter.eeg.events import event_code
from mind2matter.eeg.recordings import reading
from mind2matter.eeg.recordings.limits import VALUE_BYTES, check_events, check_size
from mind2matter.eeg.recordings.recording import ContinuousRecording, EpochedRecording, Recording
from mind2matter.eeg.units import Unit, parse_unit
from mind2matter.errors import InputError

FIELDS = ("data", "channels", "sfreq", "unit", "events", "onsets", "tmin")
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def read(path: Path, content: bytes, unit: Unit | None, sfreq: float | None) -> Recording:
    with reading.parsing(path):
        arrays = _load(path, content)
        data = arrays.get("data", np.empty(0))
        if data.ndim not in (2, 3) or not data.size:
            raise _malformed(path, "data shaped channels × samples, or epochs × channels × samples")
        if "channels" not in arrays and data.shape[-2] > data.shape[-1]:
            raise _malformed(path, "samples on its last axis, but looks transposed")
        sfreq = float(arrays["sfreq"].item()) if "sfreq" in arrays else sfreq
        if sfreq is None:
            raise reading.unstated(path, "sfreq")
        stated = parse_unit(arrays["unit"].astype(str).item()) if "unit" in arrays else None
        unit = reading.choose_unit(path, stated, unit)
        labels = arrays.get("channels", np.arange(data.shape[-2]) + 1)
        if labels.shape not in ((data.shape[-2],), (data.shape[-1],)):
            raise _malformed(path, f"one name in `channels` for each of its {data.shape[-2]} rows")
        names = labels.astype(str).tolist()
        tmin = float(arrays.get("tmin", np.zeros(1)).item())
        rows = reading.eeg_rows(path, names)
        values = from_array(data, names, sfreq, unit, tmin).data
        if len(rows) < len(names):
            values = values[:, rows]
        events = arrays.get("events", np.empty(0))
        check_events(path.name, max(events.size, len(values)))
        codes = np.array([event_code(code) for code in events], dtype=str)
        onsets = arrays.get("onsets", np.empty(0)) * sfreq

    described: dict[str, Any] = {
        "name": path.name,
        "channels": tuple(names[row] for row in rows),
        "sfreq": sfreq,
        "given_unit": unit,
    }
    if data.ndim == 2:
        if onsets.shape != codes.shape:
            raise _malformed(path, "one of `onsets`, in seconds, for each of `events`")
        order = np.argsort(onsets, kind="stable")
        return ContinuousRecording(
            **described, data=values[0], onsets=onsets[order], codes=codes[order]
        )
    if "tmin" not in arrays or len(codes) not in (0, len(data)):
        raise _malformed(path, "`tmin` and one of `events` for each epoch, in an .npz archive")
    codes = codes if len(codes) else np.full(len(data), "1")
    return EpochedRecording(**described, data=values, codes=codes, tmin=tmin)


def _load(path: Path, content: bytes) -> dict[str, np.ndarray]:
    if not content.startswith(b"PK"):
        return {"data": _array(path, content)}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {item.filename.removesuffix(".npy"): item for item in archive.infolist()}
        wanted = {name: item for name, item in members.items() if name in FIELDS}
        # Under any other method, zipfile unpacks without regard to the stated size.
        if any(item.compress_type not in _METHODS for item in wanted.values()):
            raise _malformed(path, "to be written by numpy.savez or numpy.savez_compressed")
        unpacked = sum(item.file_size for item in wanted.values())
        check_size(path.name, unpacked // VALUE_BYTES, len(content))
        return {name: _array(path, _member(archive, item)) for name, item in wanted.items()}


def _member(archive: zipfile.ZipFile, item: zipfile.ZipInfo) -> bytes:
    with archive.open(item) as file:
        return file.read(item.file_size)  # asked for everything, it inflates a gigabyte at a time


def _array(path: Path, content: bytes) -> np.ndarray:
    """A view of an .npy file's bytes. Unlike `numpy.load`, it trusts no stated shape."""
    file = io.BytesIO(content)
    if content.startswith(pickle.PROTO):
        raise _pickled(path)
    short = npy.read_magic(file) == (1, 0)
    shape, fortran, dtype = (npy.read_array_header_1_0 if short else npy.read_array_header_2_0)(
        file
    )
    if dtype.hasobject:
        raise _pickled(path)
    values = np.frombuffer(content, dtype, math.prod(shape), file.tell())
    return values.reshape(shape, order="F" if fortran else "C")


def _pickled(path: Path) -> InputError:
    return InputError(
        "pickled_file",
        f"{path.name} holds pickled objects, which can run code and are never loaded. "
        "Save plain arrays of numbers or text with numpy.savez.",
    )


def _malformed(path: Path, needed: str) -> InputError:
    return InputError("bad_arrays", f"{path.name} needs {needed}.")

"""NumPy arrays. Nothing is ever unpickled.

An .npz archive holds `data` and any of `channels`, `sfreq`, `unit`, `events`, `onsets` and `tmin`.
An .npy file is `data` alone.
"""

from pathlib import Path
from typing import Any

import numpy as np

from mind2matter.eeg.epochs import from_array
from mind2matter.eeg.events import event_code
from mind2matter.eeg.recordings import reading
from mind2matter.eeg.recordings.recording import ContinuousRecording, EpochedRecording, Recording
from mind2matter.eeg.units import Unit, parse_unit
from mind2matter.errors import InputError


def read(path: Path, unit: Unit | None, sfreq: float | None) -> Recording:
    with reading.parsing(path):
        arrays = _load(path)
        data = arrays.get("data", np.empty(0))
        if data.ndim not in (2, 3):
            raise _malformed(path, "data shaped channels × samples, or epochs × channels × samples")
        if "channels" not in arrays and data.shape[-2] > data.shape[-1]:
            raise _malformed(path, "samples on its last axis, but looks transposed")
        sfreq = float(arrays["sfreq"].item()) if "sfreq" in arrays else sfreq
        if sfreq is None:
            raise reading.unstated(path, "sfreq")
        stated = parse_unit(arrays["unit"].astype(str).item()) if "unit" in arrays else None
        unit = reading.choose_unit(path, stated, unit)
        names = arrays.get("channels", np.arange(data.shape[-2]) + 1).astype(str).tolist()
        tmin = float(arrays.get("tmin", np.zeros(1)).item())
        rows = reading.eeg_rows(path, names)
        values = from_array(data, names, sfreq, unit, tmin).data[:, rows]
        codes = np.array([event_code(code) for code in arrays.get("events", [])], dtype=str)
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


def _load(path: Path) -> dict[str, np.ndarray]:
    try:
        loaded = np.load(path, allow_pickle=False, mmap_mode="r")
        if isinstance(loaded, np.ndarray):
            reading.check_size(path, loaded.size)
            return {"data": loaded}
        with loaded:
            reading.check_size(path, sum(item.file_size for item in loaded.zip.infolist()) // 4)
            return dict(loaded)
    except ValueError as error:
        if "pickle" not in str(error) and "Python objects" not in str(error):
            raise
        raise InputError(
            "pickled_file",
            f"{path.name} holds pickled objects, which can run code and are never loaded. "
            "Save plain arrays of numbers or text with numpy.savez.",
        ) from None


def _malformed(path: Path, needed: str) -> InputError:
    return InputError("bad_arrays", f"{path.name} needs {needed}.")

"""Reading and preprocessing EEG, beside the same steps in NumPy, pandas and MNE."""

import io
import tempfile
import timeit
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import mne
import numpy as np
import pandas as pd
from scipy.io import savemat

from mind2matter.eeg.epochs import from_array
from mind2matter.eeg.preprocess import preprocess
from mind2matter.eeg.recordings import read_recording, read_uploads
from mind2matter.eeg.spec import InputSpec
from mind2matter.errors import InputError

MUSE = ("TP9", "AF7", "AF8", "TP10")
SFREQ, TMIN, TMAX = 256.0, -0.1, 0.8


def peer_preprocess(data: np.ndarray, sfreq: float = SFREQ) -> np.ndarray:
    """MNE's plain functions, which are faster than its Epochs methods. They check nothing."""
    centred = data - data.mean(-1, keepdims=True, dtype=np.float64)
    return mne.filter.filter_data(centred, sfreq, 1, 30, method="iir")[..., :: round(sfreq / 128)]


def peer_read(path: Path) -> np.ndarray:
    frame = pd.read_csv(path)
    info = mne.create_info([*MUSE, "Marker0"], SFREQ, ["eeg"] * 4 + ["stim"])
    raw = mne.io.RawArray(frame[info.ch_names].to_numpy().T, info)
    epochs = mne.Epochs(raw, mne.find_events(raw), tmin=TMIN, tmax=TMAX, baseline=None)
    return peer_preprocess(epochs.get_data("eeg"))


def write_muse(path: Path, minutes: int) -> None:
    """Noise with a marker every 0.6 s. Neither side's time depends on the values."""
    rows = np.arange(int(minutes * 60 * SFREQ))
    noise = np.random.default_rng(0).normal(30, 10, (len(rows), 5))
    frame = pd.DataFrame(noise, pd.Index(rows / SFREQ, name="timestamps"), [*MUSE, "Right AUX"])
    frame.assign(Marker0=(rows % 154 == 100) * 1).to_csv(path, float_format="%.3f")


def milliseconds(work: Callable[[], object], repeats: int) -> float:
    return 1000 * min(timeit.repeat(work, number=1, repeat=repeats))


def compare(name: str, ours: Callable[[], object], peer: Callable[[], object]) -> None:
    own, other = milliseconds(ours, 5), milliseconds(peer, 2)
    print(f"| {name} | {own:.2f} | {other:.2f} | {other / own:.1f}× |")


def compare_preprocessing(count: int) -> None:
    spec = InputSpec(channels=MUSE)
    data = np.random.default_rng(0).normal(0, 10, (count, len(MUSE), 232))
    compare(
        f"Preprocess {count} Muse epoch{'s' * (count > 1)}",
        lambda: preprocess(from_array(data, MUSE, SFREQ, "uV", TMIN), spec),
        lambda: peer_preprocess(data),
    )


def compare_upload(sfreq: float) -> None:
    spec = InputSpec(channels=tuple(f"E{number}" for number in range(128)))
    shape = 80, 128, round((TMAX - TMIN) * sfreq) + 1
    data = 10 * np.random.default_rng(0).standard_normal(shape, np.float32)
    buffer = io.BytesIO()
    np.savez(buffer, data=data, channels=spec.channels, sfreq=sfreq, unit="uV", tmin=TMIN)
    content = buffer.getvalue()
    compare(
        f"Read and preprocess an upload of 80 epochs, 128 channels, {sfreq:g} Hz",
        lambda: preprocess(read_uploads([("a.npz", content)]).cut(None, TMIN, TMAX)[0], spec),
        lambda: peer_preprocess(np.load(io.BytesIO(content))["data"], sfreq),
    )


def compare_reading(path: Path, minutes: int) -> None:
    write_muse(path, minutes)
    spec = InputSpec(channels=MUSE)
    compare(
        f"Read, cut and preprocess {minutes} minutes of Muse CSV",
        lambda: preprocess(read_recording(path).cut(None, TMIN, TMAX)[0], spec),
        lambda: peer_read(path),
    )


def time_refusal(name: str, content: bytes, folder: Path) -> None:
    def refuse() -> None:
        with suppress(InputError):
            read_uploads([(name, content)], folder=folder)
            raise SystemExit(f"{name} was not refused.")

    print(f"| Refuse 128 MiB of compressed zeros in {name} | {milliseconds(refuse, 3):.2f} | | |")


def main() -> None:
    mne.set_log_level("error")
    print("| Step | Ours, ms | NumPy, pandas and MNE, ms | Gain |\n|---|---:|---:|---:|")
    for count in (1, 200):
        compare_preprocessing(count)
    for sfreq in (SFREQ, 1000.0):
        compare_upload(sfreq)
    with tempfile.TemporaryDirectory() as folder:
        for minutes in (2, 20):
            compare_reading(Path(folder, "run.csv"), minutes)
        zeros, archive, matlab = np.zeros((4, 2**25), np.int8), io.BytesIO(), io.BytesIO()
        np.savez_compressed(archive, data=zeros)
        savemat(matlab, {"data": zeros}, do_compression=True)
        time_refusal("run.npz", archive.getvalue(), Path(folder))
        time_refusal("run.set", matlab.getvalue(), Path(folder))


if __name__ == "__main__":
    main()

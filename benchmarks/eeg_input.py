"""Reading a Muse run and preprocessing its epochs, beside the same steps in pandas and MNE."""

import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import mne
import numpy as np
import pandas as pd

from mind2matter.eeg.epochs import from_array
from mind2matter.eeg.preprocess import preprocess
from mind2matter.eeg.recordings import read_recording
from mind2matter.eeg.spec import InputSpec

MUSE = ["TP9", "AF7", "AF8", "TP10"]
SFREQ, TMIN, TMAX = 256.0, -0.1, 0.8


def peer_preprocess(data: np.ndarray) -> np.ndarray:
    """MNE's plain functions, which are faster than its Epochs methods. They check nothing."""
    centred = data - data.mean(-1, keepdims=True)
    return mne.filter.filter_data(centred, SFREQ, 1, 30, method="iir")[..., ::2]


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


def compare(name: str, ours: Callable[[], object], peer: Callable[[], object]) -> None:
    own, other = (1000 * min(timeit.repeat(side, number=1, repeat=7)) for side in (ours, peer))
    print(f"{name:44}{own:9.2f}{other:9.2f}{other / own:7.1f}×")


def compare_preprocessing(count: int, channels: int) -> None:
    spec = InputSpec(channels=tuple(map(str, range(channels))))
    data = np.random.default_rng(0).normal(0, 10, (count, channels, 232))
    compare(
        f"preprocess {count} × {channels} channels",
        lambda: preprocess(from_array(data, spec.channels, SFREQ, "uV", TMIN), spec),
        lambda: peer_preprocess(data),
    )


def compare_reading(path: Path, minutes: int) -> None:
    write_muse(path, minutes)
    spec = InputSpec(channels=tuple(MUSE))
    compare(
        f"read, cut and preprocess {minutes} minutes of CSV",
        lambda: preprocess(read_recording(path).cut(None, TMIN, TMAX)[0], spec),
        lambda: peer_read(path),
    )


def main() -> None:
    mne.set_log_level("error")
    print(f"{'ms, the best of 7':44}{'ours':>9}{'MNE':>9}")
    for count, channels in [(1, 4), (200, 4), (40, 128)]:
        compare_preprocessing(count, channels)
    with tempfile.TemporaryDirectory() as folder:
        for minutes in (2, 20):
            compare_reading(Path(folder, "run.csv"), minutes)


if __name__ == "__main__":
    main()

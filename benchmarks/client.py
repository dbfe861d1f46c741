"""How fast the package imports, `--help` answers, and eighty 128-channel epochs are decoded."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import mne
import numpy as np
import psutil

from mind2matter import Client
from tests.processes import COMMAND, mind2matter
from tests.system.server import serve

REPEATS = 7
EPOCHS, CHANNELS = 80, 128
STARTS = {
    "`import mind2matter`": [sys.executable, "-c", "import mind2matter"],
    "`from mind2matter import Client`": [sys.executable, "-c", "from mind2matter import Client"],
    "`mind2matter --help`": [*COMMAND, "--help"],
    "`mind2matter live --help`": [*COMMAND, "live", "--help"],
}


def report(name: str, work: Callable[[], object], *others: psutil.Process) -> None:
    """The median wall time and mean CPU time, here and in `others`, after a round to warm up."""

    def cpu() -> float:
        return sum(sum(process.cpu_times()[:4]) for process in (psutil.Process(), *others))

    work()
    before, walls = cpu(), []
    for _ in range(REPEATS):
        start = time.perf_counter()
        work()
        walls.append(time.perf_counter() - start)
    print(f"| {name} | {median(walls):.3f} | {(cpu() - before) / REPEATS:.3f} |", flush=True)


def train(folder: Path) -> Path:
    """A model of simulated EEG, with the encoder that `train` picks by itself."""
    design = "--channels", CHANNELS, "--classes", 2, "--runs", 2, "--test-runs", 0, "--trials", 160
    events = [f"--event={kind}{colour}=object{kind}" for kind in "12" for colour in "1234"]
    for words in (
        ("simulate", *design, "--out", folder / "eeg"),
        ("train", folder / "eeg" / "train", *events, "--out", folder / "model"),
    ):
        if (done := mind2matter(folder, *words)).returncode:
            sys.exit(done.stderr)
    return folder / "model"


def noise(channels: tuple[str, ...], sfreq: int) -> mne.EpochsArray:
    """One second each. The time does not depend on the values."""
    data = np.random.default_rng(0).normal(0, 1e-5, (EPOCHS, len(channels), sfreq))
    info = mne.create_info(list(channels), sfreq, "eeg")
    return mne.EpochsArray(data, info, tmin=-0.1, verbose=False)


def main() -> None:
    print("| Step | Wall, s | CPU, s |\n|---|---|---|")
    for name, command in STARTS.items():
        report(name, partial(subprocess.check_output, command))
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(Path(folder), "--model", train(Path(folder))) as server,
        Client(server.url) as client,
    ):
        [model] = client.models()
        for sfreq in 250, 1000:
            name = f"Decode {EPOCHS} epochs of {CHANNELS} channels at {sfreq} Hz ({model.encoder})"
            decode = partial(client.decode, noise(model.input.channels, sfreq), caption=False)
            report(name, decode, psutil.Process(server.process.pid))


if __name__ == "__main__":
    main()

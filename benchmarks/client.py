"""How fast the package imports, `--help` answers, and eighty 128-channel epochs are decoded."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import mne
import numpy as np
import psutil

from mind2matter import Client
from mind2matter_cli.simulator.design import Design
from mind2matter_cli.simulator.runs import simulate_run
from tests.processes import COMMAND, mind2matter
from tests.system.server import serve

REPEATS = 5
EPOCHS, CHANNELS = 80, 128
DESIGN = Design(channels=CHANNELS, classes=2, runs=2, trials=2 * EPOCHS)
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
    for run in range(DESIGN.runs):
        simulate_run(DESIGN, run).save(folder / f"run{run}_raw.fif", verbose="error")
    events = [f"--event={pair.code}={pair.label}" for pair in DESIGN.pairs]
    runs = sorted(folder.glob("*.fif"))
    if (done := mind2matter(folder, "train", *runs, *events, "--out", folder / "model")).returncode:
        sys.exit(done.stderr)
    return folder / "model"


def cases() -> Iterator[tuple[str, mne.BaseEpochs]]:
    """Viewings of one object in a further run, and noise, in which every latency must be read."""
    raw = simulate_run(DESIGN, DESIGN.runs)
    codes = [str(pair.code) for pair in DESIGN.pairs if pair.object == 0]
    events, _ = mne.events_from_annotations(raw, dict.fromkeys(codes, 1))
    epochs = mne.Epochs(raw, events, tmin=-0.1, tmax=0.8, baseline=None, preload=True)
    assert len(epochs) == EPOCHS
    for sfreq in 250, 500, 1000:
        yield f"at {sfreq} Hz", epochs.copy().resample(sfreq)
    noise = np.random.default_rng(0).normal(0, 1e-5, (EPOCHS, CHANNELS, 226))
    info = mne.create_info(epochs.ch_names, 250, "eeg")
    yield "at 250 Hz, no response", mne.EpochsArray(noise, info, tmin=-0.1)


def main() -> None:
    mne.set_log_level("error")
    print("| Step | Wall, s | CPU, s |\n|---|---|---|")
    for name, command in STARTS.items():
        report(name, partial(subprocess.check_output, command))
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(Path(folder), "--model", train(Path(folder))) as server,
        Client(server.url) as client,
    ):
        [model] = client.models()
        for case, epochs in cases():
            name = f"Decode {EPOCHS} epochs of {CHANNELS} channels ({model.encoder}), {case}"
            decode = partial(client.decode, epochs, caption=False)
            report(name, decode, psutil.Process(server.process.pid))


if __name__ == "__main__":
    main()

"""Time and memory of `train`, as the recordings grow tenfold.

python -m benchmarks.training

Six real Muse runs, then 6 and 60 simulated runs of the same size. Each is a fresh process.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.decoding import PARTICIPANTS
from mind2matter_cli.simulator.design import Design
from mind2matter_cli.simulator.experiment import write_experiment


def measure(name: str, *arguments: str | Path) -> None:
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "mind2matter_cli", "train", *arguments, "--out", out]
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{name}: train failed")
    busy, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    print(f"| {name} | {seconds:.1f} | {busy:.1f} | {megabytes:,.0f} |", flush=True)


def main() -> None:
    print("| `train` on | Seconds | Core-seconds | Peak MB |\n|---|---|---|---|")
    if PARTICIPANTS[0].is_dir():
        measure("6 Muse runs", PARTICIPANTS[0], "--event=1=house", "--event=2=face")
    for runs in (6, 60):
        design = Design(classes=2, channels=4, sfreq=256, trials=196, runs=runs, test_runs=0)
        events = [f"--event={pair.code}={pair.label}" for pair in design.pairs]
        with tempfile.TemporaryDirectory() as folder:
            write_experiment(design, Path(folder))
            measure(f"{runs} simulated runs", Path(folder, "train"), *events)


if __name__ == "__main__":
    main()

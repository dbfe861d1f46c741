"""The view route's times: a job of each quality, and the demo's training.

python -m benchmarks.view           the training is run for a twentieth of its steps, and scaled
python -m benchmarks.view --full    all of it, which takes minutes
"""

import argparse
import shutil
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

from mind2matter.eeg.epochs import from_array
from mind2matter.model_folder import read_card
from mind2matter.schemas.decoding import EpochsRequest
from mind2matter.settings import DEMO_MODEL, Settings
from mind2matter.view_folder import VIEW, ViewRecipe
from mind2matter_cli.main import main as mind2matter
from mind2matter_encoder.participant import Participant
from mind2matter_splatter.view.builder import ViewBuilder


def clocks() -> tuple[float, float]:
    return time.perf_counter(), time.process_time()


def row(name: str, start: tuple[float, float], factor: int = 1) -> None:
    wall, busy = (factor * (now - then) for now, then in zip(clocks(), start, strict=True))
    print(f"| {name} | {wall:.1f} | {busy:.1f} |", flush=True)


def jobs() -> None:
    body = EpochsRequest.model_validate_json((DEMO_MODEL / "example.json").read_bytes())
    epochs = from_array(body.epochs, body.channels, body.sfreq, body.unit, body.tmin)
    encoding = Participant(DEMO_MODEL, read_card(DEMO_MODEL)).encode(epochs, "view")
    start, builder = clocks(), ViewBuilder(Settings())
    for name, quality in [("first, draft", "draft"), ("draft",) * 2, ("standard",) * 2]:
        with tempfile.TemporaryDirectory() as folder:
            builder.build(encoding, quality, 0, Path(folder), lambda *_: None, lambda _: None)
        row(f"Job: {name}", start)
        start = clocks()


def training(factor: int) -> None:
    steps = [
        f"--{name.replace('_', '-')}={count // factor}"
        for name, count in ViewRecipe()
        if name.endswith("_steps")
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = shutil.copytree(DEMO_MODEL, Path(name, "m"), ignore=shutil.ignore_patterns(VIEW))
        start = clocks()
        with redirect_stdout(sys.stderr):
            mind2matter(["train", "--simulate", "--route=view", f"--out={folder}", *steps])
        # Scaling multiplies the simulation and the loading too, so it gives an upper bound.
        row("Training" if factor == 1 else "Training, at most (scaled)", start, factor)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    full = parser.parse_args().full
    print("| View route | Seconds | Core-seconds |\n|---|---|---|")
    jobs()
    training(1 if full else 20)


if __name__ == "__main__":
    main()

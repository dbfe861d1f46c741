"""What the guard accepts and refuses, and how often it accepts labels that mean nothing.

python -m benchmarks.guard
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from unittest.mock import patch

import numpy as np

from benchmarks.decoding import (
    MUSE,
    PARTICIPANTS,
    fit_unguarded,
    muse_study,
    read_runs,
    simulated_study,
)
from mind2matter.eeg.default_spec import default_spec
from mind2matter.eeg.recordings import find_recordings, read_recording
from mind2matter_cli.simulator.design import Design
from mind2matter_encoder.encoders import CLASSICAL
from mind2matter_encoder.training import guard
from mind2matter_encoder.training.study import Study, study_of_windows


class Measured(Exception):
    """Ends training once the guard has spoken."""


def guards_p_value(study: Study, encoders: Sequence[str]) -> float:
    p_value = guard.p_value

    def measure(*args: object) -> None:
        raise Measured(p_value(*args))

    try:
        with patch.object(guard, "p_value", measure):
            fit_unguarded(study, encoders)
    except Measured as measured:
        return measured.args[0]
    raise AssertionError("training never asked the guard")


def shuffled(study: Study, rng: np.random.Generator) -> Study:
    order = np.argsort(study.runs + rng.random(len(study.runs)))
    return replace(study, shown=study.shown[order])


def emotiv_study() -> Study:
    paths = find_recordings([MUSE.parent / "emotiv-blocks"])
    runs = [read_recording(path) for path in paths]
    spec = default_spec(runs, tmin=0.0, tmax=1 - 1 / 128)
    return study_of_windows(runs, [path.parent.name for path in paths], spec, 1.0)


def block_study(signal: float, seed: int) -> Study:
    """Four runs, each of four blocks of twenty trials."""
    shape = {"classes": 2, "channels": 8, "runs": 4, "test_runs": 0, "trials": 80, "block": 20}
    return simulated_study(Design(**shape, signal=signal, seed=seed))


def report(name: str, studies: Iterable[Study], encoders: Sequence[str] = ()) -> None:
    found = np.array([guards_p_value(study, encoders) for study in studies])
    accepted = f"{(found < guard.ALPHA).sum()} of {len(found)}"
    print(f"| {name} | {accepted} | {np.median(found):.4f} |", flush=True)


def main() -> None:
    rng, quick = np.random.default_rng(0), tuple(CLASSICAL)
    runs = {folder.name: read_runs(folder) for folder in PARTICIPANTS}
    print("| Data | Accepted | Median p |\n|---|---|---|")
    for name, each in runs.items():
        report(name, [muse_study(each)])
        report(f"{name}, each pair of runs*", map(muse_study, combinations(each, 2)), quick)
    report("Emotiv, one label a recording", [emotiv_study()])
    report("Simulated blocks*", (block_study(1, seed) for seed in range(10)), quick)
    report("Simulated blocks, no signal*", (block_study(0, seed) for seed in range(20)), quick)
    six, two = muse_study(runs["subject1"]), muse_study(runs["subject1"][:2])
    report("subject1, labels shuffled", (shuffled(six, rng) for _ in range(20)))
    report("Two runs, labels shuffled*", (shuffled(two, rng) for _ in range(100)), quick)
    print("\n\\* Choosing among the classical encoders alone.")


if __name__ == "__main__":
    main()

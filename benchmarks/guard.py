"""What the guard accepts and refuses, and how often it accepts labels that mean nothing.

python -m benchmarks.guard [--shuffles N]
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from benchmarks.decoding import MUSE, PARTICIPANTS, fit_unguarded, muse_study, read_runs
from mind2matter.eeg.default_spec import default_spec
from mind2matter.eeg.recordings import find_recordings, read_recording
from mind2matter_encoder.encoders import CLASSICAL
from mind2matter_encoder.training import guard
from mind2matter_encoder.training.study import Study, study_of_windows


class Measured(Exception):
    """Ends training once the guard has spoken."""


def p_values(study: Study, encoders: Sequence[str] = ()) -> tuple[float, float]:
    """The guard's, and what it would be with no allowance for the dependence between folds."""
    p_value = guard.p_value

    def measure(*args: object) -> None:
        ours = p_value(*args)
        with patch.object(guard, "FOLD_DEPENDENCE", 1.0):
            raise Measured(ours, p_value(*args))

    try:
        with patch.object(guard, "p_value", measure):
            fit_unguarded(study, encoders)
    except Measured as measured:
        return measured.args
    raise AssertionError("training never asked the guard")


def shuffled(study: Study, rng: np.random.Generator) -> Study:
    order = np.argsort(study.runs + rng.random(len(study.runs)))
    return replace(study, shown=study.shown[order])


def emotiv_study() -> Study:
    paths = find_recordings([MUSE.parent / "emotiv-blocks"])
    runs = [read_recording(path) for path in paths]
    spec = default_spec(runs, tmin=0.0, tmax=1 - 1 / 128)
    return study_of_windows(runs, [path.parent.name for path in paths], spec, 1.0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shuffles", type=int, default=200, help="of two runs, classical encoders")
    args, rng = parser.parse_args(), np.random.default_rng(0)
    runs = {folder.name: read_runs(folder) for folder in PARTICIPANTS}
    studies = {name: muse_study(each) for name, each in runs.items()}
    for name, study in (studies | {"emotiv-blocks": emotiv_study()}).items():
        print(f"{name}: p = {p_values(study)[0]:.4f}", flush=True)

    for name, study, count, encoders in [
        ("subject1, six runs", studies["subject1"], 20, ()),
        ("subject1, two runs", muse_study(runs["subject1"][:2]), args.shuffles, tuple(CLASSICAL)),
    ]:
        found = np.array([p_values(shuffled(study, rng), encoders) for _ in range(count)])
        for level in (guard.ALPHA, 0.05):
            ours, plain = (found < level).sum(0)
            print(f"{name}, {count} shuffles, p < {level}: {ours}; with no allowance {plain}")


if __name__ == "__main__":
    main()

"""Accuracy, calibration and verdicts on real Muse recordings, beside the classical decoder.

python -m benchmarks.decoding [PARTICIPANT_FOLDER ...]

Each run is held out in turn, and the whole of training (choice of encoder, calibration) sees
only the others.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
from pyriemann.estimation import XdawnCovariances
from pyriemann.tangentspace import TangentSpace
from scipy import signal
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import Pipeline, make_pipeline

from mind2matter.eeg.default_spec import default_spec
from mind2matter.eeg.epochs import Epochs
from mind2matter.eeg.preprocess import preprocess, preprocess_kept
from mind2matter.eeg.recordings import Recording, find_recordings, read_recording
from mind2matter.eeg.stimuli import Stimulus
from mind2matter.settings import Settings
from mind2matter_cli.simulator.design import Design
from mind2matter_cli.simulator.experiment import write_experiment
from mind2matter_encoder.model import Model
from mind2matter_encoder.training import guard
from mind2matter_encoder.training.fit import Options, fit_model
from mind2matter_encoder.training.selection import calibration_error
from mind2matter_encoder.training.stimulus_targets import embed_stimuli
from mind2matter_encoder.training.study import Study, study_of_events
from tests.conftest import REAL_DATA

MUSE = REAL_DATA / "muse-n170"
PARTICIPANTS = [MUSE / "subject1", MUSE / "subject3"]
STIMULI = {"1": Stimulus("house"), "2": Stimulus("face")}
POOL_SIZES = (1, 10, 40)
POOLS = 200  # of each size, for each run and label


def read_runs(folder: Path) -> list[Recording]:
    return [read_recording(path) for path in find_recordings([folder])]


def muse_study(runs: Sequence[Recording]) -> Study:
    return study_of_events(runs, STIMULI, default_spec(runs), seed=0)


def simulated_study(design: Design) -> Study:
    with tempfile.TemporaryDirectory() as folder:
        write_experiment(design, Path(folder))
        runs = read_runs(Path(folder, "train"))
    stimuli = {str(pair.code): Stimulus(pair.label) for pair in design.pairs}
    return study_of_events(runs, stimuli, default_spec(runs), seed=0)


def fit_unguarded(study: Study, encoders: Sequence[str] = ()) -> Model:
    """A model even where `train` would refuse one, so that every run is scored."""
    settings = Settings()
    targets = embed_stimuli(study.stimuli, settings, None)
    with patch.object(guard, "ALPHA", np.inf):
        return fit_model(study, targets, settings.language_model, Options(encoders))[0]


def classical_input(epochs: Epochs) -> np.ndarray:
    data = epochs.data - epochs.data.mean(-1, keepdims=True, dtype=float)
    band = signal.butter(4, (1, 30), "bandpass", fs=epochs.sfreq, output="sos")
    return signal.sosfiltfilt(band, data, padtype="even", padlen=min(200, data.shape[-1] - 1))


def fit_classical(
    data: np.ndarray, labels: np.ndarray, limit: float = 75.0, filters: int = 2
) -> Pipeline:
    """pyRiemann's xDAWN with tangent space, on the epochs under `limit` µV peak to peak."""
    clean = np.ptp(data, axis=-1).max(1) < limit
    steps = (
        XdawnCovariances(filters, estimator="oas"),
        TangentSpace(),
        LogisticRegression(max_iter=500),
    )
    return make_pipeline(*steps).fit(data[clean], labels[clean])


def _trials(run: Recording) -> tuple[Epochs, np.ndarray]:
    epochs, codes = run.cut(STIMULI, -0.1, 0.8)
    whole = preprocess_kept(epochs, default_spec([run]))[1]
    return epochs.take(whole), (codes[whole] == "2").astype(int)


def _draw(rows: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    if size == 1:
        return rows[:, None]
    return np.array([rng.choice(rows, size, replace=False) for _ in range(POOLS)])


def measure(folder: Path, encoders: Sequence[str]) -> dict[object, list]:
    runs, rng = read_runs(folder), np.random.default_rng(0)
    trials = [_trials(run) for run in runs]
    inputs = [classical_input(epochs) for epochs, _ in trials]
    seen: dict[object, list] = defaultdict(list)
    for index, (run, (epochs, labels)) in enumerate(zip(runs, trials, strict=True)):
        others = [i for i in range(len(runs)) if i != index]
        model = fit_unguarded(muse_study([runs[i] for i in others]), encoders)
        classical = fit_classical(
            np.concatenate([inputs[i] for i in others]),
            np.concatenate([trials[i][1] for i in others]),
        ).decision_function(inputs[index])
        spec = model.card.input
        evidence = model.read(preprocess(epochs, spec))
        rest = model.read(preprocess(run.cut_at_random(1000, spec.tmin, spec.tmax, rng), spec))
        seen["labels"] += list(labels)
        seen["ours"] += list(model.trial_probabilities(evidence))
        seen["classical"] += list(classical)
        seen["encoders"].append(model.card.encoder)
        for size in POOL_SIZES:
            for label in (0, 1):
                for rows in _draw(np.flatnonzero(labels == label), size, rng):
                    pooled = model.pool(evidence[rows])
                    right = pooled.probabilities.argmax() == label
                    theirs = (classical[rows].sum() > 0) == label
                    seen["real", size].append((pooled.verdict, right, theirs))
            for rows in _draw(np.arange(len(rest)), size, rng):
                seen["rest", size].append(model.pool(rest[rows]).verdict)
    return seen


def print_single_trials(results: dict[str, dict[object, list]]) -> None:
    print("| Participant | Trials | Chosen | AUC | Classical | Calibration error |")
    print("|---|---|---|---|---|---|")
    for name, seen in results.items():
        labels, ours = np.array(seen["labels"]), np.array(seen["ours"])
        print(
            f"| {name} | {len(labels):,} | {', '.join(sorted(set(seen['encoders'])))} "
            f"| {roc_auc_score(labels, ours[:, 1]):.3f} "
            f"| {roc_auc_score(labels, seen['classical']):.3f} "
            f"| {calibration_error(ours, labels):.3f} |"
        )


def print_pools(results: dict[str, dict[object, list]]) -> None:
    print(
        "| Participant | Pool | Right | Classical | `decoded` | Of those, right | `no_response` "
        "| At random: `decoded` | At random: `no_response` |\n|---|---|---|---|---|---|---|---|---|"
    )
    for (name, seen), size in product(results.items(), POOL_SIZES):
        verdicts, right, theirs = map(np.array, zip(*seen["real", size], strict=True))
        decoded, at_random = verdicts == "decoded", np.array(seen["rest", size])
        silent = [each == "no_response" for each in (verdicts, at_random)]
        shares = (
            right,
            theirs,
            decoded,
            right[decoded],
            silent[0],
            at_random == "decoded",
            silent[1],
        )
        cells = [f"{share.mean():.1%}" if len(share) else "–" for share in shares]
        print(f"| {name} | {size} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, default=PARTICIPANTS)
    parser.add_argument("--encoder", action="append", default=[])
    args = parser.parse_args()
    results = {folder.name: measure(folder, args.encoder) for folder in args.folders}
    print_single_trials(results)
    print()
    print_pools(results)


if __name__ == "__main__":
    main()

"""The paper's encoder beside its ablations and the baselines, on 40 simulated classes.

python -m benchmarks.encoders [ROW ...]

128 channels. Runs are split into training, validation and test. The rows eegnet, deepnet and
conformer need the `eval` extra. All rows take about ten core-minutes.
"""

import argparse
import sys
import time

import numpy as np

from benchmarks.decoding import classical_input, fit_classical
from mind2matter.eeg.epochs import Epochs, from_array
from mind2matter.eeg.preprocess import preprocess
from mind2matter.eeg.spec import InputSpec
from mind2matter.errors import UnavailableError
from mind2matter.model_folder import Recipe
from mind2matter.settings import Settings
from mind2matter.targets import embed_texts
from mind2matter_cli.simulator.design import Design
from mind2matter_cli.simulator.runs import simulate_run
from mind2matter_encoder.encoders import ENCODERS, encoder_class
from mind2matter_encoder.encoders.base import Encoded, Fitting
from mind2matter_encoder.trials import Trials

DESIGN = Design(classes=40, channels=128, runs=6, test_runs=2, trials=320)
SECONDS = 0.5  # about the paper's window
ABLATIONS = {
    "paper-no-graph-attention": {"graph_attention": False},
    "paper-no-adaptive-margin": {"margin_weight": 0.0},
}
ROWS = ("pyriemann", *ENCODERS, *ABLATIONS)


def simulate() -> tuple[Epochs, Trials]:
    codes, data, stimuli = [str(pair.code) for pair in DESIGN.pairs], [], []
    for run in range(DESIGN.runs + DESIGN.test_runs):
        raw = simulate_run(DESIGN, run)
        onsets = raw.time_as_index(raw.annotations.onset, use_rounding=True)
        places = onsets[:, None] + np.arange(round(SECONDS * DESIGN.sfreq) + 1)
        data.append(raw.get_data()[:, places].swapaxes(0, 1))
        stimuli += map(codes.index, raw.annotations.description)
    epochs = from_array(np.concatenate(data), raw.ch_names, DESIGN.sfreq, "V", 0)
    spec = InputSpec(channels=epochs.channels, tmin=0, tmax=SECONDS)
    return epochs, Trials(
        spec,
        preprocess(epochs, spec),
        np.array(stimuli),
        np.arange(len(stimuli)) // DESIGN.trials,
        np.array([pair.object for pair in DESIGN.pairs]),
        embed_texts(Settings().text_target, [pair.caption for pair in DESIGN.pairs]),
    )


def held_out_output(row: str, epochs: Epochs, trials: Trials, recipe: Recipe) -> Encoded:
    train, test = trials.runs < DESIGN.runs - 1, trials.runs >= DESIGN.runs
    if row == "pyriemann":
        data = classical_input(epochs)
        pipeline = fit_classical(data[train], trials.labels[train], np.inf, 1)
        return Encoded(pipeline.decision_function(data[test]), np.empty(0))
    fitting = Fitting(
        row.partition("-")[0],
        recipe.model_copy(update=ABLATIONS.get(row)),
        validation=trials.take(~train & ~test),
        report=lambda detail: print(f"{row}: {detail}", file=sys.stderr),
    )
    encoder = encoder_class(fitting.name).fit(trials.take(train), fitting)
    return encoder.encode(trials.windows[test])


def share(hits: np.ndarray) -> str:
    """With its 95% interval."""
    return f"{hits.mean():.1%} ± {196 * hits.std() / np.sqrt(len(hits)):.1f}"


def nearest_captions(embeddings: np.ndarray, targets: np.ndarray) -> np.ndarray:
    centred = targets - targets.mean(0)
    directions = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    return ((embeddings - embeddings.mean(0)) @ directions.T).argmax(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=ROWS, help=", ".join(ROWS))
    parser.add_argument("--epochs", type=int, default=8, help="the most passes of a network")
    args = parser.parse_args()
    recipe = Recipe(epochs=args.epochs, patience=2, batch_size=16)
    epochs, trials = simulate()
    test = trials.take(trials.runs >= DESIGN.runs)
    print("| Encoder | Object, top 1 | Top 5 | Nearest caption | Core-seconds |")
    print("|---|---|---|---|---|")
    print(f"| chance | {1 / DESIGN.classes:.1%} | {5 / DESIGN.classes:.1%} ", end="")
    print(f"| {1 / len(DESIGN.pairs):.1%} | |")
    for row in args.rows:
        start = time.process_time()
        try:
            logits, embeddings = held_out_output(row, epochs, trials, recipe)
        except UnavailableError:
            print(f"| {row} | needs the `eval` extra | | | |")
            continue
        ranks = (logits > logits[np.arange(len(test)), test.labels, None]).sum(1)
        found = ""
        if len(embeddings):
            found = share(nearest_captions(embeddings, test.targets) == test.stimuli)
        cells = row, share(ranks == 0), share(ranks < 5), found
        print(f"| {' | '.join(cells)} | {time.process_time() - start:.0f} |", flush=True)


if __name__ == "__main__":
    main()

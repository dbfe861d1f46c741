"""The paper's encoder beside its ablations and the baselines, on 40 simulated classes.

python -m benchmarks.encoders [ROW ...]

128 channels. Runs are split into training, validation and test. The rows eegnet, deepnet and
conformer need the `eval` extra.
"""

import argparse
import time
from dataclasses import replace

import numpy as np

from benchmarks.decoding import classical_input, fit_classical
from mind2matter.eeg.epochs import Epochs, from_array
from mind2matter.eeg.preprocess import preprocess
from mind2matter.eeg.spec import InputSpec
from mind2matter.model_folder import Recipe
from mind2matter.settings import Settings
from mind2matter.targets import embed_texts
from mind2matter_cli.simulator.design import Design
from mind2matter_cli.simulator.runs import simulate_run
from mind2matter_encoder.encoders import ENCODERS, encoder_class
from mind2matter_encoder.encoders.base import Fitting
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


def held_out_logits(row: str, epochs: Epochs, trials: Trials, recipe: Recipe) -> np.ndarray:
    train, test = trials.runs < DESIGN.runs - 1, trials.runs >= DESIGN.runs
    if row == "pyriemann":
        data = classical_input(epochs)
        return fit_classical(data[train], trials.labels[train], np.inf, 1).decision_function(
            data[test]
        )
    fitting = Fitting(
        row.partition("-")[0],
        recipe.model_copy(update=ABLATIONS.get(row)),
        validation=trials.take(~train & ~test),
    )
    fitting = replace(fitting, report=lambda detail: print(f"  {detail}", end="\r", flush=True))
    encoder = encoder_class(fitting.name).fit(trials.take(train), fitting)
    return encoder.encode(trials.windows[test]).logits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=ROWS, help=", ".join(ROWS))
    parser.add_argument("--epochs", type=int, default=10)
    args = parser.parse_args()
    epochs, trials = simulate()
    truth = trials.labels[trials.runs >= DESIGN.runs]
    print(f"{len(truth)} test trials; chance is {1 / DESIGN.classes:.1%}")
    for row in args.rows:
        start = time.process_time()
        logits = held_out_logits(row, epochs, trials, Recipe(epochs=args.epochs, batch_size=32))
        ranks = (logits > logits[np.arange(len(truth)), truth, None]).sum(1)
        right = np.mean(ranks == 0)
        print(
            f"{row:26} top-1 {right:.1%} ± {1.96 * np.sqrt(right * (1 - right) / len(truth)):.1%}"
            f"  top-5 {np.mean(ranks < 5):.1%}  {time.process_time() - start:.0f} core-s",
            flush=True,
        )


if __name__ == "__main__":
    main()

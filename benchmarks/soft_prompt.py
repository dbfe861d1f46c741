"""Does the soft prompt carry colour? Simulated EEG of object and colour pairs never trained on."""

import tempfile
from pathlib import Path

import numpy as np

from mind2matter.eeg.preprocess import preprocess_kept
from mind2matter.eeg.recordings import read_recording
from mind2matter.language_model import load_language_model
from mind2matter.settings import Settings
from mind2matter_captioner.captioner import Captioner
from mind2matter_cli.main import main as run_command
from mind2matter_cli.simulator.design import COLOURS, Design
from mind2matter_encoder.model import Model

CAPTIONS = 100  # for each figure


def train_without_some_pairs(folder: Path) -> None:
    """Write `eeg/` and `model/`. One colour of each object is shown in the test run alone."""
    eeg = folder / "eeg"
    run_command(["simulate", "--hold-out", "--out", str(eeg)])
    options = ["--stimuli", str(eeg / "stimuli.csv"), "--encoder", "linear"]
    run_command(["train", str(eeg / "train"), *options, "--out", str(folder / "model")])


def colour_rates(folder: Path, viewings: int) -> tuple[float, float]:
    """How often a caption names the colour seen: from its own embedding, and from another's."""
    model = Model.load(folder / "model")
    captioner = Captioner(folder / "model", model.card, load_language_model(Settings()))
    pairs = {str(pair.code): pair for pair in Design().pairs if pair.held_out}
    spec, recording = model.card.input, read_recording(next((folder / "eeg/test").iterdir()))
    epochs, codes = recording.cut(list(pairs), spec.tmin, spec.tmax)
    windows, kept = preprocess_kept(epochs, spec)
    evidence = model.read(windows)

    rng = np.random.default_rng(0)
    shown = np.resize(list(pairs), CAPTIONS)
    trials = [np.flatnonzero(np.array(codes)[kept] == code) for code in shown]
    pools = [model.pool(evidence[rng.choice(rows, viewings, replace=False)]) for rows in trials]

    def rate(sources: np.ndarray) -> float:
        right = 0
        for code, pool, source in zip(shown, pools, sources, strict=True):
            label = model.card.labels[pool.probabilities.argmax()]
            words = captioner.caption(pools[source].embedding.tolist(), label).lower().split()
            right += set(words) & set(COLOURS) == {COLOURS[pairs[code].colour]}
        return right / CAPTIONS

    return rate(np.arange(CAPTIONS)), rate(rng.permutation(CAPTIONS))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        train_without_some_pairs(Path(folder))
        print("\n| Viewings | Colour right | With embeddings shuffled |\n|---|---|---|")
        for viewings in (1, 10):
            own, shuffled = colour_rates(Path(folder), viewings)
            print(f"| {viewings} | {own:.0%} | {shuffled:.0%} |")


if __name__ == "__main__":
    main()

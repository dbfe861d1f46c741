"""How often `live` stops on the right label, on a run that the server's model has not seen."""

import argparse
from pathlib import Path
from statistics import median

import numpy as np

from mind2matter import Client
from mind2matter.eeg.epochs import Epochs
from mind2matter.eeg.recordings import read_recording
from mind2matter.errors import Mind2MatterError
from mind2matter.schemas.decoding import Decoding
from mind2matter_cli.commands.live import MAX_EPOCHS
from mind2matter_cli.live.pooling import pool_until_decoded


def session(client: Client, model: str, epochs: Epochs) -> tuple[str, int] | None:
    """The label and the number of epochs that it took, unless `live` gives up."""

    def decode(pool: np.ndarray) -> Decoding:
        described = {name: getattr(epochs, name) for name in ("channels", "sfreq", "unit", "tmin")}
        return client.decode(pool, model=model, caption=False, **described).decoding

    try:
        pool = pool_until_decoded(epochs.data, decode, MAX_EPOCHS, lambda line: None)
    except Mind2MatterError as error:
        if error.code != "not_decoded":
            raise
        return None
    return decode(pool).labels[0].label, len(pool)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", required=True, help="its name on the server")
    parser.add_argument("--sessions", type=int, default=50, help="for each row")
    args = parser.parse_args()
    client, recording, rng = Client(), read_recording(args.file), np.random.default_rng(0)
    [model] = [model for model in client.models() if model.name == args.model]
    window = model.input.tmin + model.input.latency, model.input.tmax + model.input.latency

    def draw(code: str | None) -> Epochs:
        if code is None:
            return recording.cut_at_random(MAX_EPOCHS, *window, rng)
        epochs, _ = recording.cut([code], *window)
        return epochs.take(rng.permutation(len(epochs)))

    print("| Shown | Right | Wrong | Gave up | Median epochs to a scene |\n|---|---|---|---|---|")
    for code, label in [*model.events.items(), (None, "nothing: windows at random times")]:
        ends = [session(client, model.name, draw(code)) for _ in range(args.sessions)]
        scenes = [end for end in ends if end]
        right = sum(name == label for name, _ in scenes)
        needed = f"{median(count for _, count in scenes):g}" if scenes else ""
        counts = f"{right} | {len(scenes) - right} | {len(ends) - len(scenes)}"
        print(f"| {label} | {counts} | {needed} |", flush=True)


if __name__ == "__main__":
    main()

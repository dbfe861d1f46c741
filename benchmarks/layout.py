"""How many model-labelled captions get a right layout, and how long a layout takes."""

import tempfile
import time
from pathlib import Path

from mind2matter.settings import Settings
from mind2matter.words.wordnet import load_wordnet
from mind2matter_layout.planner import Planner
from tests.layout.labelled import faults, read_captions

TIMED = {
    "1 object": "A red car.",
    "3 objects": "A lamp on a desk, with a chair in front of it.",
    "16 objects": "Four chairs around a table with six plates on it, and five dogs behind it.",
}
REPEATS = 20


def print_scores(library: str, planner: Planner) -> None:
    for name in "held-out", "tuning":
        rows = read_captions(name)
        right = sum(not faults(planner, row) for row in rows)
        print(f"| {name} | {library} | {right} of {len(rows)} |")


def main() -> None:
    planner = Planner(Settings())
    print("| Captions | Dictionary | Right |\n|---|---|---|")
    if load_wordnet(Settings()):
        print_scores("WordNet", planner)
    with tempfile.TemporaryDirectory() as empty:
        print_scores("none", Planner(Settings(library_dir=Path(empty))))

    print("\n| Layout | ms |\n|---|---|")
    for name, caption in TIMED.items():
        start = time.perf_counter()
        for _ in range(REPEATS):
            planner.plan(caption)
        print(f"| {name} | {1000 * (time.perf_counter() - start) / REPEATS:.1f} |")


if __name__ == "__main__":
    main()

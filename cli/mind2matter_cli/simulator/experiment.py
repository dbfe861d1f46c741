"""Write a whole simulated experiment: its runs and its stimulus table."""

import csv
from pathlib import Path

from mind2matter.errors import InputError
from mind2matter_cli.simulator.design import Design
from mind2matter_cli.simulator.runs import simulate_run


def write_experiment(design: Design, folder: Path) -> None:
    """Fill `folder` with train/ and test/ runs, and stimuli.csv."""
    if folder.exists() and any(folder.iterdir()):
        raise InputError("bad_out", f"--out {folder} is not empty; name a new folder.")
    for run in range(design.runs + design.test_runs):
        path = folder / ("test" if design.is_test(run) else "train") / f"run-{run + 1:02}_raw.fif"
        path.parent.mkdir(parents=True, exist_ok=True)
        simulate_run(design, run).save(path, verbose="error")

    rows = [{"event": p.code, "label": p.label, "caption": p.caption} for p in design.pairs]
    if design.images:
        from mind2matter_cli.simulator.renders import write_renders  # loads torch

        rows = [a | b for a, b in zip(rows, write_renders(design.pairs, folder), strict=True)]
    with (folder / "stimuli.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)

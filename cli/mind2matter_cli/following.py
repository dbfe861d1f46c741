"""Follow a job in the terminal, and save its result."""

import sys
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from mind2matter.client import RemoteJob
from mind2matter.schemas.jobs import Job


def _percent(probability: float) -> str:
    """Rounding must not claim certainty."""
    return {"100%": ">99%", "0%": "<1%"}.get(rounded := f"{probability:.0%}", rounded)


def follow(job: RemoteJob, out: Path) -> None:
    if decoding := job.decoding:
        labels = ", ".join(
            f"{one.label} {_percent(one.probability)}" for one in decoding.labels[:3]
        )
        dropped = f", {decoding.epochs_dropped} left out" if decoding.epochs_dropped else ""
        print(f"Labels:   {labels}")
        print(f"Verdict:  {decoding.verdict} (epochs: {decoding.epochs_used} used{dropped})")
    for warning in job.warnings:
        print(warning)

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    console, hidden = Console(stderr=True), not sys.stderr.isatty()
    with Progress(*columns, console=console, transient=True, disable=hidden) as bar:
        task = bar.add_task(job.stage, total=1)

        def show(seen: Job) -> None:
            bar.update(task, description=seen.stage, completed=seen.progress)

        job.wait(on_progress=show)

    print(f"Caption:  {job.caption}")
    if provenance := job.provenance:
        retrieval = " (retrieval from the library)" if provenance.prior == "exemplar" else ""
        print(f"Prior:    {provenance.prior}{retrieval}")
        for source in provenance.sources:
            print(f"Source:   {source.name}, by {source.author} ({source.licence})")
        for note in provenance.notes:
            print(f"Note:     {note}")
    for path in job.save(out).values():
        print(f"Wrote     {path}")

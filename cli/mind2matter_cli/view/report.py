"""The report of `evaluate --route view`, as JSON and as Markdown."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from mind2matter.schemas.base import Message
from mind2matter_cli.evaluation.intervals import Bootstrap
from mind2matter_cli.evaluation.report import Estimate, Scores
from mind2matter_splatter.view.pictures import as_image

RATE = "Right "  # what the name of a share of hits starts with


class ViewReport(Message):
    model: str
    simulated: bool
    confounded: bool
    runs: list[str]
    pool: int
    seed: int
    judge: str
    labels: int = Field(description="The n of n-way top-1.")
    notes: list[str]
    views: Scores
    scenes: Scores


def add_column(
    table: Scores, name: str, rows: Sequence[Mapping[str, float]], units: np.ndarray
) -> None:
    """The mean of each score that all `rows` have, with its interval."""
    for score in rows[0] if rows else ():
        if all(score in row for row in rows):
            values, resampler = np.array([row[score] for row in rows], float), Bootstrap(units)
            estimate = resampler.rate(values) if score.startswith(RATE) else resampler.mean(values)
            table.setdefault(score, {})[name] = estimate


def add_figure(table: Scores, name: str, score: str, value: float, count: int) -> None:
    """A score of the whole set, which has no interval."""
    table.setdefault(score, {})[name] = Estimate(value=value, low=None, high=None, count=count)


def write_report(
    report: ViewReport, sheets: Mapping[str, Sequence[Sequence[Tensor]]], folder: Path
) -> str:
    """Each sheet is rows of images. Returns the Markdown."""
    kind = "simulated trials" if report.simulated else "trials"
    parts = [
        f"# The view route of {report.model}",
        f"Unseen {kind}, {report.pool} to a view. Objects are judged {report.labels}-way by "
        f"{report.judge}. report.json has the 95% intervals.",
        *report.notes,
        "## Reference views",
        _markdown(report.views),
        *(["## Scenes", _markdown(report.scenes)] if report.scenes else []),
    ]
    text = "\n\n".join(parts) + "\n"
    (folder / "report.md").write_text(text, encoding="utf-8")
    (folder / "report.json").write_text(report.model_dump_json(indent=1) + "\n", encoding="utf-8")
    for name, rows in sheets.items():
        if rows:
            as_image(torch.cat([torch.cat(list(row), 1) for row in rows])).save(folder / name)
    return text


def _markdown(table: Scores) -> str:
    counts = {name: each.count for row in table.values() for name, each in row.items()}
    lines = [["", *counts], ["---"] * (1 + len(counts)), ["Count", *map(str, counts.values())]]
    for score, row in table.items():
        style = ".0%" if score.startswith(RATE) else "#.3g"
        lines.append([score, *(format(row[n].value, style) if n in row else "" for n in counts)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)

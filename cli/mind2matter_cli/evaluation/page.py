"""The report as JSON, as one HTML page that needs no other file, and in a few lines."""

from collections.abc import Mapping
from pathlib import Path

import jinja2

from mind2matter_cli.evaluation.report import MODEL, SHUFFLED, Report


def write_report(report: Report, figures: Mapping[str, str], folder: Path) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").render(dict(report), figures=figures)
    (folder / "report.json").write_text(report.model_dump_json(indent=1) + "\n", encoding="utf-8")
    (folder / "report.html").write_text(page, encoding="utf-8")


def summarise(report: Report) -> str:
    """The first scores of each part, beside the shuffled control."""
    rows = {}
    if report.decoding:
        rows |= report.decoding.single_trials
        pools = list(report.decoding.pools.items())[1:][-1:]
        rows |= {f"accuracy, pools of {size}": scores["accuracy"] for size, scores in pools}
    if report.retrieval:
        size, scores = max(report.retrieval.averages.items())
        rows[f"top-1 of {report.retrieval.candidates}, averages of {size}"] = scores["top-1"]
    if report.captions:
        rows["ROUGE-1 F1"] = report.captions.scores["ROUGE-1 F1"]
    if report.scenes:
        rows |= report.scenes.scores

    lines = [f"{report.model} on {report.trials} unseen trials{' (simulated)' * report.simulated}:"]
    for score, row in rows.items():
        if (own := row.get(MODEL)) and SHUFFLED in row:
            interval = "no interval" if own.low is None else f"{own.low:.3f} to {own.high:.3f}"
            control = f"{SHUFFLED} {row[SHUFFLED].value:.3f}"
            lines.append(f"  {score:28}{own.value:7.3f}  {f'({interval})':20}{control}")
    if report.confounded:
        lines.append(
            "Confounded: training and test trials share blocks, so drift may be all it reads."
        )
    return "\n".join([*lines, *report.notes])

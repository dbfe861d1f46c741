"""The report as JSON, as one HTML page that needs no other file, and in a few lines."""

from collections.abc import Mapping
from pathlib import Path

import jinja2

from mind2matter_cli.evaluation.report import MODEL, SHUFFLED, Report, Scores


def write_report(report: Report, figures: Mapping[str, str], folder: Path) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").render(
        dict(report), figures=figures, finding=finding(report), pooled=_pooled(report)
    )
    (folder / "report.json").write_text(report.model_dump_json(indent=1) + "\n", encoding="utf-8")
    (folder / "report.html").write_text(page, encoding="utf-8")


def summarise(report: Report) -> str:
    """The first scores of each part, beside the shuffled control."""
    rows: Scores = {}
    if report.decoding:
        rows |= report.decoding.single_trials
        pools = list(report.decoding.pools.items())[1:][-1:]
        rows |= {f"accuracy, pools of {size}": scores["accuracy"] for size, scores in pools}
    if report.retrieval:
        size, scores = max(report.retrieval.averages.items())
        rows[f"top-1 of {report.retrieval.candidates}, averages of {size}"] = scores["top-1"]
    if report.captions:
        rows["ROUGE-1 F1, per cent"] = report.captions.scores["ROUGE-1 F1"]
    if report.scenes:
        rows |= report.scenes.scores

    lines = [f"{report.model} on {report.trials} unseen trials{' (simulated)' * report.simulated}:"]
    for score, row in rows.items():
        if (own := row.get(MODEL)) and SHUFFLED in row:
            form = ".1f" if score.startswith("ROUGE") else ".3f"
            ends = "no interval" if own.low is None else f"{own.low:{form}} to {own.high:{form}}"
            control = f"{SHUFFLED} {row[SHUFFLED].value:{form}}"
            lines.append(f"  {score:30}{own.value:7{form}}  {f'({ends})':20}{control}")
    if report.confounded:
        lines.append(
            "Confounded: training and test trials share blocks, so drift may be all it reads."
        )
    return "\n".join(filter(None, [*lines, finding(report), *report.notes]))


def finding(report: Report) -> str | None:
    """Whether anything was decoded. Controls cannot tell that of a confounded test."""
    if report.confounded:
        return None
    if decoding := report.decoding:
        subject, row = "Single-trial accuracy", decoding.single_trials["accuracy"]
        chance = decoding.chance
    elif retrieval := report.retrieval:
        subject, row = "Top-1 retrieval", max(retrieval.averages.items())[1]["top-1"]
        chance = 1 / retrieval.candidates
    else:
        return None
    own = row[MODEL]
    bar = max(chance, *(each.value for name, each in row.items() if name != MODEL))
    fact = f"{subject} is {own.value:.1%}, and chance {chance:.1%}."
    if own.low is not None and own.low > bar:
        return f"{fact} Its interval lies above chance and every control."
    return f"{fact} Its interval is not above chance and the controls: no decoding is shown."


def _pooled(report: Report) -> dict[str, Scores]:
    """A table for each score of the pools, with a row for each size."""
    tables: dict[str, Scores] = {}
    for size, scores in report.decoding.pools.items() if report.decoding else ():
        for score, row in scores.items():
            heading = f"{scores['accuracy'][MODEL].count} pools of {size}"
            tables.setdefault(score.capitalize(), {})[heading] = row
    return tables

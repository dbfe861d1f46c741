"""How well labels are decoded, from single trials and from pools."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from mind2matter_cli.evaluation.held_out import HeldOut
from mind2matter_cli.evaluation.intervals import Bootstrap
from mind2matter_cli.evaluation.report import MODEL, DecodingReport, ReliabilityBin, Scores
from mind2matter_encoder.decoder import Evidence
from mind2matter_encoder.model import Model
from mind2matter_encoder.training.selection import RELIABILITY_BINS, auc, calibration_error

POOL_SIZES = (1, 2, 5, 10, 20, 40)


def score_decoding(model: Model, held: HeldOut, evidence: Mapping[str, Evidence]) -> DecodingReport:
    """Trials whose label the model does not know are left out."""
    names = model.card.labels
    places = {name: place for place, name in enumerate(names)}
    truth = np.array([places.get(label, -1) for label in held.labels])
    known = np.flatnonzero(truth >= 0)
    labels, units, runs = truth[known], held.units[known], held.runs[known]
    chances = {name: model.trial_probabilities(each[known]) for name, each in evidence.items()}
    hits = {name: each.argmax(1) == labels for name, each in chances.items()}

    by_run = {}
    for run in np.unique(runs):
        own, resampler = runs == run, Bootstrap(units[runs == run])
        by_run[held.run_names[run]] = {
            name: resampler.rate(each[own], labels[own]) for name, each in hits.items()
        }
    pools = {}
    for size in POOL_SIZES:
        rows = held.pools(truth, size)
        rows = rows[truth[rows[:, 0]] >= 0]
        if set(truth[rows[:, 0]]) == set(labels):  # else the sizes would not be comparable
            pools[size] = _score_pools(model, evidence, rows, truth, held.units)

    confusion = np.zeros((len(names), len(names)), int)
    np.add.at(confusion, (labels, chances[MODEL].argmax(1)), 1)
    return DecodingReport(
        labels=names,
        chance=1 / len(names),
        single_trials=_score_trials(chances, labels, Bootstrap(units)),
        by_run=by_run,
        pools=pools,
        confusion=confusion.tolist(),
        reliability=_reliability(chances[MODEL].max(1), hits[MODEL], units),
    )


def _score_trials(
    chances: Mapping[str, np.ndarray], labels: np.ndarray, resampler: Bootstrap
) -> Scores:
    def on_rows(score: Callable[..., float], probabilities: np.ndarray, rows: np.ndarray) -> float:
        if score is auc and np.ptp(labels[rows]) == 0:
            return np.nan
        return score(probabilities[rows], labels[rows])

    scores: Scores = defaultdict(dict)
    for name, each in chances.items():
        scores["accuracy"][name] = resampler.rate(each.argmax(1) == labels, labels)
        if np.ptp(labels):
            scores["AUC"][name] = resampler.estimate(partial(on_rows, auc, each))
        error = resampler.estimate(partial(on_rows, calibration_error, each))
        scores["calibration error"][name] = error
    return scores


def _score_pools(
    model: Model,
    evidence: Mapping[str, Evidence],
    pools: np.ndarray,
    truth: np.ndarray,
    units: np.ndarray,
) -> Scores:
    labels, units = truth[pools[:, 0]], units[pools[:, 0]]
    resampler = Bootstrap(units)
    scores: Scores = {"accuracy": {}, "decoded": {}, "right when decoded": {}, "no response": {}}
    for name, each in evidence.items():
        results = [model.pool(each[rows]) for rows in pools]
        hits = np.array([result.probabilities.argmax() for result in results]) == labels
        verdicts = np.array([result.verdict for result in results])
        scores["accuracy"][name] = resampler.rate(hits, labels)
        scores["decoded"][name] = resampler.rate(sure := verdicts == "decoded")
        if sure.any():
            scores["right when decoded"][name] = Bootstrap(units[sure]).rate(hits[sure])
        scores["no response"][name] = resampler.rate(verdicts == "no_response")
    return scores


def _reliability(
    confidence: np.ndarray, hits: np.ndarray, units: np.ndarray
) -> list[ReliabilityBin]:
    bins = np.minimum((confidence * RELIABILITY_BINS).astype(int), RELIABILITY_BINS - 1)
    return [
        ReliabilityBin(
            confidence=confidence[own].mean(), accuracy=Bootstrap(units[own]).rate(hits[own])
        )
        for own in (bins == number for number in np.unique(bins))
    ]

"""Choose, test and calibrate an encoder on trials that it did not see."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from mind2matter.errors import InputError
from mind2matter.schemas.decoding import HeldOut, Scores
from mind2matter_encoder.decoder import Decoder
from mind2matter_encoder.encoders.base import Encoded, Encoder
from mind2matter_encoder.latency import Latencies, align_runs
from mind2matter_encoder.pooling import Pooling, fit_scale
from mind2matter_encoder.response import ResponseDetector, ResponseFilters
from mind2matter_encoder.sharpening import Sharpening
from mind2matter_encoder.training import guard, selection
from mind2matter_encoder.training.design import Design
from mind2matter_encoder.training.fitter import Fitter
from mind2matter_encoder.trials import Trials, group_means


@dataclass(frozen=True)
class Validated:
    """The chosen encoder, calibrated, with its output for trials that it had not seen."""

    name: str
    decoder: Decoder
    trials: Trials
    output: Encoded
    scores: Scores
    confounded: bool = False
    lags: Sequence[int] = ()  # of each run's responses, in samples


@dataclass(frozen=True)
class Fold:
    """What was fitted without some trials."""

    held: np.ndarray  # a mask of those trials
    encoders: dict[str, Encoder]
    filters: ResponseFilters | None


def on_folds(
    recorded: Trials, rest: np.ndarray | None, names: Sequence[str], fitter: Fitter, most: int
) -> Validated:
    """Hold out runs or blocks in turn; refuse chance; fit the chosen encoder on everything."""
    design, seed = Design.of(recorded.labels, recorded.runs), fitter.recipe.seed
    trials, lags = recorded, np.zeros(recorded.runs.max() + 1, int)
    if rest is not None and not design.blocked:  # blocks give runs different mixtures of labels
        trials, lags = align_runs(recorded)
    folds = _fit_folds(trials, design.folds(most), names, fitter, evoked=rest is not None)
    outputs = {name: _held_out_output(folds, name, trials) for name in names}
    logits = {name: output.logits for name, output in outputs.items()}
    name, losses = selection.choose(logits, trials.labels, design.units)
    p_value = guard.p_value(trials, design, logits, name, seed)

    detector = None
    if rest is not None:
        shown, unshown = (_response(folds, each, trials.labels) for each in (trials.windows, rest))
        detector = ResponseDetector.fit(trials, shown, unshown, design.groups, lags)
    if p_value >= guard.ALPHA:
        raise InputError(
            "at_chance",
            f"No model was written, because none beats chance on held-out {design.held_out}: the "
            f"best, {name}, is right in {selection.accuracy(logits[name], trials.labels):.0%} of "
            f"trials and guessing in {1 / trials.label_count:.0%}, with p = {p_value:.3f} where "
            f"under {guard.ALPHA} is needed. "
            + guard.likely_cause(design, detector is not None, seed),
        )

    encoder = fitter.fit(name, trials, "all runs", len(folds) / (len(folds) + 1))
    decoder = _calibrated(encoder, outputs[name], trials, design.groups, detector)
    alone = [_as_served(decoder, fold, name, recorded, lags) for fold in folds]
    served = np.log(_in_order(folds, alone) + 1e-30)
    if detector:
        # Weighing latencies can only make a calibrated encoder too timid, never too bold.
        detector = replace(detector, boldness=max(fit_scale(served, trials.labels), 1.0))
        decoder, served = replace(decoder, detector=detector), served * detector.boldness
    scores = _scores(design.held_out, softmax(served, 1), trials.labels, p_value, losses)
    return Validated(
        name, decoder, trials, outputs[name], scores, design.fixed_order, lags.tolist()
    )


def on_published_split(
    trials: Trials, validation: np.ndarray, names: Sequence[str], fitter: Fitter
) -> Validated:
    """Stop, choose and calibrate on the trials of the mask `validation`, with no guard."""
    seen, held = trials.take(~validation), trials.take(validation)
    encoders = {
        name: fitter.fit(name, seen, "published split", place / len(names), held)
        for place, name in enumerate(names)
    }
    outputs = {name: encoder.encode(held.windows) for name, encoder in encoders.items()}
    logits = {name: output.logits for name, output in outputs.items()}
    name, losses = selection.choose(logits, held.labels, np.arange(len(held)))
    decoder = _calibrated(encoders[name], outputs[name], held, held.runs, None)
    probabilities = decoder.trial_probabilities(decoder.read(held.windows))
    scores = _scores("published split", probabilities, held.labels, None, losses)
    return Validated(name, decoder, held, outputs[name], scores)


def _fit_folds(
    trials: Trials, masks: Sequence[np.ndarray], names: Sequence[str], fitter: Fitter, evoked: bool
) -> list[Fold]:
    folds = []
    for index, held in enumerate(masks):
        seen, stage = trials.take(~held), f"fold {index + 1} of {len(masks)}"
        encoders = {
            name: fitter.fit(name, seen, stage, (index + place / len(names)) / (len(masks) + 1))
            for place, name in enumerate(names)
        }
        folds.append(Fold(held, encoders, ResponseFilters.fit(seen) if evoked else None))
    return folds


def _in_order(folds: Sequence[Fold], parts: Sequence[np.ndarray]) -> np.ndarray:
    """Each fold's rows, back in the order of the trials."""
    order = np.concatenate([np.flatnonzero(fold.held) for fold in folds])
    return np.concatenate(parts)[np.argsort(order)]


def _held_out_output(folds: Sequence[Fold], name: str, trials: Trials) -> Encoded:
    outputs = [fold.encoders[name].encode(trials.windows[fold.held]) for fold in folds]
    return Encoded(*(_in_order(folds, parts) for parts in zip(*outputs, strict=True)))


def _response(folds: Sequence[Fold], windows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The held-out evidence, in each window, for the response to its trial's label."""
    on_time = np.zeros(1)
    parts = [fold.filters.at_lags(windows[fold.held], on_time) for fold in folds if fold.filters]
    return _in_order(folds, parts)[np.arange(len(labels)), 0, labels]


def _calibrated(
    encoder: Encoder,
    output: Encoded,
    trials: Trials,
    groups: np.ndarray,
    detector: ResponseDetector | None,
) -> Decoder:
    return Decoder(
        encoder,
        Pooling.fit(output.logits, trials.labels, groups),
        group_means(trials.targets, trials.stimulus_labels),
        None if trials.labels_only else Sharpening.fit(output.embeddings, trials),
        detector,
    )


def _as_served(
    decoder: Decoder, fold: Fold, name: str, recorded: Trials, lags: np.ndarray
) -> np.ndarray:
    """The probabilities of a fold's trials, each alone, with their run's latency unknown."""
    detector = decoder.detector
    if detector and fold.filters:
        seen = Latencies.like(lags[np.unique(recorded.runs[~fold.held])], recorded.spec.sfreq)
        detector = replace(detector, filters=fold.filters, latencies=seen)
    decoder = replace(decoder, encoder=fold.encoders[name], sharpening=None, detector=detector)
    return decoder.trial_probabilities(decoder.read(recorded.windows[fold.held]))


def _scores(
    held_out: HeldOut,
    probabilities: np.ndarray,
    labels: np.ndarray,
    p_value: float | None,
    losses: dict[str, float],
) -> Scores:
    return Scores(
        held_out=held_out,
        trials=len(labels),
        accuracy=selection.accuracy(probabilities, labels),
        chance=1 / probabilities.shape[1],
        auc=selection.auc(probabilities, labels),
        calibration_error=selection.calibration_error(probabilities, labels),
        p_value=p_value,
        candidates=losses,
    )

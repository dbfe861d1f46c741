"""Fit each candidate without each fold, and collect what it says of the trials it never saw."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mind2matter.model_folder import Recipe
from mind2matter_encoder.encoders import encoder_class
from mind2matter_encoder.encoders.base import Encoded, Encoder, Fitting
from mind2matter_encoder.response import ResponseFilters
from mind2matter_encoder.trials import Trials

Progress = Callable[[str, float], None]  # what is being done, and the share of it that is


@dataclass(frozen=True)
class Fitter:
    """Fits encoders under one recipe, saying how far it is."""

    recipe: Recipe
    device: str
    checkpoints: Path | None
    progress: Progress

    def fit(
        self, name: str, trials: Trials, stage: str, done: float, validation: Trials | None = None
    ) -> Encoder:
        def report(detail: str) -> None:
            self.progress(f"{name}, {stage}: {detail}", done)

        fitting = Fitting(name, self.recipe, self.device, validation, report=report)
        if self.checkpoints:
            fitting = replace(fitting, checkpoint=self.checkpoints / f"{name} {stage}.safetensors")
        report(f"{len(trials)} trials")
        return encoder_class(name).fit(trials, fitting)


def cross_validate(
    trials: Trials,
    rest: np.ndarray | None,
    folds: Sequence[np.ndarray],
    names: Sequence[str],
    fitter: Fitter,
) -> tuple[dict[str, Encoded], np.ndarray]:
    """Each candidate's held-out output, and the evidence [2, trials] of a response.

    That evidence is for the trial's own label, in the trial and in its window of `rest`.
    """
    sizes = trials.label_count, trials.targets.shape[1]
    outputs = {
        name: Encoded(*(np.empty((len(trials), size), np.float32) for size in sizes))
        for name in names
    }
    response = np.zeros((2, len(trials)))
    for index, held in enumerate(folds):
        seen, windows = trials.take(~held), trials.windows[held]
        for place, name in enumerate(names):
            done = (index + place / len(names)) / (len(folds) + 1)
            encoder = fitter.fit(name, seen, f"fold {index + 1} of {len(folds)}", done)
            outputs[name].logits[held], outputs[name].embeddings[held] = encoder.encode(windows)
        if rest is not None:
            filters, own = ResponseFilters.fit(seen), (np.arange(len(windows)), trials.labels[held])
            response[:, held] = filters.apply(windows)[own], filters.apply(rest[held])[own]
    return outputs, response

"""Calibration for embeddings: the best estimate of the target, given some number of viewings."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mind2matter_encoder.algebra import Components, regularised
from mind2matter_encoder.trials import Trials

TRIALS_PER_COMPONENT = 25
MOST_COMPONENTS = 256


@dataclass(frozen=True)
class Sharpening:
    """A Wiener filter. One noisy trial lands near the mean target; many land on their own.

    Averaging alone would keep the shrinkage of a single trial however many there were.
    """

    centre: np.ndarray  # [embedding size]: the encoder's mean output
    projection: np.ndarray  # [embedding size, components]
    snr: np.ndarray  # [components]: of one trial, in power
    axes: np.ndarray  # [components, embedding size]
    mean_target: np.ndarray

    @classmethod
    def fit(cls, embeddings: np.ndarray, trials: Trials) -> Self:
        """From the held-out `embeddings` of `trials`."""
        shown = np.bincount(trials.stimuli, minlength=len(trials.targets))
        most = int(np.clip(len(trials) // TRIALS_PER_COMPONENT, 1, MOST_COMPONENTS))
        targets = Components.of(trials.targets, shown, most)
        codes, centre = targets.codes[trials.stimuli], embeddings.mean(0)
        basis = np.linalg.pinv(targets.axes)
        outputs = (embeddings - centre) @ basis
        mixing = codes.T @ outputs / len(trials)
        errors = outputs - codes @ mixing
        filters = np.linalg.solve(regularised(errors.T @ errors / len(trials), 1e-3), mixing.T)
        snr, rotation = np.linalg.eigh(mixing @ filters)
        # Regressing on pure noise finds ratios of about components / trials.
        reality = np.maximum(1 - 2 * len(snr) / len(trials) / snr.clip(1e-12), 0)
        projection = basis @ filters @ rotation * reality
        return cls(centre, projection, snr.clip(0), rotation.T @ targets.axes, targets.mean)

    def apply(self, mean_embedding: np.ndarray, worth: np.ndarray) -> np.ndarray:
        """From the mean of viewings that are `worth` so many independent ones."""
        evidence = (mean_embedding - self.centre) @ self.projection
        return self.mean_target + (evidence * worth / (1 + worth * self.snr)) @ self.axes

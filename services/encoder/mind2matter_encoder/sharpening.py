"""Calibration for embeddings: the best estimate of the target, given some number of viewings."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mind2matter_encoder.algebra import Components, regularised
from mind2matter_encoder.trials import Trials

TRIALS_PER_COMPONENT = 25
MOST_COMPONENTS = 256
LEAST_T = 4.0  # standard errors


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
        targets, centre = Components.of(trials.targets, shown, MOST_COMPONENTS), embeddings.mean(0)
        codes, basis = targets.codes[trials.stimuli], np.linalg.pinv(targets.axes)
        outputs = (embeddings - centre) @ basis

        # The leading components are unmixed, and turned so that each has an SNR of its own.
        leading = slice(max(len(trials) // TRIALS_PER_COMPONENT, 1))
        count = len(targets.axes)
        filters, rotation, snr = np.zeros((count, count)), np.eye(count), np.zeros(count)
        filters[leading, leading], rotation[leading, leading], snr[leading] = _unmix(
            outputs[:, leading], codes[:, leading]
        )
        axes = rotation.T @ targets.axes

        # Regressing on pure noise finds ratios of about components / trials.
        reality = 1 - 2 * len(snr[leading]) / len(trials) / snr.clip(1e-12)
        filters *= reality.clip(0)
        # What is too faint to measure one by one may, over hundreds, be most of the signal.
        if (faint := reality < 0.5).any():
            part = rotation[:, faint] @ axes[faint]
            gain, snr[faint] = _shared_gain(outputs @ part, codes @ part)
            filters[:, faint] = rotation[:, faint] * gain
        kept = filters.any(0)
        return cls(centre, basis @ filters[:, kept], snr[kept], axes[kept], targets.mean)

    def apply(self, mean_embedding: np.ndarray, worth: np.ndarray) -> np.ndarray:
        """From the mean of viewings that are `worth` so many independent ones."""
        evidence = (mean_embedding - self.centre) @ self.projection
        return self.mean_target + (evidence * worth / (1 + worth * self.snr)) @ self.axes


def _unmix(outputs: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Matched filters for the codes, the rotation of the codes that they read, and their SNRs."""
    mixing = codes.T @ outputs / len(codes)
    errors = outputs - codes @ mixing
    filters = np.linalg.solve(regularised(errors.T @ errors / len(codes), 1e-3), mixing.T)
    snr, rotation = np.linalg.eigh(mixing @ filters)
    return filters @ rotation, rotation, snr


def _shared_gain(outputs: np.ndarray, targets: np.ndarray) -> tuple[float, float]:
    """One matched filter and SNR for all dimensions; zeros unless the outputs clearly follow."""
    products, power = (outputs * targets).sum(1), np.square(targets).sum()
    if products.mean() <= LEAST_T * products.std() / np.sqrt(len(products)):
        return 0.0, 0.0
    slope = products.sum() / power
    snr = slope**2 * power / (np.square(outputs - slope * targets).sum() + 1e-12)
    return snr / slope, snr

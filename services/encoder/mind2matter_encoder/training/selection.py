"""Choose among encoders by their held-out evidence, and score the one chosen."""

from collections.abc import Mapping

import numpy as np
from scipy.stats import rankdata

from mind2matter_encoder.pooling import fit_scale, log_losses
from mind2matter_encoder.trials import balancing_weights

CLEARLY = 1.645  # standard errors: one-sided, at 5%
RELIABILITY_BINS = 10


def choose(
    logits: Mapping[str, np.ndarray], labels: np.ndarray, units: np.ndarray
) -> tuple[str, dict[str, float]]:
    """The first candidate, unless the best has a clearly lower log loss; and each one's loss.

    Between equals, following the luck of a few hundred trials would only add variance.
    """
    weights = balancing_weights(labels)
    losses = {
        name: weights * log_losses(each * fit_scale(each, labels), labels)
        for name, each in logits.items()
    }
    totals = {name: float(loss.sum()) for name, loss in losses.items()}
    first, best = next(iter(totals)), min(totals, key=totals.__getitem__)
    gains = np.bincount(units, losses[first] - losses[best])
    return best if gains.sum() > CLEARLY * gains.std() * np.sqrt(len(gains)) else first, totals


def accuracy(probabilities: np.ndarray, labels: np.ndarray) -> float:
    """The mean over labels."""
    return float(balancing_weights(labels) @ (probabilities.argmax(1) == labels))


def auc(probabilities: np.ndarray, labels: np.ndarray) -> float:
    """Mann and Whitney's U of each label against the rest, averaged over the labels present."""
    own_ranks = rankdata(probabilities, axis=0)[np.arange(len(labels)), labels]
    counts = np.bincount(labels)
    present = counts > 0
    wins = np.bincount(labels, own_ranks) - counts * (counts + 1) / 2
    return float(np.mean(wins[present] / (counts * (len(labels) - counts))[present]))


def calibration_error(probabilities: np.ndarray, labels: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, in bins of confidence."""
    confidence = probabilities.max(1)
    gaps = balancing_weights(labels) * ((probabilities.argmax(1) == labels) - confidence)
    return float(np.abs(np.bincount((confidence * RELIABILITY_BINS).astype(int), gaps)).sum())

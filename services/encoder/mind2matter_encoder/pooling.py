"""Calibration and pooling: from the logits of some viewings to one set of probabilities."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import fdtri

from mind2matter_encoder.algebra import log_softmax
from mind2matter_encoder.trials import balancing_weights, group_means

# Calibration sees one sitting, and the next will differ: no pool counts for more than 50 trials.
LEAST_CORRELATION = 0.02
CONFIDENCE = 0.8  # of the upper bound on the correlation
POOL_SIZES = (8, 32)


@dataclass(frozen=True)
class Pooling:
    """Trials of one run share a bias, so their evidence adds up ever more slowly."""

    scale: float  # makes one trial's logits a log likelihood
    correlation: float  # between the errors of two trials of one run

    @classmethod
    def fit(cls, logits: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> Self:
        """From held-out logits [trials, labels]; `groups` are their runs or blocks."""
        logits = logits - logits.mean(1, keepdims=True, dtype=float)
        cells = np.unique(groups * logits.shape[1] + labels, return_inverse=True)[1]
        least = cls(fit_scale(logits, labels), _correlation_bound(logits, labels, cells))

        # The bound misses a fault that all runs share; real pools show it.
        pools = [pools_within(cells, size) for size in (*POOL_SIZES, len(cells))]
        means = np.concatenate([group_means(logits, pool) for pool in pools])
        sizes = np.concatenate([np.bincount(pool) for pool in pools])
        truth = np.concatenate([labels[np.unique(pool, return_index=True)[1]] for pool in pools])

        def loss(correlation: float) -> float:
            factors = least.scale * replace(least, correlation=correlation).worth(sizes)
            return balancing_weights(truth) @ log_losses(means * factors[:, None], truth)

        best = minimize_scalar(loss, bounds=(least.correlation, 1), method="bounded")
        return replace(least, correlation=float(best.x))

    def worth(self, count: int | np.ndarray) -> np.ndarray:
        """The number of independent trials that `count` of one run are worth."""
        return np.asarray(count / (1 + (count - 1) * self.correlation))

    def log_likelihoods(self, mean_logits: np.ndarray, count: int) -> np.ndarray:
        """The evidence of `count` viewings together."""
        return mean_logits.astype(float) * self.scale * self.worth(count)


def log_losses(logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each trial's surprise at its true label, in nats."""
    return -log_softmax(logits)[np.arange(len(labels)), labels]


def fit_scale(logits: np.ndarray, labels: np.ndarray) -> float:
    """The inverse temperature of least log loss."""
    weights = balancing_weights(labels)
    doubt = 1 / (len(labels) + 2)  # Platt's: a perfect score on few trials is no certainty
    spread = float(logits.std(1).mean()) or 1.0

    def loss(log_scale: float) -> float:
        scaled = logits * np.exp(log_scale) / spread
        uniform = -log_softmax(scaled).mean(1)
        return weights @ ((1 - doubt) * log_losses(scaled, labels) + doubt * uniform)

    return float(np.exp(minimize_scalar(loss, bounds=(-8, 5), method="bounded").x) / spread)


def pools_within(cells: np.ndarray, size: int) -> np.ndarray:
    """Number the trials so that up to `size` successive ones of one cell share a number."""
    order = np.argsort(cells, kind="stable")
    places = np.arange(len(cells)) - np.searchsorted(cells[order], cells[order])
    pools = np.empty_like(cells)
    pools[order] = np.cumsum(places % size == 0) - 1
    return pools


def _correlation_bound(logits: np.ndarray, labels: np.ndarray, cells: np.ndarray) -> float:
    """An upper confidence bound on the intraclass correlation: the fewer runs, the higher."""
    count = cells.max() + 1
    between_dof, within_dof = count - len(np.unique(labels)), len(cells) - count
    if min(between_dof, within_dof) < 1:
        return LEAST_CORRELATION
    cell_means = group_means(logits, cells)[cells]
    between = np.square(cell_means - group_means(logits, labels)[labels]).sum() / between_dof
    within = np.square(logits - cell_means).sum() / within_dof + 1e-12
    ratio = between / within / fdtri(between_dof, within_dof, 1 - CONFIDENCE)
    bound = (ratio - 1) / (ratio + len(cells) / count - 1)
    return float(np.clip(bound, LEAST_CORRELATION, 0.99))

"""Covariance matrices, principal components and probabilities."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np


def map_eigenvalues(matrices: np.ndarray, change: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """A function of symmetric matrices [..., n, n], such as their logarithm."""
    values, vectors = np.linalg.eigh(matrices)
    return vectors * change(values)[..., None, :] @ vectors.swapaxes(-1, -2)


def inverse_root(covariances: np.ndarray) -> np.ndarray:
    """The matrices that whiten."""
    return map_eigenvalues(covariances, lambda values: values**-0.5)


def regularised(covariances: np.ndarray, share: float) -> np.ndarray:
    """Add a share of each matrix's mean variance to its diagonal."""
    variance = np.einsum("...ii->...i", covariances).mean(-1)
    identity = np.eye(covariances.shape[-1], dtype=covariances.dtype)
    return covariances + share * variance[..., None, None] * identity


def log_softmax(logits: np.ndarray) -> np.ndarray:
    """Over the last axis. SciPy's takes several times as long on the few values of one request."""
    shifted = logits - logits.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


@dataclass(frozen=True)
class Components:
    """Rows as `mean + codes @ axes`, where the codes are uncorrelated and of unit variance."""

    mean: np.ndarray  # [width]
    codes: np.ndarray  # [rows, components]
    axes: np.ndarray  # [components, width]

    @classmethod
    def of(cls, rows: np.ndarray, weights: np.ndarray, most: int) -> Self:
        shares = weights / weights.sum()
        mean = shares @ rows
        _, spreads, directions = np.linalg.svd(
            (rows - mean) * np.sqrt(shares)[:, None], full_matrices=False
        )
        kept = min(most, int((spreads > max(1e-3 * spreads[0], 1e-6)).sum()))
        spreads, directions = spreads[:kept, None], directions[:kept]
        return cls(mean, (rows - mean) @ (directions / spreads).T, directions * spreads)

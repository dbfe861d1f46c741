"""xDAWN covariances in tangent space (Rivet et al. 2009; Barachant and Congedo 2014).

The standard decoder for a few hundred trials. Its evidence is averaged with the linear
encoder's, whose errors differ and whose head gives the embedding.
"""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from scipy.linalg import eigh

from mind2matter_encoder.algebra import inverse_root, map_eigenvalues, regularised
from mind2matter_encoder.encoders.base import Encoded, Encoder, Fitting
from mind2matter_encoder.encoders.linear import LinearEncoder
from mind2matter_encoder.trials import Trials

MOST_LABELS = 64  # the features grow with the square of their number
ARTEFACT = 2.5  # times the median peak-to-peak amplitude
SHRINKAGE = 0.1
INVERSE_PENALTY = 3.0
CHUNK = 256


@dataclass(frozen=True)
class TangentSpace:
    filters: np.ndarray  # [sources, channels]
    prototypes: np.ndarray  # [sources, samples]: each label's response through its own filters
    reference: np.ndarray  # whitens the mean covariance, where the tangent plane touches

    @classmethod
    def fit(cls, windows: np.ndarray, labels: np.ndarray) -> Self:
        present = np.unique(labels)
        each = min(2 if len(present) <= 8 else 1, windows.shape[1])
        background = regularised((windows @ windows.swapaxes(1, 2)).mean(0, dtype=float), 1e-3)
        filters, prototypes = [], []
        for label in present:
            evoked = windows[labels == label].mean(0, dtype=float)
            best = eigh(evoked @ evoked.T, background)[1][:, -each:].T
            filters.append(best / np.linalg.norm(best, axis=1, keepdims=True))
            prototypes.append(filters[-1] @ evoked)
        parts = np.vstack(filters).astype(np.float32), np.vstack(prototypes).astype(np.float32)
        covariances = _covariances(windows[:: -(-len(windows) // CHUNK)], *parts)
        log_euclidean_mean = map_eigenvalues(map_eigenvalues(covariances, np.log).mean(0), np.exp)
        return cls(*parts, inverse_root(log_euclidean_mean).astype(np.float32))

    def apply(self, windows: np.ndarray) -> np.ndarray:
        """Features [epochs, pairs of rows] whose distances are those between the covariances."""
        rows, columns, weights = _upper_triangle(len(self.reference))
        features = np.empty((len(windows), len(rows)), np.float32)
        for start in range(0, len(windows), CHUNK):
            chunk = slice(start, start + CHUNK)
            covariances = _covariances(windows[chunk], self.filters, self.prototypes)
            logs = map_eigenvalues(self.reference @ covariances @ self.reference, np.log)
            features[chunk] = logs[:, rows, columns] * weights
        return features


@dataclass(frozen=True)
class XdawnEncoder(Encoder):
    tangent: TangentSpace
    weights: np.ndarray  # [features, labels]
    biases: np.ndarray  # [labels]
    linear: LinearEncoder

    @classmethod
    def fit(cls, trials: Trials, fitting: Fitting) -> Self:
        from sklearn.linear_model import LogisticRegression  # a second to import; serving skips it

        clean = _free_of_artefacts(trials)
        windows, labels = trials.windows[clean], trials.labels[clean]
        tangent = TangentSpace.fit(windows, labels)
        regression = LogisticRegression(C=INVERSE_PENALTY, class_weight="balanced", max_iter=1000)
        regression.fit(tangent.apply(windows), labels)
        weights, biases = regression.coef_.T, regression.intercept_
        if trials.label_count == 2:
            weights, biases = weights * [-0.5, 0.5], biases * [-0.5, 0.5]
        linear = LinearEncoder.fit(trials, fitting)
        return cls(tangent, weights.astype(np.float32), biases.astype(np.float32), linear)

    def encode(self, windows: np.ndarray) -> Encoded:
        features, trust = self.linear.whitener.apply(windows)
        matched, embeddings = self.linear.head.apply(features, trust)
        tangent = trust[:, None] * (self.tangent.apply(windows) @ self.weights + self.biases)
        return Encoded((tangent + matched) / 2, embeddings)


def _covariances(windows: np.ndarray, filters: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
    repeated = np.broadcast_to(prototypes, (len(windows), *prototypes.shape))
    rows = np.concatenate([repeated, filters @ windows], 1, dtype=float)
    return regularised(rows @ rows.swapaxes(1, 2) / rows.shape[-1], SHRINKAGE)


@cache
def _upper_triangle(size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows, columns and weights: an entry off the diagonal stands for two."""
    rows, columns = np.triu_indices(size)
    return rows, columns, np.where(rows == columns, 1, np.sqrt(2))


def _free_of_artefacts(trials: Trials) -> np.ndarray:
    """A mask of the trials to fit on. A label that has no clean trial keeps all of its own."""
    amplitudes = np.ptp(trials.windows, axis=2).max(1)
    clean = amplitudes <= ARTEFACT * np.median(amplitudes)
    return clean | ~np.isin(trials.labels, trials.labels[clean])

"""A linear head for whitened features: one matched filter for each way in which stimuli differ."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from mind2matter_encoder.algebra import Components
from mind2matter_encoder.encoders.base import Encoded
from mind2matter_encoder.trials import Trials, group_sums

MOST_TARGET_COMPONENTS = 128

Denoiser = Callable[[np.ndarray], np.ndarray]  # of patterns [count, features] with unit noise


@dataclass(frozen=True)
class MatchedFilters:
    """Linear discriminant analysis for the label, and regression onto the target embedding."""

    templates: np.ndarray  # [labels, features]
    patterns: np.ndarray  # [components, features]
    axes: np.ndarray  # [components, embedding size]

    @classmethod
    def fit(
        cls, features: np.ndarray, trust: np.ndarray, trials: Trials, denoise: Denoiser
    ) -> Self:
        templates = label_templates(features, trust, trials, denoise)
        targets, patterns = _patterns(
            features, trust, trials.stimuli, trials.targets, MOST_TARGET_COMPONENTS, denoise
        )
        # The posterior mean of codes whose prior is standard normal.
        axes = np.linalg.solve(np.eye(len(patterns)) + patterns @ patterns.T, targets.axes)
        return cls(templates, patterns, axes.astype(np.float32))

    def apply(self, features: np.ndarray, trust: np.ndarray) -> Encoded:
        embeddings = trust[:, None] * (features @ self.patterns.T) @ self.axes
        return Encoded(match(features, trust, self.templates), embeddings)


def match(features: np.ndarray, trust: np.ndarray, templates: np.ndarray) -> np.ndarray:
    """Log likelihood ratios [epochs, templates] of each template against none, in white noise."""
    energy = np.einsum("tf,tf->t", templates, templates)
    return trust[:, None] * (features @ templates.T - energy / 2)


def label_templates(
    features: np.ndarray, trust: np.ndarray, trials: Trials, denoise: Denoiser
) -> np.ndarray:
    """Each label's departure from the mean response, [labels, features]."""
    count = trials.label_count
    labels, patterns = _patterns(features, trust, trials.labels, np.eye(count), count, denoise)
    return (labels.codes @ patterns).astype(np.float32)


def _patterns(
    features: np.ndarray,
    trust: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    most: int,
    denoise: Denoiser,
) -> tuple[Components, np.ndarray]:
    """The components of `values[rows]`, and how the features vary with each."""
    components = Components.of(values, np.bincount(rows, trust, len(values)), most)
    if not len(components.axes):
        return components, np.zeros((0, features.shape[1]), np.float32)
    noise = np.sqrt(trust.sum())
    sums = components.codes.T @ group_sums(features * trust[:, None], rows, len(values))
    return components, (denoise(sums / noise) / noise).astype(np.float32)

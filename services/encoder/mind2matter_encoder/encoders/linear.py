"""Matched filters for the evoked response: the strongest encoder where channels are many."""

from dataclasses import dataclass
from functools import cache, partial
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d

from mind2matter_encoder.encoders.base import Encoded, Encoder, Fitting
from mind2matter_encoder.encoders.matched_filters import Denoiser, MatchedFilters
from mind2matter_encoder.trials import Trials
from mind2matter_encoder.whitening import Whitener

COMPONENT_SECONDS = 0.05  # about the width of an evoked component
LEAST_GAIN = 0.05


@dataclass(frozen=True)
class LinearEncoder(Encoder):
    whitener: Whitener
    head: MatchedFilters

    @classmethod
    def fit(cls, trials: Trials, fitting: Fitting) -> Self:
        features, trust = trials.whitener.apply(trials.windows)
        head = MatchedFilters.fit(features, trust, trials, evoked_denoiser(trials))
        return cls(trials.whitener, head)

    def encode(self, windows: np.ndarray) -> Encoded:
        return self.head.apply(*self.whitener.apply(windows))


def evoked_denoiser(trials: Trials) -> Denoiser:
    """A Wiener filter for averages: a response has few sources, each active for a short while."""
    return partial(
        _denoise, basis=trials.whitener.basis, width=COMPONENT_SECONDS * trials.spec.sfreq
    )


def _denoise(patterns: np.ndarray, basis: np.ndarray, width: float) -> np.ndarray:
    samples, frequencies = basis.shape
    spectra = patterns.reshape(len(patterns), -1, frequencies)
    sources = np.linalg.eigh((spectra @ spectra.swapaxes(1, 2)).sum(0))[1]
    courses = sources.T @ spectra @ basis.T  # [patterns, sources, samples]
    power = gaussian_filter1d(np.square(courses).mean(0), width, axis=1)
    noise = _noise_powers(len(sources), len(patterns) * frequencies) * frequencies / samples
    gain = np.maximum(1 - noise[:, None] / (power + 1e-12), LEAST_GAIN)
    return (sources @ (courses * gain) @ basis).reshape(patterns.shape)


@cache
def _noise_powers(sources: int, observations: int) -> np.ndarray:
    """What sorting makes of pure noise: its first principal components look like signal too."""
    noise = np.random.default_rng(0).standard_normal((sources, observations))
    return np.linalg.eigvalsh(noise @ noise.T / observations).clip(0)

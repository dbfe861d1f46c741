"""The third outcome: was there a stimulus at all?"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import expit

from mind2matter_encoder.encoders.linear import evoked_denoiser
from mind2matter_encoder.encoders.matched_filters import label_templates
from mind2matter_encoder.latency import Latencies, advanced
from mind2matter_encoder.pooling import Pooling
from mind2matter_encoder.trials import Trials
from mind2matter_encoder.whitening import Whitener

LEAST_T = 4.0  # held-out separation, in standard errors, below which a detector is not kept


@dataclass(frozen=True)
class ResponseFilters:
    """Each label's whole evoked response. Windows at random times average to none."""

    whitener: Whitener
    templates: np.ndarray  # [labels, features]

    @classmethod
    def fit(cls, trials: Trials) -> Self:
        features, trust = trials.whitener.apply(trials.windows)
        denoise, noise = evoked_denoiser(trials), np.sqrt(trust.sum())
        shared = denoise(trials.whitener.mean.reshape(1, -1) * noise) / noise
        templates = shared + label_templates(features, trust, trials, denoise)
        return cls(trials.whitener, templates.astype(np.float32))

    def at_lags(self, windows: np.ndarray, lags: np.ndarray) -> np.ndarray:
        """Evidence [epochs, lags, labels] for each label's response against none."""
        return self.whitener.apply(windows)[1][:, None, None] * self._match(windows, lags)

    def mean_at_lags(self, windows: np.ndarray, lags: np.ndarray) -> np.ndarray:
        """The mean of `at_lags` over the epochs. The filters are linear, so they run only once."""
        trust = self.whitener.apply(windows)[1]
        mean = (trust / trust.sum()) @ windows.reshape(len(windows), -1)
        return trust.mean() * self._match(mean.reshape(1, *windows.shape[1:]), lags)[0]

    def _match(self, windows: np.ndarray, lags: np.ndarray) -> np.ndarray:
        filters, energies = self._filters
        moved = advanced(windows, lags).reshape(len(windows) * len(lags), -1)
        return (moved @ filters.T - energies / 2).reshape(len(windows), len(lags), -1)

    @cached_property
    def _filters(self) -> tuple[np.ndarray, np.ndarray]:
        return self.whitener.filters(self.templates), np.square(self.templates).sum(1)


@dataclass(frozen=True)
class ResponseDetector:
    filters: ResponseFilters
    threshold: float
    pooling: Pooling
    latencies: Latencies
    boldness: float = 1.0  # the power that calibrates one trial's probabilities over all latencies

    @classmethod
    def fit(
        cls,
        trials: Trials,
        shown: np.ndarray,
        rest: np.ndarray,
        groups: np.ndarray,
        lags: np.ndarray,
    ) -> Self | None:
        """From held-out evidence for each trial's label, in the trial and at a random time.

        `trials` are aligned, by their runs' `lags`. None where the two cannot be told apart.
        """
        gaps = shown - rest
        if gaps.mean() <= LEAST_T * gaps.std() / np.sqrt(len(gaps)):
            return None
        threshold = float(shown.mean() + rest.mean()) / 2
        evidence = np.concatenate([rest, shown]) - threshold
        logits = np.stack([np.zeros_like(evidence), evidence], 1)
        pooling = Pooling.fit(logits, np.repeat([0, 1], len(shown)), np.tile(groups, 2))
        latencies = Latencies.like(lags, trials.spec.sfreq)
        return cls(ResponseFilters.fit(trials), threshold, pooling, latencies)

    def weigh(self, mean_evidence: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """From the mean [..., latencies, labels] of `count` viewings: the log probability of
        each latency, and the probability that there was a stimulus, from even odds."""
        pooled = self.pooling.log_likelihoods(mean_evidence - self.threshold, count)
        odds = np.logaddexp.reduce(pooled, -1) - np.log(pooled.shape[-1]) + self.latencies.log_prior
        total = np.logaddexp.reduce(odds, -1)
        return odds - total[..., None], expit(total)

"""Band power: for rhythms that a stimulus changes without fixing their phase, and for blocks."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.fft import rfft, rfftfreq

from mind2matter.eeg.spec import InputSpec
from mind2matter_encoder.algebra import inverse_root, regularised
from mind2matter_encoder.encoders.base import Encoded, Encoder, Fitting
from mind2matter_encoder.encoders.matched_filters import MatchedFilters
from mind2matter_encoder.trials import Trials

BANDS = 8
SHRINKAGE = 0.1
OUTLIER = 4.0  # standard deviations, at which a feature is clipped


@dataclass(frozen=True)
class PowerEncoder(Encoder):
    bands: np.ndarray  # [frequencies, bands]
    mean: np.ndarray  # [channels × bands]
    whitening: np.ndarray
    head: MatchedFilters

    @classmethod
    def fit(cls, trials: Trials, fitting: Fitting) -> Self:
        bands = frequency_bands(trials.spec)
        power = log_power(trials.windows, bands)
        mean = power.mean(0)
        covariance = np.atleast_2d(np.cov(power, rowvar=False))
        whitening = inverse_root(regularised(covariance, SHRINKAGE)).astype(np.float32)
        features = ((power - mean) @ whitening).clip(-OUTLIER, OUTLIER)
        head = MatchedFilters.fit(features, np.ones(len(trials), np.float32), trials, _shrink)
        return cls(bands, mean, whitening, head)

    def encode(self, windows: np.ndarray) -> Encoded:
        features = (log_power(windows, self.bands) - self.mean) @ self.whitening
        return self.head.apply(features.clip(-OUTLIER, OUTLIER), np.ones(len(windows), np.float32))


def frequency_bands(spec: InputSpec) -> np.ndarray:
    """Which Fourier bins [frequencies, bands] make each equal part of the pass band."""
    frequencies = rfftfreq(spec.samples, 1 / spec.sfreq)
    low, high = spec.band or (0, spec.sfreq / 2)
    step = frequencies[1]
    inside = np.flatnonzero((frequencies > low - step / 2) & (frequencies <= high + step / 2))
    parts = np.array_split(inside, min(BANDS, len(inside)))
    return np.stack([np.isin(np.arange(len(frequencies)), part) for part in parts], 1).astype("f4")


def log_power(windows: np.ndarray, bands: np.ndarray) -> np.ndarray:
    """[epochs, channels × bands]."""
    taper = np.hanning(windows.shape[-1] + 2)[1:-1].astype(np.float32)
    power = np.square(np.abs(rfft(windows * taper))) @ bands
    return np.log(power + 1e-20).reshape(len(windows), -1)


def _shrink(patterns: np.ndarray) -> np.ndarray:
    """Keep the features whose averages stand out of the noise."""
    power = np.square(patterns).mean(0)
    return patterns * power / (power + 2)

"""Make background EEG white in space and in time, so that matched filters are optimal."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.fft import dct
from scipy.ndimage import gaussian_filter1d

from mind2matter.eeg.spec import InputSpec
from mind2matter_encoder.algebra import inverse_root, regularised

SMOOTHING_BINS = 2.0  # neighbouring frequencies share their estimate of the covariance
SHRINKAGE = 0.01


@dataclass(frozen=True)
class Whitener:
    """Cosine coefficients of stationary noise are nearly independent: each is whitened alone."""

    basis: np.ndarray  # [samples, frequencies]
    matrices: np.ndarray  # [frequencies, channels, channels]
    mean: np.ndarray  # [channels, frequencies]: the whitened response that all stimuli share
    typical_power: float

    @classmethod
    def fit(cls, windows: np.ndarray, spec: InputSpec) -> Self:
        basis = _cosines(spec)
        spectra = np.ascontiguousarray((windows @ basis).transpose(2, 0, 1))  # [F, epochs, C]
        power = np.einsum("fec,fec->e", spectra, spectra)
        for _ in range(2):
            weights = _trust(power, np.median(power))
            weights /= weights.sum()
            mean = (weights @ spectra)[:, None]
            centred = spectra - mean
            covariances = (centred * weights[:, None]).swapaxes(1, 2) @ centred
            covariances = gaussian_filter1d(covariances.astype(float), SMOOTHING_BINS, axis=0)
            # The floor keeps a band that was filtered away from being amplified back.
            floor = 1e-4 * np.diag(covariances.mean(0).diagonal())
            matrices = inverse_root(regularised(covariances, SHRINKAGE) + floor).astype(np.float32)
            power = np.square(centred @ matrices).mean((0, 2))
        return cls(basis, matrices, (mean @ matrices)[:, 0].T, float(np.median(power)))

    def apply(self, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Centred features [epochs, channels × frequencies], and how far to trust each epoch."""
        spectra = np.ascontiguousarray((windows @ self.basis).transpose(2, 0, 1))
        white = (spectra @ self.matrices).transpose(1, 2, 0) - self.mean
        features = white.reshape(len(windows), -1)
        return features, _trust(np.square(features).mean(1), self.typical_power)

    def filters(self, templates: np.ndarray) -> np.ndarray:
        """Rows whose product with a flattened epoch is that of `templates` with it whitened."""
        spectra = templates.reshape(-1, *self.mean.shape).transpose(2, 0, 1)
        weights = np.ascontiguousarray(spectra) @ self.matrices  # which are symmetric
        return (weights.transpose(1, 2, 0) @ self.basis.T).reshape(len(templates), -1)


def _trust(power: np.ndarray, typical: float) -> np.ndarray:
    """Evidence is inversely proportional to noise power, so a blink counts for little."""
    return typical / np.maximum(power, typical)


def _cosines(spec: InputSpec) -> np.ndarray:
    frequencies = np.arange(spec.samples) * spec.sfreq / (2 * spec.samples)
    low, high = spec.band or (0, np.inf)
    step = frequencies[1]
    inside = (frequencies >= low - 2 * step) & (frequencies <= high + step)
    return dct(np.eye(spec.samples, dtype=np.float32), norm="ortho")[:, inside]

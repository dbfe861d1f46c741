"""Cropping, band-pass and resampling of one epoch, as a single matrix.

The window is expanded in cosines, each is weighted by the filter's gain, and their sum is read at
the model's sample times. That equals filtering forward and back with even padding. It is defined
in seconds rather than samples, so every rate gives the same result, and nothing outside the window
has any effect.
"""

from functools import lru_cache

import numpy as np

from mind2matter.eeg.spec import InputSpec

ORDER = 4


def butterworth_gain(frequencies: np.ndarray, low: float, high: float) -> np.ndarray:
    """The gain of a Butterworth band-pass that is run forward and back."""
    inside = (frequencies * (high - low)) ** (2 * ORDER)
    return inside / (inside + (frequencies**2 - low * high) ** (2 * ORDER))


@lru_cache(maxsize=16)
def window_filter(
    spec: InputSpec, sfreq: float, tmin: float, samples: int
) -> tuple[slice, np.ndarray]:
    """The samples that lie in the model's window, and the matrix from them to the model's."""
    start, length = spec.tmin, spec.tmax - spec.tmin
    times = tmin - start + np.arange(samples) / sfreq

    # Each sample stands for the part of the window that is nearest to it.
    borders = np.clip(np.r_[0, (times[:-1] + times[1:]) / 2, length], 0, length)
    shares = np.diff(borders) / length
    first, last = np.flatnonzero(shares > 1e-9)[[0, -1]]
    inside = slice(first, last + 1)

    frequencies = np.arange(int(length * min(sfreq, spec.sfreq) + 1e-6) + 1) / (2 * length)
    gain = butterworth_gain(frequencies, *spec.band) if spec.band else np.ones_like(frequencies)
    # A cosine's mean square is 1/2, except at zero and at the Nyquist frequency.
    gain *= np.where((frequencies == 0) | np.isclose(frequencies, sfreq / 2), 1, 2)

    angular = 2 * np.pi * frequencies
    analysis = shares[inside, None] * np.cos(np.outer(times[inside].clip(0, length), angular))
    synthesis = gain[:, None] * np.cos(np.outer(angular, spec.times - start))
    return inside, (analysis @ synthesis).astype(np.float32)

"""All that is not a response, in µV: 1/f activity, alpha, sensor noise, blinks and drift."""

import numpy as np

from mind2matter_cli.simulator.scalp import Scalp

SOURCES = 48
BLINKS_PER_SECOND = 0.12
FOREHEAD = np.array([[0.0, 1.0, 0.05]])


def background(
    scalp: Scalp, samples: int, sfreq: float, seed: int, rng: np.random.Generator
) -> np.ndarray:
    """A run's noise [channels, samples]. The sources' places belong to the participant's `seed`."""
    frequencies = np.fft.rfftfreq(samples, 1 / sfreq)
    pink = 1 / np.sqrt(frequencies.clip(0.3))
    alpha = np.exp(-0.5 * ((frequencies - rng.normal(10, 0.3)) / 0.8) ** 2)

    places = np.random.default_rng([seed, 2]).normal([0, 0, 0.4], 1, (SOURCES, 3))
    strengths = 6 * rng.lognormal(0, 0.15, SOURCES)
    brain = (scalp.spread(places, 0.5) * strengths) @ _noise(SOURCES, samples, pink, rng)
    rhythm = 4 * scalp.spread(np.array([[-0.4, -1, 0.3], [0.4, -1, 0.3]]), 0.6)
    brain += rhythm @ _noise(2, samples, alpha, rng)

    channels = len(scalp.names)
    sensors = 3 * _noise(channels, samples, pink + 0.2, rng)
    drift = 25 * _noise(channels, samples, 1 / (1 + (frequencies / 0.02) ** 2), rng)
    offsets = rng.normal(0, 50, (channels, 1))
    return brain + sensors + drift + offsets + _blinks(scalp, samples, sfreq, rng)


def _noise(count: int, samples: int, spectrum: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Independent signals of unit variance with this amplitude spectrum."""
    signals = np.fft.irfft(np.fft.rfft(rng.standard_normal((count, samples))) * spectrum, samples)
    return (signals - signals.mean(1, keepdims=True)) / signals.std(1, keepdims=True)


def _blinks(scalp: Scalp, samples: int, sfreq: float, rng: np.random.Generator) -> np.ndarray:
    heights = (rng.random(samples) < BLINKS_PER_SECOND / sfreq) * rng.uniform(80, 160, samples)
    lid = np.hanning(round(0.3 * sfreq))
    return scalp.spread(FOREHEAD, 0.45) * np.convolve(heights, lid, "same")

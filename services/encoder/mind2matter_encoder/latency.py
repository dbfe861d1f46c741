"""Marker latency. Over Bluetooth or USB it differs between runs by more than a peak is wide.

Training aligns its runs. Decoding cannot know a new run's latency, so it weighs each one.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np

from mind2matter_encoder.encoders.linear import evoked_denoiser
from mind2matter_encoder.trials import Trials, group_sums

STEP = 1 / 128  # seconds
STEPS = 10  # either way, so about 80 ms
SPREAD = 0.6  # steps by which a new run differs from one like it
SURPRISE = 0.1  # the prior probability that a new run is like none in training
# In standard errors: a run is moved only where it shows a response, which fits clearly better.
LEAST_FIT, LEAST_GAIN = 5.0, 3.0
PASSES = 3


@dataclass(frozen=True)
class Latencies:
    """How late the responses of a new run may be."""

    lags: np.ndarray  # [latencies], in samples
    log_prior: np.ndarray

    @classmethod
    def like(cls, seen: np.ndarray, sfreq: float) -> Self:
        """Probably near one of the lags `seen`."""
        lags = _possible_lags(sfreq)
        steps = (lags[:, None] - seen) / (lags[1] - lags[0])
        near = np.exp(-0.5 * np.square(steps / SPREAD)).sum(1)
        return cls(lags, np.log((1 - SURPRISE) * near / near.sum() + SURPRISE / len(lags)))


def advanced(windows: np.ndarray, lags: np.ndarray) -> np.ndarray:
    """[epochs, lags, channels, samples]: each lag undone, with the missing end mirrored."""
    count, channels, samples = windows.shape
    places = _sources(channels, samples, tuple(lags.astype(int).tolist()))
    return windows.reshape(count, -1).take(places, 1)


def align_runs(trials: Trials) -> tuple[Trials, np.ndarray]:
    """The trials with each run's lag undone, and those lags. Labels play no part."""
    lags = _run_lags(trials)
    if not lags.any():
        return trials, lags
    windows = np.empty_like(trials.windows)
    for lag in np.unique(lags):
        rows = lags[trials.runs] == lag
        windows[rows] = advanced(trials.windows[rows], np.array([lag]))[:, 0]
    return replace(trials, windows=windows), lags


@lru_cache(maxsize=16)
def _sources(channels: int, samples: int, lags: tuple[int, ...]) -> np.ndarray:
    """Where in a flattened epoch each value of [lags, channels, samples] comes from."""
    period = 2 * (samples - 1)
    places = (np.arange(samples) + np.array(lags)[:, None, None]) % period
    return np.minimum(places, period - places) + samples * np.arange(channels)[:, None]


def _run_lags(trials: Trials) -> np.ndarray:
    """Match each run's mean response with that of the others (Woody 1967)."""
    whitener, lags = trials.whitener, _possible_lags(trials.spec.sfreq)
    trust = whitener.apply(trials.windows)[1]
    weights = np.bincount(trials.runs, trust)
    shape = trials.windows.shape[1:]
    sums = group_sums(trials.windows.reshape(len(trials), -1) * trust[:, None], trials.runs)
    white = whitener.apply(advanced(sums.reshape(-1, *shape), lags).reshape(-1, *shape))[0]
    white = (white + whitener.mean.ravel()).reshape(len(weights), len(lags), -1)

    denoise, runs = evoked_denoiser(trials), np.arange(len(weights))
    places = np.full(len(weights), STEPS)
    for _ in range(PASSES):
        total = white[runs, places].sum(0)
        for run in runs:
            total -= white[run, places[run]]
            template = denoise(total[None] / np.sqrt(weights.sum() - weights[run]))[0]
            # In units of what noise alone would give.
            fits = white[run] @ template / np.linalg.norm(template) / np.sqrt(weights[run])
            moved = fits.max() > max(LEAST_FIT, fits[STEPS] + LEAST_GAIN)
            places[run] = fits.argmax() if moved else STEPS
            total += white[run, places[run]]
    return lags[places] - lags[int(np.median(places))]


def _possible_lags(sfreq: float) -> np.ndarray:
    return np.arange(-STEPS, STEPS + 1) * max(round(STEP * sfreq), 1)

"""Read a signal between its samples, so that an event keeps its exact time at any rate."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

REACH = 6  # samples on each side


def interpolate(data: np.ndarray, start: float, samples: int) -> np.ndarray:
    """`samples` of `data` [channels, samples] from the fractional sample `start`, by Lanczos."""
    first = int(np.floor(start)) - REACH + 1
    distances = first + np.arange(2 * REACH) - start
    taps = np.sinc(distances) * np.sinc(distances / REACH)
    stretch = data.take(first + np.arange(samples + len(taps) - 1), 1, mode="clip")
    with np.errstate(invalid="ignore"):
        return sliding_window_view(stretch, len(taps), axis=1) @ (taps / taps.sum())

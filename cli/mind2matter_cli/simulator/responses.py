"""Evoked responses in µV: one to any picture, plus one to the object, plus one to its colour."""

import numpy as np

from mind2matter_cli.simulator.design import Design, Pair
from mind2matter_cli.simulator.scalp import Scalp

DURATION = 0.7  # seconds

# Set once, so that xDAWN with tangent space names 40-70% of single trials. Leave it.
AMPLITUDE = 8.0

OCCIPITAL = np.array([0.0, -1.0, 0.15])
PARIETAL = np.array([0.0, -0.6, 0.8])


def evoked(pair: Pair, scalp: Scalp, design: Design, times: np.ndarray) -> np.ndarray:
    """The response [channels, times] to one stimulus. It depends on no picture's pixels."""
    shape = _own_response([design.seed, 0, pair.object], (0.15, 0.45), scalp, times)
    colour = _own_response([design.seed, 1, pair.colour], (0.09, 0.3), scalp, times)
    return _any_picture(scalp, times) + design.signal * AMPLITUDE * (shape + colour)


def _any_picture(scalp: Scalp, times: np.ndarray) -> np.ndarray:
    """P1, N1 and P3."""
    topographies = scalp.spread(np.array([OCCIPITAL, OCCIPITAL, PARIETAL]), 0.7) * [6, -8, 5]
    return topographies @ _peaks(np.array([0.1, 0.17, 0.35]), np.array([0.018, 0.024, 0.06]), times)


def _own_response(
    seed: list[int], latencies: tuple[float, float], scalp: Scalp, times: np.ndarray
) -> np.ndarray:
    """Four peaks, each from its own place at the back of the head."""
    rng = np.random.default_rng(seed)
    sources = (OCCIPITAL + PARIETAL) / 2 + rng.normal(0, [0.55, 0.2, 0.3], (4, 3))
    topographies = scalp.spread(sources, 0.45) * rng.choice([-1, 1], 4)
    return topographies @ _peaks(rng.uniform(*latencies, 4), rng.uniform(0.018, 0.035, 4), times)


def _peaks(latencies: np.ndarray, widths: np.ndarray, times: np.ndarray) -> np.ndarray:
    return np.exp(-0.5 * ((times - latencies[:, None]) / widths[:, None]) ** 2)

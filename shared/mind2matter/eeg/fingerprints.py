"""Recognise the trials that a model was trained on, without keeping them.

A fingerprint is the signs of 128 random projections of a preprocessed epoch. Unlike a file's hash
it survives renaming, cropping, resampling and saving in another format.
"""

import base64
from functools import lru_cache

import numpy as np

BITS = 128
MOST_TRIALS = 512
SAME_WITHIN = 8  # bits, a correlation of 0.98; unrelated epochs differ in about 64


def fingerprint(windows: np.ndarray) -> str:
    """Fingerprints of preprocessed epochs [E, C, T], evenly spread over them, as one string."""
    stride = -(-len(windows) // MOST_TRIALS)
    return base64.b64encode(np.packbits(_signs(windows[::stride])).tobytes()).decode()


def count_seen(windows: np.ndarray, fingerprints: str) -> int:
    """How many of these preprocessed epochs are among the fingerprinted ones."""
    return _matches(_signs(windows), _bits(fingerprints))


def count_shared(some: str, others: str) -> int:
    """How many of the trials in one string of fingerprints are among those in another."""
    return _matches(_bits(some), _bits(others))


def _bits(fingerprints: str) -> np.ndarray:
    return np.unpackbits(np.frombuffer(base64.b64decode(fingerprints), np.uint8)).reshape(-1, BITS)


def _matches(some: np.ndarray, others: np.ndarray) -> int:
    agreement = (some - 0.5) @ (others - 0.5).T * 4
    return int((agreement >= BITS - 2 * SAME_WITHIN).any(1).sum())


def _signs(windows: np.ndarray) -> np.ndarray:
    # Slopes, so that two blinks at the same moment do not make two epochs alike.
    slopes = np.diff(windows)
    slopes = np.tanh(slopes / np.median(np.abs(slopes), -1, keepdims=True).clip(1e-12))
    slopes = slopes.reshape(len(windows), -1)
    return slopes @ _directions(slopes.shape[1]) > 0


@lru_cache(maxsize=1)
def _directions(size: int) -> np.ndarray:
    # The legacy generator is the one whose stream NumPy promises never to change.
    return np.random.RandomState(0).standard_normal((size, BITS)).astype(np.float32)

"""The model's input, and inputs that hold no answer, each with a row for every trial."""

import numpy as np

from mind2matter_cli.evaluation.held_out import HeldOut
from mind2matter_cli.evaluation.report import MODEL, NOISE, RANDOM_TIMES, SHUFFLED


def conditions(held: HeldOut, rng: np.random.Generator) -> dict[str, np.ndarray]:
    shuffled = held.windows[rng.permutation(len(held.windows))]
    inputs = {MODEL: held.windows, SHUFFLED: shuffled, NOISE: noise_like(shuffled, rng)}
    if held.random_windows is not None:
        inputs[RANDOM_TIMES] = held.random_windows
    return inputs


def noise_like(windows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Random phases, alike on all channels: the spectrum and the topography of EEG, and no more."""
    spectra = np.fft.rfft(windows)
    turns = rng.random((len(windows), 1, spectra.shape[-1]), np.float32)
    return np.fft.irfft(spectra * np.exp(2j * np.pi * turns), windows.shape[-1]).astype(np.float32)

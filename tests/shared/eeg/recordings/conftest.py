import mne
import numpy as np
import pytest


@pytest.fixture
def raw():
    """Twelve seconds of four channels, with events 1 and 2 in turn on each second."""
    data = np.random.default_rng(0).normal(0, 20e-6, (4, 12 * 256)).round(9)
    info = mne.create_info(["Fp1", "Cz", "O1", "O2"], 256.0, "eeg")
    raw = mne.io.RawArray(data, info, verbose="error")
    return raw.set_annotations(mne.Annotations(np.arange(1, 11), 0, ["1", "2"] * 5))

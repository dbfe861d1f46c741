"""Which electrodes are neighbours."""

from collections.abc import Sequence

import mne
import numpy as np
from scipy.spatial.distance import cdist

from mind2matter.eeg.channels import channel_key

DEGREE = 7  # an electrode and the ring of six around it


def electrode_graph(channels: Sequence[str], windows: np.ndarray) -> np.ndarray:
    """Each electrode's nearest [electrodes, degree], itself first.

    Near on the scalp where every name is in the 10-05 system, and otherwise most correlated.
    """
    montage = mne.channels.make_standard_montage("colin27_1005").get_positions()["ch_pos"]
    known = {channel_key(name): position for name, position in montage.items()}
    if all(channel_key(name) in known for name in channels):
        positions = np.array([known[channel_key(name)] for name in channels])
        distances = cdist(positions, positions)
    else:
        signals = np.hstack(list(windows[:: -(-len(windows) // 256)]))
        distances = cdist(signals, signals, "correlation")
    np.fill_diagonal(distances, -1)
    return distances.argsort(1, kind="stable")[:, :DEGREE]

"""Electrodes on a unit sphere (x right, y forward, z up), and what a source looks like on them."""

from dataclasses import dataclass

import mne
import numpy as np

# Small montages favour the back of the head, where vision is.
FIRST_ELECTRODES = (
    *("O1", "O2", "P7", "P8", "Pz", "Cz", "Fp1", "Fp2", "Oz", "P3", "P4", "T7", "T8", "C3", "C4"),
    *("Fz", "F3", "F4", "F7", "F8"),
)


@dataclass(frozen=True)
class Scalp:
    """A montage of the 10-05 system."""

    names: list[str]
    positions: np.ndarray  # [channels, 3]

    @classmethod
    def with_channels(cls, count: int) -> "Scalp":
        """The usual electrodes first, then each time the one furthest from those chosen."""
        montage = mne.channels.make_standard_montage("spherical_1005").get_positions()["ch_pos"]
        names, positions = list(montage), unit(np.array(list(montage.values())))
        chosen = [names.index(name) for name in FIRST_ELECTRODES[:count]]
        while len(chosen) < count:
            nearness = (positions @ positions[chosen].T).max(1).round(6)
            chosen.append(int(nearness.argmin()))
        return cls([names[row] for row in chosen], positions[chosen])

    def spread(self, sources: np.ndarray, width: float) -> np.ndarray:
        """Topographies [channels, sources] that peak at 1 and fall off over `width` radians."""
        return np.exp((self.positions @ unit(sources).T - 1) / width**2)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)

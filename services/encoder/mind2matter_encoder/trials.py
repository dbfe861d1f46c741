"""Preprocessed epochs with what was shown in each: all that an encoder learns from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from mind2matter.eeg.spec import InputSpec
from mind2matter_encoder.whitening import Whitener


@dataclass(frozen=True)
class Trials:
    """Trials in order of run, and of time within a run."""

    spec: InputSpec
    windows: np.ndarray  # float32 [trials, channels, samples]
    stimuli: np.ndarray  # int [trials]: a row of `stimulus_labels` and of `targets`
    runs: np.ndarray  # int [trials]
    stimulus_labels: np.ndarray  # int [stimuli]
    targets: np.ndarray  # float32 [stimuli, embedding size], of unit length
    labels_only: bool = False  # whether the targets embed nothing but the labels

    def __len__(self) -> int:
        return len(self.windows)

    @property
    def labels(self) -> np.ndarray:
        return self.stimulus_labels[self.stimuli]

    @property
    def label_count(self) -> int:
        return int(self.stimulus_labels.max()) + 1

    @cached_property
    def whitener(self) -> Whitener:
        """Fitted once, for all the encoders that are tried on these trials."""
        return Whitener.fit(self.windows, self.spec)

    def take(self, rows: np.ndarray) -> Self:
        return replace(
            self, windows=self.windows[rows], stimuli=self.stimuli[rows], runs=self.runs[rows]
        )


def balancing_weights(labels: np.ndarray) -> np.ndarray:
    """Weights that sum to 1 and give each label an equal share, however often it was shown."""
    weights = 1 / np.bincount(labels)[labels]
    return weights / weights.sum()


def group_sums(values: np.ndarray, groups: np.ndarray, count: int = 0) -> np.ndarray:
    """The sum of the rows of `values` [rows, width] in each group."""
    rows = np.arange(len(groups))
    shape = max(count, groups.max() + 1), len(groups)
    return csr_array((np.ones(len(groups), values.dtype), (groups, rows)), shape) @ values


def group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The mean of the rows of `values` [rows, width] in each group; zero for an empty one."""
    return group_sums(values, groups) / np.bincount(groups).clip(1)[:, None]

"""95% intervals. Trials that were shown in a row under one label count as one unit."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.stats import binomtest

from mind2matter_cli.evaluation.report import Estimate

RESAMPLES = 500
FEWEST_UNITS = 5


class Bootstrap:
    """Resamples whole units. Every score of one table is given the same resamples."""

    def __init__(self, units: np.ndarray) -> None:
        self.units = np.unique(units, return_inverse=True)[1]
        self.count = int(self.units.max()) + 1

    def estimate(self, statistic: Callable[[np.ndarray], float]) -> Estimate:
        """`statistic` takes the rows to score, which repeat in a resample."""
        rows = np.arange(len(self.units))
        value, low, high = float(statistic(rows)), None, None
        if self.count >= FEWEST_UNITS:
            values = [statistic(rows.repeat(times[self.units])) for times in self._draws]
            low, high = np.nanpercentile(values, [2.5, 97.5]).tolist()
            low, high = min(low, value), max(high, value)
        return Estimate(value=value, low=low, high=high, count=len(rows))

    def mean(self, values: np.ndarray) -> Estimate:
        return self.estimate(lambda rows: values[rows].mean())

    def rate(self, hits: np.ndarray, labels: np.ndarray | None = None) -> Estimate:
        """The share of hits, as a mean over `labels` where they are given.

        Resampling finds no doubt in ten hits out of ten, so the interval is at least Wilson's.
        """
        groups = np.zeros(len(hits), int) if labels is None else labels

        def share(rows: np.ndarray) -> float:
            counts = np.bincount(groups[rows])
            return (np.bincount(groups[rows], hits[rows])[counts > 0] / counts[counts > 0]).mean()

        found = self.estimate(share)
        if found.low is not None and found.high is not None and 0 < found.value < 1:
            size = len(hits)
        else:
            size = self.count
        wilson = binomtest(round(found.value * size), size).proportion_ci(method="wilson")
        ends = [end for end in (found.low, found.high, found.value, *wilson) if end is not None]
        return found.model_copy(update={"low": float(min(ends)), "high": float(max(ends))})

    @cached_property
    def _draws(self) -> np.ndarray:
        chances = np.full(self.count, 1 / self.count)
        return np.random.default_rng(0).multinomial(self.count, chances, RESAMPLES).astype(np.int16)

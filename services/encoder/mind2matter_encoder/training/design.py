"""An experiment's design, read off its labels: what was randomised, and what can be held out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Literal, Self

import numpy as np

from mind2matter.eeg.channels import listed
from mind2matter.errors import InputError

BLOCKED_Z = -3.5  # labels change this much more rarely than in a shuffled order
LOST_SHARE = 0.1  # of a block's trials, that artefacts may have taken
LEAST_TRIALS = 5  # of each label


@dataclass(frozen=True)
class Design:
    """A unit is what was given a label: one trial, or one block of them."""

    units: np.ndarray  # int [trials]
    unit_labels: np.ndarray  # int [units]
    strata: np.ndarray  # int [units]: labels could have been swapped only within one of these
    groups: np.ndarray  # int [trials]: what is held out whole
    held_out: Literal["runs", "blocks"]

    @classmethod
    def of(cls, labels: np.ndarray, runs: np.ndarray) -> Self:
        starts = np.r_[True, (np.diff(labels) != 0) | (np.diff(runs) != 0)]
        of_runs = np.split(labels, np.flatnonzero(np.diff(runs)) + 1)
        mixed = np.array([len(np.unique(run)) > 1 for run in of_runs])
        stretches = np.cumsum(starts) - 1
        if _in_blocks([run for run, both in zip(of_runs, mixed, strict=True) if both]):
            starts[_seams(starts, labels, mixed[runs])] = True
        else:
            starts |= mixed[runs]
        units = np.cumsum(starts) - 1
        # A run of one label can only trade it with another such run.
        strata = np.where(mixed[runs], runs, -1)[starts]
        if len(of_runs) == 1 and not starts.all():
            return cls(units, labels[starts], strata, stretches, "blocks")
        return cls(units, labels[starts], strata, runs, "runs")

    @property
    def blocked(self) -> bool:
        return len(self.unit_labels) < len(self.units)

    @property
    def fixed_order(self) -> bool:
        """Whether every run shows each label once, in one order, so that a label is also a time."""
        orders = {tuple(self.unit_labels[self.strata == run]) for run in np.unique(self.strata)}
        return len(orders) == 1 and len(orders.pop()) == self.unit_labels.max() + 1

    def relabellings(self, count: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """Labels [units] that the experiment might as well have assigned."""
        order = np.argsort(self.strata, kind="stable")
        for _ in range(count):
            labels = np.empty_like(self.unit_labels)
            labels[order] = self.unit_labels[np.argsort(self.strata + rng.random(len(order)))]
            yield labels

    def folds(self, most: int) -> list[np.ndarray]:
        """Masks of the trials to hold out in turn, once `check` has passed."""
        counts = self._counts()
        # Dealt like cards, in order of label, so that each fold gets its share of each.
        fold = np.argsort(np.argsort(counts.argmax(1), kind="stable")) % most
        if all(counts[fold != index].sum(0).all() for index in np.unique(fold)):
            return [fold[self.groups] == index for index in np.unique(fold)]
        return self.folds(most + 1)  # some fold took every trial of a label

    def check(self, names: Sequence[str]) -> None:
        """Refuse a design in which some label cannot be both trained and tested."""
        counts = self._counts()
        kind = self.held_out[:-1]
        if len(counts) == 1:
            cause = "there is one run, and trials of one run share too much. Give two files or more"
        elif rare := list(compress(names, counts.sum(0) < LEAST_TRIALS)):
            cause = f"there are under {LEAST_TRIALS} usable trials of {listed(rare)}. Record more"
        elif lone := list(compress(names, (counts > 0).sum(0) < 2)):
            cause = (
                f"only one {kind} shows {listed(lone)}, so the label cannot be told from that "
                f"{kind}'s drift. Show each label in several {kind}s, best in random order"
            )
        else:
            return
        raise InputError(
            "nothing_held_out", f"Nothing can be held out to test against chance: {cause}."
        )

    def _counts(self) -> np.ndarray:
        """Trials [groups, labels]."""
        counts = np.zeros((self.groups.max() + 1, self.unit_labels.max() + 1), int)
        np.add.at(counts, (self.groups, self.unit_labels[self.units]), 1)
        return counts


def _seams(starts: np.ndarray, labels: np.ndarray, eligible: np.ndarray) -> list[int]:
    """Where two blocks of one label meet, as a random order of blocks often makes them."""
    first = np.flatnonzero(starts)
    first, lengths = first[eligible[first]], np.diff(first, append=len(starts))[eligible[first]]
    blocks = lengths / np.quantile(lengths, 1 / 3, method="lower")
    whole = np.where(np.abs(blocks - blocks.round()) <= LOST_SHARE, blocks.round(), 0).astype(int)
    # A label that never comes in a block of the usual length simply has longer blocks.
    whole[~np.isin(labels[first], labels[first][whole == 1])] = 1
    return [
        start + length * part // parts
        for start, length, parts in zip(first, lengths, whole, strict=True)
        for part in range(1, parts)
    ]


def _in_blocks(runs: Sequence[np.ndarray]) -> bool:
    """Wald and Wolfowitz's test, on each run and on all: do labels repeat too often for chance?"""
    if not runs:
        return False
    lengths = np.array([len(run) for run in runs])
    changes = np.array([np.count_nonzero(np.diff(run)) for run in runs])
    differ = np.array([1 - np.square(np.bincount(run) / len(run)).sum() for run in runs])
    excess, variance = changes - lengths * differ, lengths * differ * (1 - differ)
    together = excess.sum() / np.sqrt(variance.sum())
    return bool(min(together, (excess / np.sqrt(variance)).min()) < BLOCKED_Z)

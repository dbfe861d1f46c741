"""The trials to score: preprocessed as the model asks, and never seen by it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mind2matter.eeg.channels import listed
from mind2matter.eeg.fingerprints import count_seen, count_shared, fingerprint
from mind2matter.eeg.preprocess import preprocess, preprocess_kept
from mind2matter.eeg.quality import check_recording
from mind2matter.eeg.recordings import Recording
from mind2matter.eeg.stimuli import Stimulus
from mind2matter.errors import InputError
from mind2matter.model_folder import ModelCard
from mind2matter_cli.datasets.dataset import Dataset
from mind2matter_encoder.pooling import pools_within

BLOCK_LENGTH = 5  # trials of one label in a row, on average; random order of two labels gives 2


@dataclass(frozen=True)
class HeldOut:
    """Each array has a row for each trial, in order of run and of time."""

    windows: np.ndarray  # float32 [trials, channels, samples]
    stimuli: list[Stimulus]  # the distinct ones
    shown: np.ndarray  # int: places in `stimuli`
    run_names: list[str]
    runs: np.ndarray  # int: places in `run_names`
    units: np.ndarray  # int: trials that are not independent of each other share a number
    random_windows: np.ndarray | None  # as many again, cut at random times from the same runs
    simulated: bool
    confounded: bool
    notes: list[str]

    @property
    def labels(self) -> np.ndarray:
        return np.array([stimulus.label for stimulus in self.stimuli])[self.shown]

    def pools(self, kinds: np.ndarray, size: int) -> np.ndarray:
        """Rows [pools, size]: successive trials of one run and one kind, each used at most once."""
        cells = np.unique(kinds, return_inverse=True)[1] * len(self.run_names) + self.runs
        numbers = pools_within(cells, size)
        order = np.argsort(numbers, kind="stable")
        return order[np.bincount(numbers)[numbers[order]] == size].reshape(-1, size)


def from_recordings(
    recordings: Mapping[Path, Recording],
    stimuli: Mapping[str, Stimulus],
    card: ModelCard,
    rng: np.random.Generator,
) -> HeldOut:
    """Cut at the events of `stimuli`; for a model trained without markers, label by folder."""
    spec, notes = card.input, []
    windows, random_windows, shown = [], [], []
    known: dict[str, str] = {}
    for path, recording in recordings.items():
        notes += check_recording(recording, () if card.window else stimuli)
        if card.window:
            epochs = recording.cut_windows(card.window)
            own = [Stimulus(path.absolute().parent.name)] * len(epochs)
        else:
            epochs, codes = recording.cut(stimuli, spec.tmin, spec.tmax, spec.latency)
            own = [stimuli[code] for code in codes]
            if others := len(recording.codes) - len(codes):
                notes.append(f"{recording.name}: {others} markers of other events were ignored.")
        try:
            trials, kept = preprocess_kept(epochs, spec)
        except InputError as error:
            raise InputError(error.code, f"{recording.name}: {error}") from None
        _refuse_seen(recording.name, trials, card)
        prints = fingerprint(trials)
        _refuse_repeated(recording.name, prints, known)
        known[str(path)] = prints
        if dropped := int((~kept).sum()):
            notes.append(
                f"{recording.name}: {dropped} of {len(kept)} trials left out, for missing or flat "
                "data."
            )
        windows.append(trials)
        shown += [stimulus for stimulus, keep in zip(own, kept, strict=True) if keep]
        if not card.window:
            loose = recording.cut_at_random(len(trials), spec.tmin, spec.tmax, rng)
            random_windows.append(np.resize(preprocess(loose, spec), trials.shape))

    runs = np.arange(len(windows)).repeat(list(map(len, windows)))
    distinct, places = _numbered(shown, card)
    labels = np.array([stimulus.label for stimulus in distinct])[places]
    units = np.r_[0, (labels[1:] != labels[:-1]) | (np.diff(runs) != 0)].cumsum()
    if len(units) > BLOCK_LENGTH * (units[-1] + 1):
        notes.append(
            f"The labels come in blocks ({units[-1] + 1}). Trials of a block share its drift, so "
            "the intervals count blocks, not trials."
        )
    names = [path.name for path in recordings]
    return HeldOut(
        windows=np.concatenate(windows),
        stimuli=distinct,
        shown=places,
        run_names=names if len(set(names)) == len(names) else list(map(str, recordings)),
        runs=runs,
        units=units,
        random_windows=np.concatenate(random_windows) if random_windows else None,
        simulated=card.simulated or any(run.simulated for run in recordings.values()),
        confounded=card.confounded,
        notes=notes,
    )


def from_dataset(dataset: Dataset, card: ModelCard) -> HeldOut:
    """The test part of its published split."""
    test = dataset.part("test")
    windows, kept = preprocess_kept(test.epochs, card.input)
    _refuse_seen(f"The test part of {dataset.name}", windows, card)
    people, runs = np.unique(test.participants[kept], return_inverse=True)
    distinct, places = _numbered([test.stimuli[code] for code in test.codes[kept]], card)
    return HeldOut(
        windows=windows,
        stimuli=distinct,
        shown=places,
        run_names=[f"{dataset.name}, participant {person}" for person in people],
        runs=runs,
        units=test.blocks[kept],
        random_windows=None,
        simulated=card.simulated,
        confounded=card.confounded or dataset.confounded,
        notes=[],
    )


def _numbered(shown: Sequence[Stimulus], card: ModelCard) -> tuple[list[Stimulus], np.ndarray]:
    """The distinct stimuli, with labels spelt as the model spells them, and each trial's place."""
    places = {stimulus: place for place, stimulus in enumerate(dict.fromkeys(shown))}
    spelt = {label.casefold(): label for label in card.labels}
    distinct = [replace(s, label=spelt.get(s.label.casefold(), s.label)) for s in places]
    return distinct, np.array([places[stimulus] for stimulus in shown])


def _refuse_seen(name: str, windows: np.ndarray, card: ModelCard) -> None:
    if seen := [run.name for run in card.runs if count_seen(windows, run.fingerprints)]:
        raise InputError(
            "seen_in_training",
            f"{name} holds trials that the model was trained on (as {listed(seen)}), so its scores "
            "would be inflated. Evaluate on runs that `train` was not given; the model's own "
            "held-out scores are in its model.json.",
        )


def _refuse_repeated(name: str, prints: str, known: Mapping[str, str]) -> None:
    if twins := [other for other, theirs in known.items() if count_shared(prints, theirs)]:
        raise InputError(
            "repeated_run", f"{name} holds the same trials as {twins[0]}; give each run once."
        )

"""Everything that `train` learns from, cut out of a person's recordings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from mind2matter.eeg.channels import listed
from mind2matter.eeg.epochs import Epochs
from mind2matter.eeg.fingerprints import count_shared, fingerprint
from mind2matter.eeg.preprocess import preprocess_kept
from mind2matter.eeg.recordings import Recording
from mind2matter.eeg.spec import InputSpec
from mind2matter.eeg.stimuli import Stimulus
from mind2matter.errors import InputError
from mind2matter.model_folder import TrainingRun

PROBES = 24  # trials of each run that are looked for in the others
SHARED_TRIALS = 2  # one look-alike may be an artefact


@dataclass(frozen=True)
class Run:
    name: str
    windows: np.ndarray
    shown: list[Stimulus]
    dropped: int = 0  # trials left out by preprocessing


@dataclass(frozen=True, kw_only=True)
class Study:
    """Preprocessed trials, in order of run and of time, with what each showed."""

    spec: InputSpec
    windows: np.ndarray  # float32 [trials, channels, samples]
    shown: np.ndarray  # int [trials]: an index into `stimuli`
    runs: np.ndarray  # int [trials]
    stimuli: list[Stimulus]
    sources: list[TrainingRun]
    dropped: int = 0
    rest: np.ndarray | None = None  # for each trial, a window at a random time of the same run
    events: dict[str, str] = field(default_factory=dict)
    window: float | None = None
    simulated: bool = False
    validation: np.ndarray | None = None  # a mask: the trials that a published split holds out
    confounded: bool = False

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(stimulus.label for stimulus in self.stimuli))

    @property
    def stimulus_labels(self) -> np.ndarray:
        places = {label: place for place, label in enumerate(self.labels)}
        return np.array([places[stimulus.label] for stimulus in self.stimuli])


def study_of_events(
    recordings: Sequence[Recording], stimuli: Mapping[str, Stimulus], spec: InputSpec, seed: int
) -> Study:
    """Cut around the markers that `stimuli` names."""
    rng = np.random.default_rng(seed)
    runs, rests = [], []
    for recording in recordings:
        epochs, codes = recording.cut(stimuli, spec.tmin, spec.tmax, spec.latency)
        windows, kept = _preprocess(recording, epochs, spec)
        shown = [stimuli[code] for code in codes[kept]]
        runs.append(Run(recording.name, windows, shown, int((~kept).sum())))
        at_random = recording.cut_at_random(len(epochs), spec.tmin, spec.tmax, rng)
        rests.append(np.resize(_preprocess(recording, at_random, spec)[0], windows.shape))
    study = join_runs(runs, list(stimuli.values()), spec)
    labels = set(study.labels)
    return replace(
        study,
        rest=np.concatenate(rests),
        events={code: each.label for code, each in stimuli.items() if each.label in labels},
        simulated=any(recording.simulated for recording in recordings),
    )


def study_of_windows(
    recordings: Sequence[Recording], labels: Sequence[str], spec: InputSpec, seconds: float
) -> Study:
    """Cut each recording, which showed one label throughout, into adjacent windows."""
    runs = []
    for recording, label in zip(recordings, labels, strict=True):
        windows, kept = _preprocess(recording, recording.cut_windows(seconds), spec)
        shown = [Stimulus(label)] * len(windows)
        runs.append(Run(recording.name, windows, shown, int((~kept).sum())))
    study = join_runs(runs, [Stimulus(label) for label in labels], spec)
    simulated = any(recording.simulated for recording in recordings)
    return replace(study, window=seconds, simulated=simulated)


def join_runs(runs: Sequence[Run], stimuli: Sequence[Stimulus], spec: InputSpec) -> Study:
    """A study of those of `stimuli` that the runs show, in the order given."""
    shown = [stimulus for run in runs for stimulus in run.shown]
    present = set(shown)
    index = {s: i for i, s in enumerate(dict.fromkeys(s for s in stimuli if s in present))}
    if len(labels := {stimulus.label for stimulus in index}) < 2:
        raise InputError(
            "one_label", f"Every usable trial shows {listed(labels)}; a model needs two labels."
        )
    sources = [
        TrainingRun(name=run.name, trials=len(run.shown), fingerprints=fingerprint(run.windows))
        for run in runs
    ]
    _refuse_copies(runs, sources)
    return Study(
        spec=spec,
        windows=np.concatenate([run.windows for run in runs]),
        shown=np.array([index[stimulus] for stimulus in shown]),
        runs=np.repeat(np.arange(len(runs)), [source.trials for source in sources]),
        stimuli=list(index),
        sources=sources,
        dropped=sum(run.dropped for run in runs),
    )


def _preprocess(
    recording: Recording, epochs: Epochs, spec: InputSpec
) -> tuple[np.ndarray, np.ndarray]:
    try:
        return preprocess_kept(epochs, spec)
    except InputError as error:
        raise InputError(error.code, f"{recording.name}: {error}") from None


def _refuse_copies(runs: Sequence[Run], sources: Sequence[TrainingRun]) -> None:
    """A run that is given twice would be tested on itself."""
    probes = [fingerprint(run.windows[:: -(-len(run.windows) // PROBES)]) for run in runs]
    for (source, _), (other, probe) in combinations(zip(sources, probes, strict=True), 2):
        if count_shared(probe, source.fingerprints) >= SHARED_TRIALS:
            raise InputError(
                "duplicate_run",
                f"{source.name} and {other.name} hold the same trials, so holding one out would "
                "test nothing against chance. Give each recording once.",
            )

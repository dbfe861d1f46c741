"""From `train`'s flags to a study: recordings with markers or without, a dataset, a simulation."""

import argparse
import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mind2matter.eeg.channels import listed
from mind2matter.eeg.default_spec import default_spec
from mind2matter.eeg.events import event_code, event_key
from mind2matter.eeg.preprocess import preprocess_kept
from mind2matter.eeg.quality import check_recording
from mind2matter.eeg.recordings import Recording, find_recordings, read_recording
from mind2matter.eeg.stimuli import Stimulus, read_stimuli
from mind2matter.errors import InputError
from mind2matter_cli.datasets.dataset import Dataset
from mind2matter_cli.datasets.options import load_dataset
from mind2matter_cli.simulator.design import Design
from mind2matter_cli.simulator.experiment import write_experiment
from mind2matter_encoder.training.study import (
    Run,
    Study,
    join_runs,
    study_of_events,
    study_of_windows,
)

Warn = Callable[[str], None]

SPEC_FLAGS = ("channels", "tmin", "tmax", "band", "latency", "reference")

# Each way to say what was shown, and the flags that it would ignore.
EXCLUDED = {
    "simulate": ("files", "dataset", "event", "stimuli", "label_from_folder", "window"),
    "dataset": ("event", "label_from_folder", "window", "unit", "sfreq", *SPEC_FLAGS),
    "label_from_folder": ("event", "stimuli", "tmin", "tmax", "latency"),
    "event": ("stimuli", "window"),
    "stimuli": ("window",),
}


def read_study(args: argparse.Namespace, seed: int, warn: Warn) -> Study:
    _check_flags(args)
    if dataset := load_dataset(args):
        return _of_dataset(dataset, args.published_split)
    if args.simulate:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_experiment(Design(test_runs=0), folder)
            stimuli = read_stimuli(folder / "stimuli.csv")
            return _of_events(find_recordings([folder / "train"]), stimuli, args, seed, warn)
    paths = find_recordings(args.files)
    if args.label_from_folder:
        return _of_folders(paths, args, warn)
    stimuli = read_stimuli(args.stimuli) if args.stimuli else parse_events(args.event or [])
    return _of_events(paths, stimuli, args, seed, warn)


def parse_events(pairs: Sequence[str]) -> dict[str, Stimulus]:
    """Stimuli from `CODE=LABEL` pairs. Several codes may share a label."""
    stimuli: dict[str, Stimulus] = {}
    codes: dict[str, str] = {}
    spellings: dict[str, Stimulus] = {}
    for pair in pairs:
        code, _, label = (" ".join(part.split()) for part in pair.rpartition("="))
        if not code or not label:
            raise InputError("bad_option", f"--event {pair}: write CODE=LABEL, such as 1=house.")
        stimulus = spellings.setdefault(label.casefold(), Stimulus(label))
        code = codes.setdefault(event_key(code), event_code(code))
        if stimuli.setdefault(code, stimulus) != stimulus:
            raise InputError(
                "bad_option",
                f"--event {pair}: code {code} already means {stimuli[code].label}; give it once.",
            )
    return stimuli


def _check_flags(args: argparse.Namespace) -> None:
    def flag(name: str) -> str:
        return "FILE" if name == "files" else "--" + name.replace("_", "-")

    given = {name for name, value in vars(args).items() if value or isinstance(value, float)}
    for source, excluded in EXCLUDED.items():
        if source in given and (clash := [name for name in excluded if name in given]):
            raise InputError(
                "bad_option", f"{flag(source)} and {flag(clash[0])} don't go together; drop one."
            )
    if args.published_split and not args.dataset:
        raise InputError("bad_option", "--published-split needs --dataset.")
    if not args.files and not args.simulate:
        raise InputError("bad_option", "Give a FILE for each run, or --simulate.")


def _read(
    paths: Sequence[Path], codes: Collection[str], args: argparse.Namespace, warn: Warn
) -> list[Recording]:
    recordings = [read_recording(path, unit=args.unit, sfreq=args.sfreq) for path in paths]
    for recording in recordings:
        for warning in check_recording(recording, codes):
            warn(warning)
    return recordings


def _of_events(
    paths: Sequence[Path],
    stimuli: Mapping[str, Stimulus],
    args: argparse.Namespace,
    seed: int,
    warn: Warn,
) -> Study:
    recordings = _read(paths, stimuli, args, warn)
    if not stimuli:
        raise InputError(
            "no_labels",
            "Say what was shown, with --event CODE=LABEL for each code, --stimuli TABLE, or "
            f"--label-from-folder. The events of {recordings[0].name}: "
            f"{recordings[0].describe_events()}.",
        )
    found = {code for recording in recordings for code in recording.find(stimuli)[1]}
    if args.event and (absent := [code for code in stimuli if code not in found]):
        raise InputError(
            "no_events",
            f"--event {listed(absent)}: no file has such an event. Those of "
            f"{recordings[0].name}: {recordings[0].describe_events()}.",
        )
    spec = default_spec(recordings, **{name: getattr(args, name) for name in SPEC_FLAGS})
    study = study_of_events(recordings, stimuli, spec, seed)
    if unseen := sorted({stimulus.label for stimulus in stimuli.values()} - set(study.labels)):
        warn(f"No usable trial shows {listed(unseen)}, so the model will not know of it.")
    return study


def _of_folders(paths: Sequence[Path], args: argparse.Namespace, warn: Warn) -> Study:
    recordings, seconds = _read(paths, (), args, warn), args.window or 1.0
    chosen = {name: getattr(args, name) for name in SPEC_FLAGS}
    last_sample = seconds - 1 / min(recording.sfreq for recording in recordings)
    spec = default_spec(recordings, **chosen | {"tmin": 0.0, "tmax": last_sample})
    labels = [path.absolute().parent.name for path in paths]
    return study_of_windows(recordings, labels, spec, seconds)


def _of_dataset(dataset: Dataset, published_split: bool) -> Study:
    """Each participant is a run. The test part is left for `evaluate`."""
    confounded = published_split and dataset.confounded
    if published_split:
        dataset.part("val")  # refuses a dataset that came without its split
    dataset = dataset.part("train", "val")
    windows, kept = preprocess_kept(dataset.epochs, dataset.spec)
    codes, participants = dataset.codes[kept], dataset.participants[kept]
    rows = {number: np.flatnonzero(participants == number) for number in np.unique(participants)}
    runs = [
        Run(
            f"{dataset.name}, participant {number}",
            windows[own],
            [dataset.stimuli[code] for code in codes[own]],
        )
        for number, own in rows.items()
    ]
    study = join_runs(runs, list(dataset.stimuli.values()), dataset.spec)
    if not published_split:
        return study
    validation = dataset.parts[kept][np.concatenate(list(rows.values()))] == "val"
    return replace(study, validation=validation, confounded=confounded)

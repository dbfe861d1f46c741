"""Small studies and their models, with random embeddings in place of a pretrained target."""

from dataclasses import replace
from functools import cache

import numpy as np

from mind2matter.eeg.default_spec import default_spec
from mind2matter.eeg.recordings.recording import ContinuousRecording
from mind2matter.eeg.spec import InputSpec
from mind2matter.eeg.stimuli import Stimulus
from mind2matter.model_folder import Recipe
from mind2matter.settings import Settings
from mind2matter_cli.simulator.design import Design
from mind2matter_cli.simulator.runs import simulate_run
from mind2matter_encoder.training.fit import Options, fit_model
from mind2matter_encoder.training.stimulus_targets import Targets
from mind2matter_encoder.training.study import study_of_events
from mind2matter_encoder.trials import Trials

SMALL = Design(classes=3, channels=8, runs=3, trials=96, signal=1.5)
FACES_AND_HOUSES = {"1": Stimulus("house"), "2": Stimulus("face")}


def unit_rows(count, size=16):
    rows = np.random.default_rng(0).standard_normal((count, size), np.float32)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@cache
def recording(design, run):
    raw = simulate_run(design, run)
    return ContinuousRecording(
        name=f"run {run}",
        data=raw.get_data(units="uV").astype(np.float32),
        channels=tuple(raw.ch_names),
        sfreq=design.sfreq,
        given_unit="uV",
        codes=np.array(raw.annotations.description.tolist()),
        onsets=(raw.annotations.onset * design.sfreq).round(),
    )


def late(run, seconds):
    """The run as a slower marker stream would record it: responses come sooner after markers."""
    return replace(run, onsets=run.onsets + round(seconds * run.sfreq))


def study_of(runs, stimuli):
    return study_of_events(runs, stimuli, default_spec(runs), seed=0)


def simulated_study(design=SMALL, captions=False, runs=None):
    stimuli = {
        str(p.code): Stimulus(p.label, p.caption if captions else None) for p in design.pairs
    }
    return study_of(runs or [recording(design, run) for run in range(design.runs)], stimuli)


def fit(study, *encoders, **recipe):
    """The model, and what was held out."""
    settings, plain = Settings(), study.stimuli[0].caption is None
    targets = Targets(settings.text_target, "text", unit_rows(len(study.stimuli)), plain)
    return fit_model(study, targets, settings.language_model, Options(encoders, Recipe(**recipe)))


def easy_trials(count=96, channels=("O1", "O2", "Pz", "Cz", "Fz"), seconds=0.5, seed=0):
    """Three labels in white noise, each a rhythm on its own channel: any encoder can see that."""
    spec, rng = InputSpec(channels=channels, tmin=0, tmax=seconds), np.random.default_rng(seed)
    stimuli = rng.permutation(np.arange(count) % 3)
    windows = rng.standard_normal((count, len(channels), spec.samples), np.float32)
    rhythms = 1.5 * np.sin(2 * np.pi * np.array([4, 7, 11])[:, None] * spec.times)
    windows[np.arange(count), stimuli % len(channels)] += rhythms[stimuli]
    return Trials(spec, windows, stimuli, np.arange(count) * 2 // count, np.arange(3), unit_rows(3))

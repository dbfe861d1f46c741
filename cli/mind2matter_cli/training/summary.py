"""What `train` tells its user."""

import argparse
import shlex
from collections.abc import Sequence

import numpy as np

from mind2matter.eeg.channels import listed
from mind2matter.model_folder import ModelCard, other_parts
from mind2matter_cli.configuration import configure
from mind2matter_encoder.model import Model
from mind2matter_encoder.training.study import Study


def describe_study(study: Study) -> str:
    counts = np.bincount(study.stimulus_labels[study.shown])
    labels = listed(f"{label} {count}" for label, count in zip(study.labels, counts, strict=True))
    spec, kind = study.spec, "simulated trials" if study.simulated else "trials"
    runs = f"{len(study.sources)} runs" if len(study.sources) > 1 else "one run"
    lines = [
        f"{len(study.windows)} {kind} in {runs}: {labels}.",
        f"Channels {listed(spec.channels)}; {spec.tmin:g} to {spec.tmax:g} s at {spec.sfreq:g} Hz.",
    ]
    if study.dropped:
        lines.append(f"Left out for NaN, a flat channel or a recording's end: {study.dropped}.")
    return "\n".join(lines)


def describe_model(model: Model, lags: Sequence[int]) -> str:
    card, scores = model.card, model.card.scores
    losses = ", ".join(f"{name} {loss:.3f}" for name, loss in scores.candidates.items())
    guard = "no guard" if scores.p_value is None else f"p = {scores.p_value:.4f}"
    lines = [
        f"Held-out log loss: {losses}; guessing gives {-np.log(scores.chance):.3f}.",
        f"Chose {card.encoder}. Single trials on held-out {scores.held_out}: accuracy "
        f"{scores.accuracy:.1%} (guessing: {scores.chance:.1%}), AUC {scores.auc:.3f}, "
        f"calibration error {scores.calibration_error:.3f}, {guard}.",
    ]
    if any(lags):
        late = (f"{lag / card.input.sfreq * 1000:+.0f}" for lag in lags)
        lines.append(f"The runs differ in marker latency, and were aligned: {listed(late)} ms.")
    if card.confounded:
        lines.append(
            "CONFOUNDED: the labels go with blocks of time in training and testing alike, so these "
            "scores may measure drift. The model and all its results are marked so."
        )
    if model.detector is None:
        lines.append("It knows no evoked response, so it cannot tell when nothing was shown.")
    return "\n".join(lines)


def serve_command(card: ModelCard, args: argparse.Namespace) -> str:
    """With the profile and the language model that the model was trained for."""
    changes = other_parts(card, configure(args))
    variables = [f"MIND2MATTER_{name.upper()}={shlex.quote(to)}" for name, to in changes.items()]
    profile = ["--profile", args.profile] if args.profile else []
    command = shlex.join(["mind2matter", "serve", *profile, "--model", str(args.out)])
    return " ".join([*variables, command])

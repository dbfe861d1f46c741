"""A model from a study: try the encoders, guard against chance, calibrate, fit on everything."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

import numpy as np
from scipy.special import softmax

from mind2matter.errors import InputError
from mind2matter.model_folder import ModelCard, Recipe
from mind2matter.schemas.decoding import HeldOut, Scores
from mind2matter_encoder.encoders import NETWORKS
from mind2matter_encoder.encoders.base import Encoded, Encoder
from mind2matter_encoder.encoders.xdawn import MOST_LABELS
from mind2matter_encoder.model import Evidence, Model
from mind2matter_encoder.pooling import Pooling, fit_scale, pools_within
from mind2matter_encoder.response import ResponseDetector
from mind2matter_encoder.sharpening import Sharpening
from mind2matter_encoder.training import guard, selection
from mind2matter_encoder.training.cross_validation import Fitter, Progress, cross_validate
from mind2matter_encoder.training.design import Design
from mind2matter_encoder.training.stimulus_targets import Targets, all_have
from mind2matter_encoder.training.study import Study
from mind2matter_encoder.trials import Trials, group_means

PAPER_FROM_CHANNELS = 16
MAPPER_POOLS = (1, 4, 16, 64)


@dataclass(frozen=True)
class Options:
    encoders: Sequence[str] = ()  # in order of preference; none: those that suit the study
    recipe: Recipe = field(default_factory=Recipe)
    folds: int = 6
    label_in_prompt: bool = True
    checkpoints: Path | None = None  # where networks keep their state, to resume from


@dataclass(frozen=True)
class Validated:
    """The chosen encoder, and its output for trials that it had not seen."""

    name: str
    encoder: Encoder
    trials: Trials
    groups: np.ndarray
    output: Encoded
    scores: Scores
    detector: ResponseDetector | None = None
    confounded: bool = False


def check_study(study: Study, options: Options) -> None:
    """Refuse what cannot work, before anything slow is loaded."""
    if "xdawn" in options.encoders and len(study.labels) > MOST_LABELS:
        raise InputError(
            "bad_option",
            f"--encoder xdawn takes up to {MOST_LABELS} labels, and there are "
            f"{len(study.labels)}; use linear or mlp.",
        )
    if study.validation is None:
        Design.of(study.stimulus_labels[study.shown], study.runs).check(study.labels)


def fit_model(
    study: Study,
    targets: Targets,
    language_model: str,
    options: Options,
    progress: Progress = lambda stage, done: None,
) -> tuple[Model, Validated]:
    """Raises `InputError` where no encoder beats chance."""
    check_study(study, options)
    labels = study.stimulus_labels
    trials = Trials(study.spec, study.windows, study.shown, study.runs, labels, targets.embeddings)
    device = _device(options.encoders)
    names = _candidates(trials, options.encoders, device)
    fitter = Fitter(options.recipe, device, options.checkpoints, progress)
    if study.validation is None:
        held = _on_held_out_folds(study, trials, names, fitter, options.folds)
    else:
        held = _on_published_split(trials, study.validation, names, fitter)

    card = ModelCard(
        input=study.spec,
        labels=study.labels,
        events=study.events,
        window=study.window,
        encoder=held.name,
        encoder_sha256="",  # known once the weights are saved
        embedding_target=targets.model,
        embedding_kind=targets.kind,
        embedding_size=targets.embeddings.shape[1],
        language_model=language_model,
        captioned=all_have(study.stimuli, "caption"),
        label_in_prompt=options.label_in_prompt,
        simulated=study.simulated,
        confounded=study.confounded or held.confounded,
        recipe=options.recipe,
        runs=study.sources,
        scores=held.scores,
    )
    model = Model(
        card,
        held.encoder,
        Pooling.fit(held.output.logits, held.trials.labels, held.groups),
        group_means(targets.embeddings, labels),
        None if targets.labels_only else Sharpening.fit(held.output.embeddings, held.trials),
        held.detector,
    )
    return model, held


def checkpoint_name(study: Study, targets: Targets, options: Options) -> str:
    """The same for the same command on the same data, and for nothing else."""
    digest = sha256(f"{options.recipe!r} {options.folds} {study.labels}".encode())
    for array in (study.windows, study.shown, study.runs, targets.embeddings):
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:16]


def held_out_embeddings(model: Model, held: Validated) -> tuple[np.ndarray, np.ndarray]:
    """Embeddings as the server will give them, of single trials and of pools; and their stimuli."""
    silence = np.zeros_like(held.output.logits)
    evidence, stimuli = Evidence(*held.output, silence), held.trials.stimuli
    embeddings, shown = [], []
    for size in MAPPER_POOLS:
        pools = pools_within(stimuli, size)
        for rows in np.split(np.argsort(pools), np.cumsum(np.bincount(pools))[:-1]):
            embeddings.append(model.pool(evidence[rows]).embedding)
            shown.append(stimuli[rows[0]])
    return np.array(embeddings, np.float32), np.array(shown)


def _on_held_out_folds(
    study: Study, trials: Trials, names: Sequence[str], fitter: Fitter, most_folds: int
) -> Validated:
    design, seed = Design.of(trials.labels, trials.runs), fitter.recipe.seed
    folds = design.folds(most_folds)
    outputs, response = cross_validate(trials, study.rest, folds, names, fitter)
    logits = {name: output.logits for name, output in outputs.items()}
    name, losses = selection.choose(logits, trials.labels, design.units)
    p_value = guard.p_value(trials, design, logits, name, seed)
    scores = _scores(design.held_out, logits[name], trials.labels, p_value, losses)
    detector = ResponseDetector.fit(trials, response[0], response[1], design.groups)
    if p_value >= guard.ALPHA:
        raise InputError(
            "at_chance",
            f"No model was written, because none beats chance on held-out {design.held_out}: "
            f"{name} is right in {scores.accuracy:.0%} of trials where chance is "
            f"{scores.chance:.0%}, with p = {p_value:.3f} where under {guard.ALPHA} is needed. "
            + guard.likely_cause(design, detector is not None, seed),
        )
    encoder = fitter.fit(name, trials, "all runs", len(folds) / (len(folds) + 1))
    return Validated(
        name, encoder, trials, design.groups, outputs[name], scores, detector, design.fixed_order
    )


def _on_published_split(
    trials: Trials, validation: np.ndarray, names: Sequence[str], fitter: Fitter
) -> Validated:
    seen, held = trials.take(~validation), trials.take(validation)
    encoders = {
        name: fitter.fit(name, seen, "published split", place / len(names), held)
        for place, name in enumerate(names)
    }
    outputs = {name: encoder.encode(held.windows) for name, encoder in encoders.items()}
    logits = {name: output.logits for name, output in outputs.items()}
    name, losses = selection.choose(logits, held.labels, np.arange(len(held)))
    scores = _scores("published split", logits[name], held.labels, None, losses)
    return Validated(name, encoders[name], held, held.runs, outputs[name], scores)


def _scores(
    held_out: HeldOut,
    logits: np.ndarray,
    labels: np.ndarray,
    p_value: float | None,
    losses: dict[str, float],
) -> Scores:
    probabilities = softmax(logits * fit_scale(logits, labels), 1)
    return Scores(
        held_out=held_out,
        trials=len(labels),
        accuracy=selection.accuracy(probabilities, labels),
        chance=1 / logits.shape[1],
        auc=selection.auc(probabilities, labels),
        calibration_error=selection.calibration_error(probabilities, labels),
        p_value=p_value,
        candidates=losses,
    )


def _device(names: Sequence[str]) -> str:
    if names and not set(names) & set(NETWORKS):
        return "cpu"
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def _candidates(trials: Trials, names: Sequence[str], device: str) -> list[str]:
    usual = ["xdawn"] if trials.label_count <= MOST_LABELS else []
    usual += ["linear", "power", "mlp"]
    # On a CPU the paper's network takes hours at the size where it can win.
    if device == "cuda" and len(trials.spec.channels) >= PAPER_FROM_CHANNELS:
        usual.append("paper")
    return list(dict.fromkeys(names or usual))

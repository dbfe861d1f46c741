"""A model from a study: try the encoders, guard against chance, calibrate, fit on everything."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path

import numpy as np

from mind2matter.errors import InputError
from mind2matter.model_folder import ModelCard, Recipe
from mind2matter_encoder.decoder import Evidence
from mind2matter_encoder.encoders import NETWORKS
from mind2matter_encoder.encoders.xdawn import MOST_LABELS
from mind2matter_encoder.model import Model
from mind2matter_encoder.pooling import pools_within
from mind2matter_encoder.training.design import Design
from mind2matter_encoder.training.fitter import Fitter, Progress
from mind2matter_encoder.training.stimulus_targets import Targets, all_have
from mind2matter_encoder.training.study import Study
from mind2matter_encoder.training.validation import Validated, on_folds, on_published_split
from mind2matter_encoder.trials import Trials

PAPER_FROM_CHANNELS = 16
MAPPER_POOLS = (1, 4, 16, 64)


@dataclass(frozen=True)
class Options:
    encoders: Sequence[str] = ()  # in order of preference; none: those that suit the study
    recipe: Recipe = field(default_factory=Recipe)
    folds: int = 6
    label_in_prompt: bool = True
    checkpoints: Path | None = None  # where networks keep their state, to resume from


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
    trials = Trials(
        study.spec,
        study.windows,
        study.shown,
        study.runs,
        study.stimulus_labels,
        targets.embeddings,
        targets.labels_only,
    )
    device = _device(options.encoders)
    names = _candidates(trials, options.encoders, device)
    fitter = Fitter(options.recipe, device, options.checkpoints, progress)
    if study.validation is None:
        held = on_folds(trials, study.rest, names, fitter, options.folds)
    else:
        held = on_published_split(trials, study.validation, names, fitter)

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
    return Model(**vars(held.decoder), card=card), held


def checkpoint_name(study: Study, targets: Targets, options: Options) -> str:
    """The same for the same command on the same data, and for nothing else."""
    digest = sha256(f"{options.recipe!r} {options.folds} {study.labels}".encode())
    for array in (study.windows, study.shown, study.runs, targets.embeddings):
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:16]


def held_out_embeddings(held: Validated) -> tuple[np.ndarray, np.ndarray]:
    """Embeddings as the server will give them, of single trials and of pools; and their stimuli."""
    decoder, stimuli = replace(held.decoder, detector=None), held.trials.stimuli
    logits, outputs = (part[:, None] for part in held.output)  # aligned: one latency
    evidence = Evidence(logits, outputs, np.zeros_like(logits))
    embeddings, shown = [], []
    for size in MAPPER_POOLS:
        pools = pools_within(stimuli, size)
        for rows in np.split(np.argsort(pools), np.cumsum(np.bincount(pools))[:-1]):
            embeddings.append(decoder.pool(evidence[rows]).embedding)
            shown.append(stimuli[rows[0]])
    return np.array(embeddings, np.float32), np.array(shown)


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

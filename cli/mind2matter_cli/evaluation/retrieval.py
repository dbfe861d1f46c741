"""Find the stimulus among all that the test showed, from the embedding alone."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mind2matter.settings import Settings
from mind2matter_cli.evaluation.held_out import HeldOut
from mind2matter_cli.evaluation.intervals import Bootstrap
from mind2matter_cli.evaluation.report import RetrievalReport, Scores
from mind2matter_encoder.model import Model
from mind2matter_encoder.sharpening import Sharpening
from mind2matter_encoder.training.stimulus_targets import embed_stimuli

AVERAGES = (1, 4, 20, 80)


def score_retrieval(
    model: Model, held: HeldOut, inputs: Mapping[str, np.ndarray], settings: Settings
) -> RetrievalReport:
    """Repetitions are averaged before they are encoded, as published THINGS-EEG2 scores do."""
    targets = embed_stimuli(held.stimuli, settings, model.card.embedding_kind)
    # A weak trial's embedding is little but the mean of the training targets, which would elect
    # the same candidate every time. So the candidates lose their part along that mean.
    usual = model.label_embeddings.mean(0)
    candidates = targets.embeddings - np.outer(targets.embeddings @ usual / (usual @ usual), usual)
    candidates /= np.linalg.norm(candidates, axis=1, keepdims=True).clip(1e-9)
    model = _unsharpened(model)

    averages: dict[int, Scores] = {}
    for size in AVERAGES:
        pools = held.pools(held.shown, size)
        shown = held.shown[pools[:, 0]]
        if len(set(shown)) < len(candidates):
            break
        resampler = Bootstrap(shown)  # repetitions of one stimulus share its difficulty
        averages[size] = {f"top-{top}": {} for top in (1, 5) if top < len(candidates)}
        for name, windows in inputs.items():
            evidence = model.read(windows[pools].mean(1))
            embeddings = np.array([model.pool(evidence[[n]]).embedding for n in range(len(pools))])
            likeness = embeddings @ candidates.T
            ranks = (likeness >= likeness[np.arange(len(pools)), shown, None]).sum(1)
            for score, by_condition in averages[size].items():
                by_condition[name] = resampler.rate(ranks <= int(score.removeprefix("top-")), shown)
    return RetrievalReport(
        target=targets.model,
        candidates=len(candidates),
        zero_shot=np.isin(held.labels, model.card.labels).mean() < 0.5,
        averages=averages,
    )


def _unsharpened(model: Model) -> Model:
    """The encoder's own embedding, since sharpening would take an average for a single trial."""
    if model.sharpening is None:
        return model
    same, none = np.eye(model.card.embedding_size), np.zeros(model.card.embedding_size)
    return replace(model, sharpening=Sharpening(model.sharpening.centre, same, none, same, none))

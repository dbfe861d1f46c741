"""Captions from EEG alone, beside captions that need no EEG."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path

import numpy as np

from mind2matter.errors import InputError, Mind2MatterError
from mind2matter.language_model import load_language_model
from mind2matter.settings import Settings
from mind2matter_captioner.captioner import Captioner
from mind2matter_cli.evaluation.held_out import HeldOut
from mind2matter_cli.evaluation.intervals import Bootstrap
from mind2matter_cli.evaluation.report import (
    CONSTANT,
    LABEL_ONLY,
    MODEL,
    NOISE,
    SHUFFLED,
    CaptionReport,
    Scores,
)
from mind2matter_cli.evaluation.settings import Judges
from mind2matter_cli.evaluation.text_metrics import TextMetrics
from mind2matter_encoder.decoder import Evidence
from mind2matter_encoder.model import Model


def choose_pools(held: HeldOut, size: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Up to `count` pools [pools, size] of one stimulus each, in random order."""
    pools = held.pools(held.shown, size)
    if not len(pools):
        raise InputError(
            "bad_option", f"--pool is {size}, but no run shows one stimulus that often. Lower it."
        )
    return rng.permutation(pools)[:count]


def score_captions(
    folder: Path,
    model: Model,
    held: HeldOut,
    evidence: Mapping[str, Evidence],
    pools: np.ndarray,
    settings: Settings,
    progress: Callable[[str, float], None],
) -> CaptionReport:
    """The prompt holds the decoded label. The true one reaches only the references."""
    metrics = TextMetrics(Judges().bertscore_model, settings.device)
    captioner = Captioner(folder, model.card, load_language_model(settings))
    captions: dict[str, list[str]] = {MODEL: [], SHUFFLED: [], NOISE: [], LABEL_ONLY: []}
    for number, rows in enumerate(pools):
        progress("captions", number / len(pools))
        for name in (MODEL, NOISE):
            pooled = model.pool(evidence[name][rows])
            label = model.card.labels[pooled.probabilities.argmax()]
            captions[name].append(_caption(captioner, pooled.embedding, label))
            if name == MODEL:
                captions[LABEL_ONLY].append(_template(label))

    stimuli = [held.stimuli[place] for place in held.shown[pools[:, 0]]]
    references = [stimulus.caption or _template(stimulus.label) for stimulus in stimuli]
    captions[SHUFFLED] = captions[MODEL][1:] + captions[MODEL][:1]  # the pools are in random order
    captions[CONSTANT] = [metrics.most_typical(references)] * len(pools)

    resampler = Bootstrap(held.units[pools[:, 0]])
    scores: Scores = defaultdict(dict)
    for name, written in captions.items():
        for score, estimate in metrics.score(written, references, resampler).items():
            scores[score][name] = estimate
    return CaptionReport(
        language_model=model.card.language_model,
        bertscore=metrics.bert.hash,
        bleu=f"sacreBLEU {version('sacrebleu')}, 13a tokens, lower case, no smoothing",
        pool=pools.shape[1],
        scores=scores,
        references=references,
        captions=captions,
    )


def _caption(captioner: Captioner, embedding: np.ndarray, label: str) -> str:
    """Empty where the language model says nothing or never stops: a miss, to be scored as one."""
    try:
        return captioner.caption(embedding.tolist(), label)
    except Mind2MatterError as error:
        if error.code not in ("empty_caption", "reply_truncated"):
            raise
        return ""


def _template(label: str) -> str:
    return f"{'An' if label[0].lower() in 'aeiou' else 'A'} {label}."

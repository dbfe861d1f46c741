"""ROUGE-1, BLEU and BERTScore in per cent, each by its standard library."""

import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import bert_score
import numpy as np
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics import BLEU
from transformers.utils import logging

from mind2matter.errors import UnavailableError
from mind2matter.hub import load_tokenizer
from mind2matter_cli.evaluation.intervals import Bootstrap
from mind2matter_cli.evaluation.report import Estimate

SIDES = ("precision", "recall", "F1")
ORDERS = 4
SETTING = "MIND2MATTER_BERTSCORE_MODEL"


class TextMetrics:
    """Scores captions against one reference each."""

    def __init__(self, bertscore_model: str, device: str) -> None:
        self.rouge = RougeScorer(["rouge1"])
        self.bleu = BLEU(lowercase=True, smooth_method="none", effective_order=True)
        self.bert = _load_bertscore(bertscore_model, device)

    def score(
        self, captions: Sequence[str], references: Sequence[str], resampler: Bootstrap
    ) -> dict[str, Estimate]:
        pairs = list(zip(captions, references, strict=True))
        rouge = np.array([self.rouge.score(truth, caption)["rouge1"] for caption, truth in pairs])
        sentences = [self.bleu.sentence_score(caption, [truth]) for caption, truth in pairs]
        counts = np.array([[*s.counts, *s.totals, s.sys_len, s.ref_len] for s in sentences])
        # The library cannot tokenise an empty caption, which earns 0 like an unrelated one.
        said = np.array(list(map(bool, captions)))
        sides = self.bert.score([caption or "." for caption in captions], list(references))
        bert = [side.numpy() * said for side in sides]

        scores = {}
        for side, values in zip(SIDES, rouge.T, strict=True):
            scores[f"ROUGE-1 {side}"] = resampler.mean(100 * values)
        for order in range(1, ORDERS + 1):
            scores[f"BLEU-{order}"] = resampler.estimate(partial(_corpus_bleu, counts, order))
        for side, values in zip(SIDES, bert, strict=True):
            scores[f"BERTScore {side}"] = resampler.mean(100 * values.astype(float))
        return scores

    def most_typical(self, references: Sequence[str]) -> str:
        """The reference that, said every time, earns the best ROUGE-1 F1."""
        sample = references[:: -(-len(references) // 200)]  # the search is quadratic
        return max(
            dict.fromkeys(sample),
            key=lambda one: sum(self.rouge.score(each, one)["rouge1"].fmeasure for each in sample),
        )


def _corpus_bleu(counts: np.ndarray, order: int, rows: np.ndarray) -> float:
    sums = counts[rows].sum(0).tolist()
    matched, possible = sums[:order], sums[ORDERS : ORDERS + order]
    return BLEU.compute_bleu(matched, possible, sums[-2], sums[-1], max_ngram_order=order).score


def _load_bertscore(model_id: str, device: str) -> bert_score.BERTScorer:
    """With the layer and the baseline that the library publishes for a model of this name."""
    known = bert_score.utils.model2layers
    name = model_id if model_id in known else Path(model_id).name
    baseline = Path(bert_score.__file__).parent / "rescale_baseline" / "en" / f"{name}.tsv"
    advice = f"Set {SETTING} to a hub id or a folder, or pass --captions 0."
    if not baseline.is_file():
        raise UnavailableError(
            "model_unavailable",
            f"BERTScore has no baseline for {name!r}; it has one for roberta-large and "
            f"distilbert-base-uncased, among others. {advice}",
        )
    logging.set_verbosity_error()  # it lists the masked-word head that BERTScore has no use for
    logging.disable_progress_bar()
    # It makes a tensor of the baseline's read-only array, and never writes to it.
    warnings.filterwarnings("ignore", "The given NumPy array is not writable", module="bert_score")
    load_tokenizer(model_id, SETTING)  # the library would go on with an empty vocabulary
    try:
        return bert_score.BERTScorer(
            model_id,
            known[name],
            device=device,
            lang="en",
            rescale_with_baseline=True,
            baseline_path=str(baseline),
        )
    except OSError as error:
        raise UnavailableError(
            "model_unavailable", f"Cannot load {model_id!r}: {error} {advice}"
        ) from error

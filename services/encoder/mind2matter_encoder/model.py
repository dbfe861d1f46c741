"""A trained model: an encoder with its calibration, from epochs to a verdict."""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError
from scipy.special import softmax

from mind2matter.model_folder import ENCODER_WEIGHTS, ModelCard, read_card, unloadable, write_card
from mind2matter.schemas.decoding import Verdict
from mind2matter_encoder.encoders import ENCODERS, encoder_class
from mind2matter_encoder.encoders.base import Encoder
from mind2matter_encoder.pooling import Pooling
from mind2matter_encoder.response import ResponseDetector
from mind2matter_encoder.sharpening import Sharpening
from mind2matter_encoder.tensors import Tensors, flatten, restore

DECODED = 0.9  # the least probability that there was a stimulus and that it bore the first label
NO_RESPONSE = 0.05  # the probability of a stimulus below which there was none


@dataclass(frozen=True)
class Evidence:
    """What each epoch says alone, before calibration. `evidence[rows]` selects epochs."""

    logits: np.ndarray  # [epochs, labels]
    embeddings: np.ndarray  # [epochs, embedding size]
    response: np.ndarray  # [epochs, labels]; zero where the model has no detector

    def __len__(self) -> int:
        return len(self.logits)

    def __getitem__(self, rows: np.ndarray | slice | list[int]) -> "Evidence":
        return Evidence(self.logits[rows], self.embeddings[rows], self.response[rows])


@dataclass(frozen=True)
class Pooled:
    """What viewings of one thing say together."""

    probabilities: np.ndarray  # [labels], in the card's order
    response_probability: float | None
    verdict: Verdict
    embedding: np.ndarray  # [embedding size], of unit length


@dataclass(frozen=True)
class Model:
    card: ModelCard
    encoder: Encoder
    pooling: Pooling
    label_embeddings: np.ndarray  # [labels, embedding size]
    sharpening: Sharpening | None  # None where the stimuli had nothing but labels
    detector: ResponseDetector | None  # None where no evoked response was found

    def read(self, windows: np.ndarray) -> Evidence:
        """The evidence in each preprocessed epoch."""
        logits, embeddings = self.encoder.encode(windows)
        response = self.detector.filters.apply(windows) if self.detector else np.zeros_like(logits)
        return Evidence(logits, embeddings, response)

    def trial_probabilities(self, evidence: Evidence) -> np.ndarray:
        """Calibrated probabilities [epochs, labels] of each epoch alone."""
        return softmax(evidence.logits.astype(float) * self.pooling.scale, 1)

    def pool(self, evidence: Evidence) -> Pooled:
        """Combine viewings of one thing."""
        probabilities = softmax(self.pooling.pool(evidence.logits))
        response = self.detector.probability(evidence.response) if self.detector else None
        if self.sharpening:
            worth = self.pooling.worth(len(evidence))
            embedding = self.sharpening.apply(evidence.embeddings.mean(0), worth)
        else:
            embedding = probabilities @ self.label_embeddings
        verdict = _verdict(probabilities.max(), 1.0 if response is None else response)
        return Pooled(probabilities, response, verdict, embedding / np.linalg.norm(embedding))

    def save(self, folder: Path) -> None:
        tensors = self.encoder.tensors()
        for name in ("pooling", "label_embeddings", "sharpening", "detector"):
            if (part := getattr(self, name)) is not None:
                tensors |= flatten(part, name)
        weights = safetensors.numpy.save(tensors)
        (folder / ENCODER_WEIGHTS).write_bytes(weights)
        digest = sha256(weights).hexdigest()
        write_card(folder, self.card.model_copy(update={"encoder_sha256": digest}))

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Load strictly: each weight is the card's own, is used, and fits the card's input."""
        card = read_card(folder)
        if card.encoder not in ENCODERS:
            raise unloadable(folder, f"its encoder {card.encoder!r} is none of {ENCODERS}")
        try:
            model = cls._restore(card, _read_weights(folder, card))
            model._try_out()
        except KeyError as error:
            raise unloadable(folder, f"{ENCODER_WEIGHTS} lacks the tensor {error}") from None
        except (ValueError, RuntimeError, SafetensorError) as error:
            raise unloadable(folder, f"its weights do not fit its card: {error}") from None
        return model

    @classmethod
    def _restore(cls, card: ModelCard, tensors: Tensors) -> Self:
        parts = {name.partition(".")[0] for name in tensors}
        model = cls(
            card,
            encoder_class(card.encoder).restore(card, tensors),
            restore(Pooling, tensors, "pooling"),
            tensors.pop("label_embeddings"),
            restore(Sharpening, tensors, "sharpening") if "sharpening" in parts else None,
            restore(ResponseDetector, tensors, "detector") if "detector" in parts else None,
        )
        if tensors:
            raise ValueError(f"nothing uses the tensor {min(tensors)!r}")
        return model

    def _try_out(self) -> None:
        """One epoch of noise, which also warms whatever a first request would wait for."""
        shape = 1, len(self.card.input.channels), self.card.input.samples
        pooled = self.pool(self.read(np.random.default_rng(0).standard_normal(shape, np.float32)))
        sizes = len(pooled.probabilities), len(pooled.embedding)
        if sizes != (len(self.card.labels), self.card.embedding_size):
            raise ValueError(f"they give {sizes[0]} labels and embeddings of size {sizes[1]}")
        if not np.isfinite([*pooled.probabilities, *pooled.embedding]).all():
            raise ValueError("they give NaN")


def _verdict(label_probability: float, response_probability: float) -> Verdict:
    if response_probability < NO_RESPONSE:
        return "no_response"
    return "decoded" if label_probability * response_probability >= DECODED else "uncertain"


def _read_weights(folder: Path, card: ModelCard) -> Tensors:
    path = folder / ENCODER_WEIGHTS
    if not path.is_file():
        raise unloadable(folder, f"it has no {ENCODER_WEIGHTS}")
    weights = path.read_bytes()
    if sha256(weights).hexdigest() != card.encoder_sha256:
        raise unloadable(folder, f"{ENCODER_WEIGHTS} is damaged, or belongs to another model")
    return safetensors.numpy.load(weights)

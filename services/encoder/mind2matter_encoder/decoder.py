"""An encoder with its calibration: from preprocessed epochs to a verdict."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax

from mind2matter.schemas.decoding import Verdict
from mind2matter_encoder.encoders.base import Encoder
from mind2matter_encoder.latency import advanced
from mind2matter_encoder.pooling import Pooling
from mind2matter_encoder.response import ResponseDetector
from mind2matter_encoder.sharpening import Sharpening

DECODED = 0.9  # the least probability that there was a stimulus and that it bore the first label
NO_RESPONSE = 0.05  # the probability of a stimulus below which there was none
CHUNK = 32  # epochs, each of which is read at every latency


@dataclass(frozen=True)
class Evidence:
    """What each epoch says alone, before calibration. `evidence[rows]` selects epochs."""

    logits: np.ndarray  # [epochs, latencies, labels]
    embeddings: np.ndarray  # [epochs, latencies, embedding size]
    response: np.ndarray  # like the logits; zero, and of one latency, where there is no detector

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
class Decoder:
    encoder: Encoder
    pooling: Pooling
    label_embeddings: np.ndarray  # [labels, embedding size]
    sharpening: Sharpening | None  # None where the stimuli had nothing but labels
    detector: ResponseDetector | None  # None where no evoked response was found

    def read(self, windows: np.ndarray) -> Evidence:
        """The evidence in each preprocessed epoch."""
        chunks = [self._read(windows[i : i + CHUNK]) for i in range(0, len(windows), CHUNK)]
        return Evidence(*map(np.concatenate, zip(*chunks, strict=True)))

    def trial_probabilities(self, evidence: Evidence) -> np.ndarray:
        """Calibrated probabilities [epochs, labels] of each epoch alone."""
        return self._weigh(evidence.logits, evidence.response, 1)[0]

    def pool(self, evidence: Evidence) -> Pooled:
        """Combine viewings of one thing, which share their run's latency."""
        probabilities, latencies, response = self._weigh(
            evidence.logits.mean(0), evidence.response.mean(0), len(evidence)
        )
        if self.sharpening:
            worth = self.pooling.worth(len(evidence))
            embedding = self.sharpening.apply(latencies @ evidence.embeddings.mean(0), worth)
        else:
            embedding = probabilities @ self.label_embeddings
        return Pooled(
            probabilities,
            float(response) if self.detector else None,
            _verdict(probabilities.max(), float(response)),
            embedding / np.linalg.norm(embedding),
        )

    def _read(self, windows: np.ndarray) -> list[np.ndarray]:
        lags = self.detector.latencies.lags if self.detector else np.zeros(1)
        moved = advanced(windows, lags).reshape(-1, *windows.shape[1:])
        logits, embeddings = self.encoder.encode(moved)
        response = self.detector.filters.apply(moved) if self.detector else np.zeros_like(logits)
        if not self.sharpening:
            embeddings = embeddings[:, :0]
        parts = logits, embeddings, response
        return [part.reshape(len(windows), len(lags), part.shape[1]) for part in parts]

    def _weigh(
        self, logits: np.ndarray, response: np.ndarray, count: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """From means [..., latencies, labels] over `count` viewings, the probabilities of each
        label, of each latency, and of a response."""
        given_latency = log_softmax(self.pooling.log_likelihoods(logits, count), -1)
        if not self.detector:
            return np.exp(given_latency[..., 0, :]), np.ones(1), np.ones(())
        latencies, present = self.detector.weigh(response, count)
        mixed = np.logaddexp.reduce(latencies[..., None] + given_latency, -2)
        # A pool settles the latency, so the correction for not knowing it fades.
        power = 1 + (self.detector.boldness - 1) / self.pooling.worth(count)
        return softmax(mixed * power, -1), np.exp(latencies), present


def _verdict(label_probability: float, response_probability: float) -> Verdict:
    if response_probability < NO_RESPONSE:
        return "no_response"
    return "decoded" if label_probability * response_probability >= DECODED else "uncertain"

"""An encoder with its calibration: from preprocessed epochs to a verdict."""

from dataclasses import dataclass

import numpy as np

from mind2matter.schemas.decoding import Verdict
from mind2matter_encoder.algebra import log_softmax
from mind2matter_encoder.encoders.base import Encoder
from mind2matter_encoder.latency import advanced
from mind2matter_encoder.pooling import Pooling
from mind2matter_encoder.response import ResponseDetector
from mind2matter_encoder.sharpening import Sharpening

DECODED = 0.9  # the least probability that there was a stimulus and that it bore the first label
NO_RESPONSE = 0.05  # the probability of a stimulus below which there was none
RULED_OUT = 1e-4  # the probability of a latency below which it is not worth reading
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

    def decode(self, windows: np.ndarray) -> Pooled:
        """`pool(read(windows))`, but skipping the latencies that the viewings rule out."""
        if not self.detector:
            return self.pool(self.read(windows))
        count, lags = len(windows), self.detector.latencies.lags
        latencies, response = self.detector.weigh(
            self.detector.filters.mean_at_lags(windows, lags), count
        )
        likely = latencies > np.log(RULED_OUT)
        logits, embeddings = self._encode(windows, lags[likely])
        return self._pooled(logits.mean(0), embeddings.mean(0), latencies[likely], response, count)

    def read(self, windows: np.ndarray) -> Evidence:
        """The evidence in each preprocessed epoch, to be pooled in any number of ways."""
        if not self.detector:
            logits, embeddings = self._encode(windows, np.zeros(1))
            return Evidence(logits, embeddings, np.zeros_like(logits))
        lags, filters = self.detector.latencies.lags, self.detector.filters
        response = np.concatenate([filters.at_lags(chunk, lags) for chunk in _chunks(windows)])
        return Evidence(*self._encode(windows, lags), response)

    def trial_probabilities(self, evidence: Evidence) -> np.ndarray:
        """Calibrated probabilities [epochs, labels] of each epoch alone."""
        return self._probabilities(evidence.logits, self._weigh(evidence.response, 1)[0], 1)

    def pool(self, evidence: Evidence) -> Pooled:
        """Combine viewings of one thing, which share their run's latency."""
        latencies, response = self._weigh(evidence.response.mean(0), len(evidence))
        logits, embeddings = evidence.logits.mean(0), evidence.embeddings.mean(0)
        return self._pooled(logits, embeddings, latencies, response, len(evidence))

    def _encode(self, windows: np.ndarray, lags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Logits and embeddings [epochs, lags, ...]. Only sharpening needs the embeddings."""
        logits, embeddings = [], []
        for chunk in _chunks(windows):
            encoded = self.encoder.encode(advanced(chunk, lags).reshape(-1, *chunk.shape[1:]))
            size = encoded.embeddings.shape[1] if self.sharpening else 0
            logits.append(encoded.logits.reshape(len(chunk), len(lags), -1))
            embeddings.append(encoded.embeddings[:, :size].reshape(len(chunk), len(lags), size))
        return np.concatenate(logits), np.concatenate(embeddings)

    def _weigh(self, mean_response: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The log probability of each latency, and the probability of a response."""
        if self.detector:
            return self.detector.weigh(mean_response, count)
        return np.zeros(1), np.ones(())

    def _probabilities(self, logits: np.ndarray, latencies: np.ndarray, count: int) -> np.ndarray:
        """From means [..., latencies, labels] over `count` viewings, and `_weigh`'s latencies."""
        given_latency = log_softmax(self.pooling.log_likelihoods(logits, count))
        mixed = np.logaddexp.reduce(latencies[..., None] + given_latency, -2)
        if self.detector:  # a pool settles the latency, so the correction for not knowing it fades
            mixed *= 1 + (self.detector.boldness - 1) / self.pooling.worth(count)
        return np.exp(log_softmax(mixed))

    def _pooled(
        self,
        logits: np.ndarray,
        embeddings: np.ndarray,
        latencies: np.ndarray,
        response: np.ndarray,
        count: int,
    ) -> Pooled:
        probabilities = self._probabilities(logits, latencies, count)
        if self.sharpening:
            worth = self.pooling.worth(count)
            embedding = self.sharpening.apply(np.exp(latencies) @ embeddings, worth)
        else:
            embedding = probabilities @ self.label_embeddings
        return Pooled(
            probabilities,
            float(response) if self.detector else None,
            _verdict(probabilities.max(), float(response)),
            embedding / np.linalg.norm(embedding),
        )


def _chunks(windows: np.ndarray) -> list[np.ndarray]:
    return [windows[start : start + CHUNK] for start in range(0, len(windows), CHUNK)]


def _verdict(label_probability: float, response_probability: float) -> Verdict:
    if response_probability < NO_RESPONSE:
        return "no_response"
    return "decoded" if label_probability * response_probability >= DECODED else "uncertain"

"""The one interface of every encoder."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from mind2matter.model_folder import ModelCard, Recipe
from mind2matter_encoder.tensors import Tensors, flatten, restore
from mind2matter_encoder.trials import Trials

PREFIX = "encoder"


class Encoded(NamedTuple):
    """An encoder's raw output. Calibration gives it its scale."""

    logits: np.ndarray  # [epochs, labels], as if all labels were equally common
    embeddings: np.ndarray  # [epochs, embedding size]


@dataclass(frozen=True)
class Fitting:
    """How to fit. Only networks need more than the name."""

    name: str
    recipe: Recipe = field(default_factory=Recipe)
    device: str = "cpu"
    validation: Trials | None = None  # to stop on; by default a part of the training trials
    checkpoint: Path | None = None
    report: Callable[[str], None] = lambda _: None


class Encoder(ABC):
    """Preprocessed epochs in, label evidence and embeddings out."""

    @classmethod
    @abstractmethod
    def fit(cls, trials: Trials, fitting: Fitting) -> Self:
        """Learn from `trials`."""

    @abstractmethod
    def encode(self, windows: np.ndarray) -> Encoded:
        """Encode each of [epochs, channels, samples] alone."""

    def tensors(self) -> Tensors:
        return flatten(self, PREFIX)

    @classmethod
    def restore(cls, card: ModelCard, tensors: Tensors) -> Self:
        """Rebuild the encoder, removing its weights from `tensors`."""
        return restore(cls, tensors, PREFIX)

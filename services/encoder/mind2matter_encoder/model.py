"""A decoder with its card, as a model folder holds them."""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from mind2matter.model_folder import ENCODER_WEIGHTS, ModelCard, read_card, unloadable, write_card
from mind2matter_encoder.decoder import Decoder
from mind2matter_encoder.encoders import ENCODERS, encoder_class
from mind2matter_encoder.pooling import Pooling
from mind2matter_encoder.response import ResponseDetector
from mind2matter_encoder.sharpening import Sharpening
from mind2matter_encoder.tensors import Tensors, flatten, restore


@dataclass(frozen=True)
class Model(Decoder):
    card: ModelCard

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
            encoder_class(card.encoder).restore(card, tensors),
            restore(Pooling, tensors, "pooling"),
            tensors.pop("label_embeddings"),
            restore(Sharpening, tensors, "sharpening") if "sharpening" in parts else None,
            restore(ResponseDetector, tensors, "detector") if "detector" in parts else None,
            card,
        )
        if tensors:
            raise ValueError(f"nothing uses the tensor {min(tensors)!r}")
        return model

    def _try_out(self) -> None:
        """One epoch of noise, which also warms whatever a first request would wait for."""
        shape = 1, len(self.card.input.channels), self.card.input.samples
        pooled = self.decode(np.random.default_rng(0).standard_normal(shape, np.float32))
        sizes = len(pooled.probabilities), len(pooled.embedding)
        if sizes != (len(self.card.labels), self.card.embedding_size):
            raise ValueError(f"they give {sizes[0]} labels and embeddings of size {sizes[1]}")
        if not np.isfinite([*pooled.probabilities, *pooled.embedding]).all():
            raise ValueError("they give NaN")


def _read_weights(folder: Path, card: ModelCard) -> Tensors:
    path = folder / ENCODER_WEIGHTS
    if not path.is_file():
        raise unloadable(folder, f"it has no {ENCODER_WEIGHTS}")
    weights = path.read_bytes()
    if sha256(weights).hexdigest() != card.encoder_sha256:
        raise unloadable(folder, f"{ENCODER_WEIGHTS} is damaged, or belongs to another model")
    return safetensors.numpy.load(weights)

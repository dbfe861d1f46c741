"""What a language model offers, wherever it runs. All decoding is greedy."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch

from mind2matter.errors import InputError, Mind2MatterError
from mind2matter.language_model.vocabulary import Chat, Vocabulary


@dataclass(frozen=True)
class SoftPrompt:
    """A whole prompt, chat template included: fixed tokens, then embeddings."""

    prefix: tuple[int, ...]
    embeddings: torch.Tensor  # [tokens, hidden]

    def __post_init__(self) -> None:
        # One NaN breaks a vLLM server until it restarts. Half is the narrowest type it may run in.
        if not self.embeddings.half().isfinite().all():
            raise InputError(
                "bad_embedding",
                "embedding: its soft prompt is not finite, so the language model was not asked. "
                "Send the embedding that the encoder gave; if this is it, train the model again.",
            )


class LanguageModel(ABC):
    """A frozen causal language model. Every method may be called from several threads."""

    name: str

    @property
    @abstractmethod
    def vocabulary(self) -> Vocabulary:
        """Its tokenizer and input embeddings."""

    def nearest_tokens(self, embeddings: torch.Tensor) -> list[int]:
        """The token closest to each embedding [n, hidden], or none where that is costly to find."""
        return []

    @abstractmethod
    def write(self, prompt: SoftPrompt, max_tokens: int, guess: Sequence[int] = ()) -> str:
        """One line that follows the prompt. A good `guess` saves time and changes nothing."""

    @abstractmethod
    def choose(self, prompt: SoftPrompt, options: Sequence[str]) -> str:
        """The one of `options` that follows the prompt; no other text can come back."""

    @abstractmethod
    def answer(self, chat: Chat, schema: dict[str, Any], max_tokens: int) -> str:
        """A reply in JSON. Only vLLM enforces the schema, so the caller validates it."""

    def truncated(self, max_tokens: int) -> Mind2MatterError:
        """The error for a reply that did not end."""
        return Mind2MatterError(
            "reply_truncated",
            f"The reply of {self.name} was cut off, at {max_tokens} tokens or at the end of its "
            "context. Use a more capable language model, or raise vLLM's --max-model-len.",
        )

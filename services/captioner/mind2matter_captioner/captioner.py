"""Embedding and predicted label in, caption out."""

import re
from collections.abc import Sequence
from pathlib import Path

import torch

from mind2matter.errors import InputError, Mind2MatterError
from mind2matter.language_model import LanguageModel
from mind2matter.model_folder import MAPPER_WEIGHTS, ModelCard
from mind2matter.words.phrases import singular
from mind2matter_captioner.mapper import BASE_MAPPER, Mapper, base_mapper_joins, load_mapper
from mind2matter_captioner.prompt import ARTICLE, CaptionPrompt, plain_label

MAX_TOKENS = 96
# Where the first letter doesn't tell: a unicorn, an hourglass, an MRI scanner, an 8.
EITHER_ARTICLE = re.compile(r"(?i:u[^mnp]|uni|eu|ewe|one|hour|heir|\d)|[A-Z]([^a-z]|$)")


class Captioner:
    """One model folder's mapper, in front of the frozen language model."""

    def __init__(self, folder: Path, card: ModelCard, language_model: LanguageModel) -> None:
        self.card = card
        self.language_model = language_model
        self.prompt = CaptionPrompt(language_model.vocabulary)
        sizes = card.embedding_size, language_model.vocabulary.matrix.shape[1]
        self.mapper: Mapper | None = None
        if card.captioned:
            self.mapper = load_mapper(folder / MAPPER_WEIGHTS, *sizes)
        elif base_mapper_joins(card.embedding_target, card.language_model):
            self.mapper = load_mapper(BASE_MAPPER, *sizes)

    def caption(self, embedding: Sequence[float], label: str) -> str:
        """One sentence. A model trained on labels alone can say no more than the label."""
        soft, words = self.soft_tokens(embedding), plain_label(label)
        if not words:
            raise InputError("bad_label", f"label: {label!r} has no word in it.")
        if not self.card.captioned:
            return self.language_model.choose(self.prompt.fill(soft, words), bare_captions(words))
        words = words if self.card.label_in_prompt else ""
        prompt = self.prompt.fill(soft, words)
        guess = self.prompt.guess(self.language_model.nearest_tokens(soft), words)
        if caption := self.language_model.write(prompt, MAX_TOKENS, guess):
            return caption
        raise Mind2MatterError(
            "empty_caption", f"{self.language_model.name} wrote no caption. Train the model again."
        )

    def warm_up(self) -> None:
        """Fill the prefix cache, and find out now whether the model takes soft prompts."""
        soft = self.soft_tokens([1.0] * self.card.embedding_size)
        self.language_model.choose(self.prompt.fill(soft, "house"), bare_captions("house"))

    @torch.no_grad()
    def soft_tokens(self, embedding: Sequence[float]) -> torch.Tensor:
        """The mapper's tokens; none for labels alone under a pair that has no base mapper."""
        if len(embedding) != self.card.embedding_size:
            raise InputError(
                "bad_embedding",
                f"embedding: it has {len(embedding)} numbers, and this model's encoder gives "
                f"{self.card.embedding_size}.",
            )
        if self.mapper is None:
            return self.language_model.vocabulary.embed([])
        return self.mapper(torch.tensor(embedding, dtype=torch.float32))


def bare_captions(label: str) -> list[str]:
    """Every caption that adds nothing to a label but an article that suits its spelling."""
    alone, lower = f"{label[0].upper()}{label[1:]}.", label.lower()
    last = lower.split()[-1]
    if singular(last) != last or ARTICLE.match(label):
        return [alone]
    if EITHER_ARTICLE.match(label):
        return [f"A {label}.", f"An {label}.", alone]
    return [f"{'An' if lower[0] in 'aeiou' else 'A'} {label}.", alone]

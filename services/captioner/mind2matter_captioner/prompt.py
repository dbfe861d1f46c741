"""The chat prompt, in which the soft tokens stand on both sides of the predicted label.

Its examples show a frozen model how notes ("red car on a road") become a caption. So the mapper
has only to supply the words around the label, and any label is copied, seen in training or not.
"""

import re

import torch

from mind2matter.language_model import SoftPrompt
from mind2matter.language_model.vocabulary import Vocabulary
from mind2matter_captioner.mapper import TOKENS

EXAMPLES = (
    *("Caption: red car on a road", "A red car on a road."),
    *("Caption: scissors", "Scissors."),
    *("Caption: old oak tree", "An old oak tree."),
)
BEFORE_LABEL = 3  # of the soft tokens
ARTICLE = re.compile(r"(an?|the)\s+", re.IGNORECASE)


class CaptionPrompt:
    """The prompt in one language model's tokens."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        head, tail = vocabulary.render([*EXAMPLES, "Caption:\0"]).split("\0")
        self.prefix = tuple(vocabulary.encode(head, template=True))
        self._tail = vocabulary.encode(tail, template=True)
        self._blank = vocabulary.encode("a ")[-1]  # fills the places that a caption leaves empty

    def fill(self, soft: torch.Tensor, label: str) -> SoftPrompt:
        """The prompt for soft tokens [TOKENS, hidden] and a label, which may be empty."""
        before, after = soft[:BEFORE_LABEL], soft[BEFORE_LABEL:]
        words, tail = self.vocabulary.embed(self._words(label)), self.vocabulary.embed(self._tail)
        return SoftPrompt(self.prefix, torch.cat([before, words, after, tail]))

    def notes(self, caption: str, label: str) -> list[int]:
        """The words that would best stand for the soft tokens: the caption, less its label."""
        text = ARTICLE.sub("", caption, count=1) if ARTICLE.match(caption) else caption
        text = text.rstrip(".")
        if found := label and re.search(rf"\b{re.escape(label)}\b", text, re.IGNORECASE):
            before = self._words(text[: found.start()])[-BEFORE_LABEL:]
            after = self._words(text[found.end() :])
            tokens = [self._blank] * (BEFORE_LABEL - len(before)) + before + after
        else:
            tokens = self._words(text)
        return (tokens + [self._blank] * TOKENS)[:TOKENS]

    def guess(self, soft: torch.Tensor, label: str) -> list[int]:
        """The likely caption, read off the words that the soft tokens are closest to."""
        tokens = self.vocabulary.nearest(soft)
        tokens[BEFORE_LABEL:BEFORE_LABEL] = self._words(label)
        notes = self.vocabulary.decode([token for token in tokens if token != self._blank])
        article = "An" if notes.lower().startswith(tuple("aeiou")) else "A"
        return self.vocabulary.encode(f"{article} {notes}.")

    def _words(self, text: str) -> list[int]:
        """Tokens for text that follows other words."""
        return self.vocabulary.encode(f" {text.strip()}") if text.strip() else []


def plain_label(label: str) -> str:
    """A label as words: 'coffee_mug' is a coffee mug."""
    return " ".join(label.replace("_", " ").split()).rstrip(".")

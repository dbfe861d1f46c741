"""The chat prompt, in which the soft tokens stand on both sides of the predicted label.

Its examples show a frozen model how notes ("red car on a road") become a caption. So the mapper
has only to supply the words around the label, and the label need not be one it was trained on.
"""

import re
from collections.abc import Iterable

import torch

from mind2matter.language_model import SoftPrompt
from mind2matter.language_model.vocabulary import Vocabulary
from mind2matter_captioner.mapper import TOKENS

EXAMPLES = (
    *("Caption: red car on a road", "A red car on a road."),
    *("Caption: scissors", "Scissors."),
    *("Caption: old oak tree", "An old oak tree."),
)
BEFORE_LABEL = 3  # of every TOKENS soft tokens
MOST_TOKENS = 4 * TOKENS
ARTICLE = re.compile(r"^(an?|the)\s+", re.IGNORECASE)


class CaptionPrompt:
    """The prompt in one language model's tokens."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        head, tail = vocabulary.render([*EXAMPLES, "Caption:\0"]).split("\0")
        self.prefix = tuple(vocabulary.encode(head, template=True))
        self._tail = vocabulary.encode(tail, template=True)
        self._blank = vocabulary.encode("a ")[-1]  # fills the places that a caption leaves empty

    def fill(self, soft: torch.Tensor, label: str) -> SoftPrompt:
        """The prompt for soft tokens [n, hidden] and a label, which may be empty."""
        before, after = soft.tensor_split([_before_label(len(soft))])
        words, tail = self.vocabulary.embed(self._words(label)), self.vocabulary.embed(self._tail)
        return SoftPrompt(self.prefix, torch.cat([before, words, after, tail]))

    def tokens_needed(self, pairs: Iterable[tuple[str, str]]) -> int:
        """How many soft tokens give each word of some captions, less their labels, a place."""
        sides = [self._around_label(caption, label) for caption, label in pairs]
        for count in range(TOKENS, MOST_TOKENS, TOKENS):
            room = _before_label(count)
            if all(len(before) <= room and len(after) <= count - room for before, after in sides):
                return count
        return MOST_TOKENS

    def notes(self, caption: str, label: str, count: int) -> list[int]:
        """The words that would best stand for `count` soft tokens."""
        before, after = self._around_label(caption, label)
        blanks = [self._blank] * count
        return [*(blanks + before)[-_before_label(count) :], *after, *blanks][:count]

    def guess(self, nearest: list[int], label: str) -> list[int]:
        """The likely caption, read off the tokens that the soft tokens are `nearest` to."""
        place = _before_label(len(nearest))
        tokens = [*nearest[:place], *self._words(label), *nearest[place:]]
        notes = self.vocabulary.decode([token for token in tokens if token != self._blank])
        article = "An" if notes.lower().startswith(tuple("aeiou")) else "A"
        return self.vocabulary.encode(f"{article} {notes}.")

    def _around_label(self, caption: str, label: str) -> tuple[list[int], list[int]]:
        """A caption's tokens before its label and after it. Without the label, all come after."""
        text = ARTICLE.sub("", caption).rstrip(".")
        if found := label and re.search(rf"\b{re.escape(label)}\b", text, re.IGNORECASE):
            return self._words(text[: found.start()]), self._words(text[found.end() :])
        return [], self._words(text)

    def _words(self, text: str) -> list[int]:
        """Tokens for text that follows other words."""
        return self.vocabulary.encode(f" {text.strip()}") if text.strip() else []


def plain_label(label: str) -> str:
    """A label as words: 'coffee_mug' is a coffee mug."""
    return " ".join(label.replace("_", " ").split()).rstrip(".")


def _before_label(count: int) -> int:
    return count // TOKENS * BEFORE_LABEL

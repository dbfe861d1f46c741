"""The pieces that a caption is cut into."""

from dataclasses import dataclass, field
from typing import Literal

from mind2matter.words.phrases import singular
from mind2matter_layout.grammar import lexicon, nouns

Role = Literal["joiner", "break", "relative", "pronoun", "mutual", "negation"]


@dataclass
class Noun:
    """A noun phrase: 'two small red cars'."""

    determiners: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    count: int | None = None  # where the caption gives one
    of: "Noun | None" = None  # in "a cup of tea", the tea

    @property
    def head(self) -> str:
        return singular(self.words[-1]) if self.words else ""

    @property
    def plural(self) -> bool:
        if self.words[-1:] == ["glasses"]:  # spectacles, unless they are counted or for a drink
            several = (self.count or 0) > 1 or self.has(lexicon.words("some several few many"))
            return several or not nouns.STUFF.isdisjoint(self.words)
        if nouns.SAME_IN_PLURAL.intersection(self.words[-1:]):
            return self.has(lexicon.words("some several few many"))
        return bool(self.words) and self.words[-1] not in (self.head, *nouns.PLURAL_ONLY)

    @property
    def single(self) -> bool:
        """Whether its determiners say that there is one: 'a', but not 'a few' or 'a dozen'."""
        if self.count is not None:
            return self.count == 1
        return not lexicon.SINGULAR_DETERMINERS.isdisjoint(self.determiners[-1:])

    @property
    def bare(self) -> bool:
        """Whether it is worded like a substance: 'with mustard'."""
        return not (self.determiners or self.count or self.plural)

    @property
    def text(self) -> str:
        return " ".join(
            [*self.determiners, *self.words, *(["of", self.of.text] if self.of else [])]
        )

    def has(self, determiners: frozenset[str]) -> bool:
        return not determiners.isdisjoint(self.determiners)


@dataclass(frozen=True)
class Verb:
    """A verb with its auxiliaries: 'is being ridden'."""

    lemma: str
    finite: bool  # "sits" and "is sitting", but not "sitting"
    passive: bool


@dataclass(frozen=True)
class Preposition:
    """One word or several: 'to the left of'."""

    text: str
    sense: str  # a value of `lexicon.PREPOSITIONS`

    @property
    def complete(self) -> bool:
        """Whether it takes no noun, like 'in the background'."""
        return self.text.rpartition(" ")[2] in lexicon.PLACES

    @property
    def both_sides(self) -> bool:
        return self.text.startswith(("on each side", "on either side", "on both sides"))


@dataclass(frozen=True)
class Link:
    """Punctuation, a conjunction or a pronoun."""

    role: Role
    text: str = ""


Phrase = Noun | Verb | Preposition | Link


def is_link(phrase: Phrase, role: Role) -> bool:
    return isinstance(phrase, Link) and phrase.role == role


def is_finite(phrase: Phrase) -> bool:
    return isinstance(phrase, Verb) and phrase.finite

"""Cut a caption into noun phrases, verbs, prepositions and the words that join them."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Literal

from lemminflect import getAllLemmas

from mind2matter.words.colours import COLOURS
from mind2matter.words.phrases import singular
from mind2matter_layout import lexicon
from mind2matter_layout.nouns import listed

LONGEST_PREPOSITION = max(len(phrase.split()) for phrase in lexicon.PREPOSITIONS)
ARTICLES = lexicon.DETERMINERS | lexicon.NUMBERS.keys()
LINKS: dict[frozenset[str], Literal["joiner", "break", "relative", "pronoun"]] = {
    lexicon.JOINERS: "joiner",
    lexicon.BREAKS: "break",
    lexicon.RELATIVES: "relative",
    lexicon.PRONOUNS: "pronoun",
}


@dataclass
class Noun:
    """A noun phrase: 'two small red cars'."""

    determiners: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    count: int | None = None  # where the caption gives one
    of: "Noun | None" = None  # in "a cup of tea", the tea
    joined: bool = False  # whether it follows "and"

    @property
    def head(self) -> str:
        return singular(self.words[-1]) if self.words else ""

    @property
    def plural(self) -> bool:
        if self.words[-1:] == ["glasses"]:  # spectacles, unless they are counted or for a drink
            return (self.count or 0) > 1 or not lexicon.STUFF.isdisjoint(self.words)
        return bool(self.words) and self.words[-1] not in (self.head, *lexicon.PLURAL_ONLY)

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
    text: str
    sense: str  # a key of `lexicon.PREPOSITIONS`


@dataclass(frozen=True)
class Link:
    role: Literal["joiner", "break", "relative", "pronoun", "mutual"]
    text: str = ""


Phrase = Noun | Verb | Preposition | Link


def split_caption(caption: str) -> list[str]:
    """Lower-case words, with their hyphens and apostrophes, and punctuation."""
    text = unicodedata.normalize("NFKC", caption).lower().replace("’", "'")
    text = re.sub(r"\b(there|it|that|here)'s\b", r"\1 is", text)
    return re.findall(r"\d+(?:[.,]\d+)+|[^\W_]+(?:['-]+[^\W_]+)*|[,.;:!?&]", text)


def read_phrases(words: list[str]) -> list[Phrase]:
    """The phrases of a caption, without its adverbs."""
    phrases: list[Phrase] = []
    rest = list(words)
    while rest:
        before = phrases[-1] if phrases else Link("break")
        if phrase := _take_phrase(rest, before):
            phrases.append(phrase)
    return phrases


def is_adjective(word: str) -> bool:
    """Whether a word describes things and doesn't name one. An orange is a thing."""
    classes = getAllLemmas(word)
    return not listed(word) and (word in COLOURS or "ADJ" in classes or set(classes) == {"VERB"})


def _take_phrase(rest: list[str], before: Phrase) -> Phrase | None:
    word = rest[0]
    if rest[:2] in (["each", "other"], ["one", "another"]):
        del rest[:2]
        return Link("mutual")
    if text := _preposition(rest):
        del rest[: len(text.split())]
        return Preposition(text, lexicon.PREPOSITIONS[text])
    if word == "her" and not _is_open(rest[1:]):
        return Link("pronoun", rest.pop(0))
    for members, role in LINKS.items():
        if word in members:
            return Link(role, rest.pop(0))
    if word in lexicon.AUXILIARIES or rest[1:2] in (["been"], ["be"]) or _starts_verb(rest, before):
        return _take_verb(rest)
    if _is_adverb(word) and word not in ARTICLES:
        del rest[0]
        return None
    return _take_noun(rest, joined=before == Link("joiner", "and"))


def _preposition(rest: list[str]) -> str | None:
    for length in range(min(LONGEST_PREPOSITION, len(rest)), 0, -1):
        text = " ".join(rest[:length])
        # "In the front garden" and "on its left leg" go on to a noun of their own.
        cut_short = length > 2 and rest[length - 1] in ("left", "right", "front", "back")
        following = rest[length : length + 1]
        if text in lexicon.PREPOSITIONS and not (
            cut_short and _is_open(following) and not _is_action(following[0])
        ):
            return text
    return None


def _starts_verb(rest: list[str], before: Phrase) -> bool:
    word = rest[0]
    if not _lemma(word) or _is_adverb(word):
        return False
    if isinstance(before, Noun):  # the noun phrase would have taken the word otherwise
        return word not in COLOURS and not is_compound(rest[:2])
    if isinstance(before, Preposition):  # "on top sits a bird", but "on painted boards"
        return not _is_open(rest[1:]) and not listed(word) and not _is_noun(word)
    if isinstance(before, Link) and before.role in ("relative", "pronoun", "mutual"):
        return True
    if listed(word) or is_compound(rest[:2]) or word in COLOURS:
        return False
    if _is_open(rest[1:]):  # "running shoes lie", but "and eating bamboo"
        return _is_action(word) and word.endswith(("ing", "s")) and before != Link("break")
    return _is_action(word) or not _is_noun(word) or _is_participle(word)


def _take_verb(rest: list[str]) -> Verb:
    helped = False
    while rest[0] in lexicon.AUXILIARIES or rest[1:2] in (["been"], ["be"]):
        helped |= rest.pop(0) != "being"
        while rest and _is_adverb(rest[0]) and not _preposition(rest):
            del rest[0]
        if not (rest and (rest[0] in lexicon.AUXILIARIES or _continues_verb(rest))):
            return Verb("be", finite=helped, passive=False)
    word = rest.pop(0)
    lemma = _lemma(word) or word
    participle = _is_participle(word) and word not in ("sat", "stood", "lay", "flew", "rode")
    passive = participle and not word.endswith("ing")
    return Verb(lemma, finite=helped or not participle, passive=passive)


def _continues_verb(rest: list[str]) -> bool:
    word = rest[0]
    if _preposition(rest) or is_compound(rest[:2]):
        return False
    return word in ("set", "put") or (_is_participle(word) and not listed(word))


def _take_noun(rest: list[str], joined: bool = False) -> Noun:
    noun = Noun(joined=joined)
    while rest and (rest[0] in ARTICLES or _is_number(rest[0])):
        word = rest.pop(0)
        noun.determiners.append(word)
        if word in lexicon.NUMBERS or _is_number(word):
            number = int(word.replace(",", "")) if _is_number(word) else lexicon.NUMBERS[word]
            noun.count = number * (noun.count or 1)
    while rest and _continues_noun(noun, rest):
        if (word := rest.pop(0)) != ",":
            noun.words.append(word)
    if rest[:1] == ["of"] and rest[1:] and (_is_open(rest[1:]) or rest[1] in ARTICLES):
        del rest[0]
        noun.of = _take_noun(rest)
    return noun


def _continues_noun(noun: Noun, rest: list[str]) -> bool:
    word = rest[0]
    if not noun.words:
        alone = noun.determiners[-1:] == ["one"] or noun.has(frozenset(["another", "both"]))
        if alone and (
            not _is_open(rest) or (_is_action(word) and not listed(word) and not _is_open(rest[1:]))
        ):
            return False
        return word[0].isalnum() and word not in lexicon.AUXILIARIES and rest[:1] != ["of"]
    last = noun.words[-1]
    if word in (",", "and"):  # "a small, black and white cat", but "an orange and bananas"
        after = rest[2:] if rest[1:2] == ["and"] else rest[1:]
        described = is_adjective(last) or last in COLOURS
        return (
            described
            and _is_open(after)
            and (
                is_adjective(after[0]) or after[0] in COLOURS or (word == "," and not listed(last))
            )
        )
    if word in ("one", "ones") or last == "and":
        return last == "and" or (is_adjective(last) or last in COLOURS or last == "other")
    if is_compound([last, word]) or (
        is_compound(rest[:2]) and noun.count in (None, 1) and not noun.plural
    ):
        return True
    if not _is_open(rest) or rest[1:2] in (["been"], ["be"]):
        return False
    if last.endswith("'s") or not (_is_noun(last) or last == "other"):
        return True
    if _is_adverb(word):  # "a dog back on its mat", but "a horse back" and "a small back garden"
        return is_adjective(last) and word in lexicon.PARTS
    if _lemma(word) and word not in COLOURS:
        return not _is_predicate(noun, rest)
    return _is_noun(word) or _is_open(rest[1:]) or is_adjective(last)


def _is_predicate(noun: Noun, rest: list[str]) -> bool:
    """Whether a word that may be a verb is one, after words that may be a whole noun phrase."""
    word, last, more = rest[0], noun.words[-1], _is_open(rest[1:]) and not _is_adverb(rest[1])
    if noun.plural:
        return True
    if _is_participle(word) and not listed(word):
        if more:  # "a steel cooking pot" and "a red folding chair", but "a panda eating bamboo"
            return (
                not is_adjective(last)
                and last not in COLOURS
                and (_is_action(word) or not listed(rest[1]) or rest[1] != singular(rest[1]))
            )
        return not (is_adjective(last) and _is_noun(word) and not _is_action(word))
    if not _is_noun(word):
        return not (more and is_adjective(last))
    one = noun.has(lexicon.SINGULAR_DETERMINERS) and noun.count is None or noun.count == 1
    one &= noun.determiners[-1:] != ["few"]
    if is_adjective(last) or last in COLOURS:  # "a red sports car", but "an orange sits"
        return one and word != singular(word) and not more and word not in lexicon.PLURAL_ONLY
    belongs = singular(word) in lexicon.PARTS | lexicon.SETTINGS
    if word != singular(word) and word not in lexicon.PLURAL_ONLY:  # "flower pots", "cow grazes"
        if one or noun.count:
            return one
        if rest[1:2] in (["a"], ["an"], ["the"]):
            return True
        placed = _is_action(word) and (noun.determiners[:1] == ["the"] or not listed(word))
        return placed or bool(listed(last) and not listed(word) and not belongs)
    # Only a plural subject takes this form: "a cat and a dog play", but "a bus stop".
    plural = noun.joined or not one
    return (
        plural
        and _is_action(word)
        and bool(listed(last))
        and not belongs
        and (word == "stand" or not listed(word))
    )


def _is_open(rest: list[str]) -> bool:
    """Whether the next word is of an open class: a noun, adjective, verb or adverb."""
    return (
        bool(rest)
        and rest[0] not in ARTICLES | lexicon.AUXILIARIES
        and not any(rest[0] in members for members in LINKS)
        and not _is_number(rest[0])
        and not _preposition(rest)
    )


def is_compound(words: list[str]) -> bool:
    return len(words) > 1 and words[1].isalpha() and bool(listed(" ".join(words)))


def _is_number(word: str) -> bool:
    return bool(re.fullmatch(r"[0-9]+(,[0-9]{3})*", word))


def _is_noun(word: str) -> bool:
    """An unknown word is taken for a noun, unless a hyphen makes it a modifier."""
    classes = getAllLemmas(word)
    unknown = not classes and not re.search(r"-.*(ed|ing)$", word)
    return bool(listed(word)) or "NOUN" in classes or unknown


def _is_adverb(word: str) -> bool:
    classes = getAllLemmas(word)
    return word in lexicon.FILLERS or ("ADV" in classes and not classes.keys() & {"NOUN", "ADJ"})


def _is_action(word: str) -> bool:
    return _lemma(word) in lexicon.ACTIONS


def _is_participle(word: str) -> bool:
    lemma = _lemma(word)
    return bool(lemma) and word != lemma and not word.endswith("s")


def _lemma(word: str) -> str:
    """The verb that a word is a form of, or nothing."""
    return "".join(getAllLemmas(word).get("VERB", ())[:1])

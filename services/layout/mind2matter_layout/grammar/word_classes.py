"""What a word can be. A function that takes `rest` asks about the first of those words."""

import re
from functools import lru_cache

from lemminflect import getAllLemmas

from mind2matter.words.colours import COLOURS
from mind2matter_layout.grammar import lexicon, nouns
from mind2matter_layout.sizes import listed

LONGEST_PREPOSITION = max(len(phrase.split()) for phrase in lexicon.PREPOSITIONS)
CLOSED = (
    lexicon.ARTICLES
    | lexicon.AUXILIARIES
    | lexicon.JOINERS
    | lexicon.BREAKS
    | lexicon.RELATIVES
    | lexicon.PRONOUNS
    | {"not"}
)

_classes = lru_cache(maxsize=8192)(getAllLemmas)


def is_open(rest: list[str]) -> bool:
    """Whether it is of an open class: a noun, adjective, verb or adverb."""
    return bool(rest) and not (rest[0] in CLOSED or is_number(rest[0]) or preposition(rest))


def preposition(rest: list[str]) -> str | None:
    """The longest preposition that the words start with."""
    for length in range(min(LONGEST_PREPOSITION, len(rest)), 0, -1):
        text, following = " ".join(rest[:length]), rest[length : length + 1]
        if text not in lexicon.PREPOSITIONS:
            continue
        # "In the front garden" and "on its left leg" go on to a noun of their own.
        cut_short = length > 2 and rest[length - 1] in ("left", "right", "front", "back")
        if not (cut_short and is_open(following) and not is_action(following[0])):
            return text
    return None


def is_compound(words: list[str]) -> bool:
    return len(words) > 1 and words[1].isalpha() and bool(listed(" ".join(words)))


def is_number(word: str) -> bool:
    return bool(re.fullmatch(r"[0-9]+(,[0-9]{3})*", word))


def is_noun(word: str) -> bool:
    """An unknown word is taken for a noun, unless a hyphen makes it a modifier."""
    classes = _classes(word)
    unknown = not classes and not re.search(r"-.*(ed|ing)$", word)
    return bool(listed(word)) or "NOUN" in classes or word in nouns.PARTS or unknown


def is_adjective(word: str) -> bool:
    """Whether it describes things and doesn't name one. An orange is a thing."""
    classes = _classes(word)
    return not listed(word) and (word in COLOURS or "ADJ" in classes or set(classes) == {"VERB"})


def is_modifier(word: str) -> bool:
    return word in COLOURS or is_adjective(word)


def is_adverb(word: str) -> bool:
    classes = _classes(word)
    only = "ADV" in classes and "ADJ" not in classes and not is_noun(word)
    return word in lexicon.FILLERS or only


def is_action(word: str) -> bool:
    return verb_lemma(word) in lexicon.ACTIONS


def is_participle(word: str) -> bool:
    lemma = verb_lemma(word)
    return bool(lemma) and word != lemma and not word.endswith("s")


def verb_lemma(word: str) -> str:
    """The verb that a word is a form of, or nothing."""
    return "".join(_classes(word).get("VERB", ())[:1])

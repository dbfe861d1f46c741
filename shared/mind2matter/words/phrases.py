"""Find the head noun of a phrase, by rule and without a dictionary."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import inflection

from mind2matter.words.colours import COLOURS, SHADES, Colour, named_colour


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


DETERMINERS = _words("a an the some one two three four five six several many my his her their its")
# What follows one of these describes the noun before it.
LINKS = _words("of with without on in at under near by from for that which wearing holding made")
# "A slice of pizza" is pizza, where "a cup of tea" is a cup.
PORTIONS = _words(
    "bit block bunch chunk close closeup couple drawing flock group head heap herd image kind loaf "
    "model pair photo photograph picture piece pile row set slice sort stack type up view wedge"
)
# These never change what kind of thing a noun is, even where a dictionary has the pair.
PLAIN_ADJECTIVES = _words("big small little large tiny huge old young new tall short wooden")
# These are not what their last word says. WordNet knows many more.
IDIOMS = _words(
    "baseball-bat carousel-horse clothes-horse corn-dog cricket-bat dragon-fly flying-fox "
    "golf-cart guinea-pig hot-dog jelly-bean jelly-fish paper-airplane paper-plane pine-cone "
    "prairie-dog red-panda rocking-horse sea-cow sea-cucumber sea-horse sea-lion star-fish "
    "tea-bag teddy-bear tennis-bat traffic-light water-lily wooden-bat"
)

# Where the suffix rules of `inflection` go wrong on things that can be seen.
_SINGULARS = {
    "cacti": "cactus",
    "feet": "foot",
    "fungi": "fungus",
    "geese": "goose",
    "leaves": "leaf",
    "loaves": "loaf",
    "octopi": "octopus",
    "teeth": "tooth",
}
_JUST_S = re.compile(
    r"((cooki|browni|^pi|^ti|neckti|smoothi|zombi|colli|magpi|hoodi|beani|geni|cano|^ho|^to|^ax"
    r"|glov|stov|dov|cav|wav|oliv|sleev|valv|siev|clov|driv|quich|stach|bas)e"
    r"|^ski|corgi|bonsai|taxi|kiwi|bikini|emu|menu|tutu)s$"
)
_JUST_ES = re.compile(r"(cactus|walrus|lens|canvas|pus|potamus|circus|lotus|compass)es$")
_IRREGULAR = re.compile(r"people|children|mice|oxen|(?!ramen|abdomen|specimen).*men")
_PLURAL = re.compile(r"(?!(gas|canvas|atlas|lens|thermos|rhinoceros|christmas)$).*[^sui]s")


@lru_cache(maxsize=8192)
def singular(word: str) -> str:
    """The singular of a lower-case noun; any other word comes back as it is."""
    if word in _SINGULARS:
        return _SINGULARS[word]
    if _JUST_S.search(word):
        return word[:-1]
    if _JUST_ES.search(word):
        return word[:-2]
    plural = _PLURAL.fullmatch(word) or _IRREGULAR.fullmatch(word)
    return inflection.singularize(word) if plural else word


def is_idiom(words: Sequence[str]) -> bool:
    return "-".join([*words[:-1], *map(singular, words[-1:])]) in IDIOMS


def split_words(text: str) -> list[str]:
    """Lower-case words without accents, apostrophes or possessive endings."""
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return re.findall(r"[^\W_]+", re.sub(r"['’]s\b|['’]", "", plain))


def alternatives(text: str) -> list[str]:
    """'pizza, pizza pie' lists two names, as ImageNet's labels do; 'big, red ball' is one."""
    adjectives = "|".join([*COLOURS, *PLAIN_ADJECTIVES])
    return re.sub(rf"\b({adjectives}) *,", r"\1 ", text, flags=re.IGNORECASE).split(",")


@dataclass(frozen=True)
class NounPhrase:
    """'two dark red racing cars with spoilers' is ('racing', 'cars') in dark red."""

    words: tuple[str, ...]  # up to the head noun, less determiners and colours
    colour: Colour | None
    whole: tuple[str, ...]  # every word but the determiners in front


def noun_phrase(text: str) -> NounPhrase:
    whole = split_words(text)
    while len(whole) > 1 and whole[0] in DETERMINERS:
        whole.pop(0)
    words: list[str] = []
    described: list[str] = []  # "a red pair of shoes" is red
    for word in whole:
        if word == "of" and words and singular(words[-1]) in PORTIONS:
            described += words
            words = []
        elif word in LINKS and words:
            break
        elif word not in DETERMINERS:
            words.append(word)
    while len(words) > 1 and words[-1].isdigit():
        words.pop()
    colour = named_colour(" ".join(described + words[:-1]))  # an orange is not a colour
    if is_idiom(words[-2:]) and words[-2] in COLOURS:
        colour = None
    paint = COLOURS.keys() | SHADES.keys() if colour else set()
    kept = [word for word in words[:-1] if word not in paint] + words[-1:]
    return NounPhrase(tuple(kept), colour, tuple(whole))

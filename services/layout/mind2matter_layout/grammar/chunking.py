"""Cut a caption into noun phrases, verbs, prepositions and the words that join them."""

import re
import unicodedata

from mind2matter.words.colours import COLOURS
from mind2matter_layout.grammar import lexicon
from mind2matter_layout.grammar.noun_phrases import take_noun
from mind2matter_layout.grammar.phrases import Link, Noun, Phrase, Preposition, Role, Verb
from mind2matter_layout.grammar.word_classes import (
    is_action,
    is_adverb,
    is_compound,
    is_noun,
    is_open,
    is_participle,
    preposition,
    verb_lemma,
)
from mind2matter_layout.sizes import listed

LINKS: dict[frozenset[str], Role] = {
    lexicon.JOINERS: "joiner",
    lexicon.BREAKS: "break",
    lexicon.RELATIVES: "relative",
    lexicon.PRONOUNS: "pronoun",
    frozenset(["not"]): "negation",
}
PAST_TENSES = ("sat", "stood", "lay", "flew", "rode")


def split_caption(caption: str) -> list[str]:
    """Lower-case words, with their hyphens and apostrophes, and punctuation."""
    text = unicodedata.normalize("NFKC", caption).lower().replace("’", "'").strip()
    text = " ".join(re.sub(r"[()\[\]–—]| - ", ",", re.sub(r"\s*\n\s*", " ", text)).split())
    for pattern, replacement in lexicon.REWORDINGS.items():
        text = pattern.sub(replacement, text)
    return re.findall(r"\d+(?:[.,]\d+)+|[^\W_]+(?:['-]+[^\W_]+)*|[,.;:!?&]", text)


def read_phrases(words: list[str]) -> list[Phrase]:
    """The phrases of a caption, without its adverbs."""
    phrases: list[Phrase] = []
    rest = list(words)
    while rest:
        if phrase := _take_phrase(rest, phrases[-1] if phrases else Link("break")):
            phrases.append(phrase)
    return phrases


def _take_phrase(rest: list[str], before: Phrase) -> Phrase | None:
    word = rest[0]
    if rest[:2] in (["each", "other"], ["one", "another"]):
        del rest[:2]
        return Link("mutual")
    if text := preposition(rest):
        del rest[: len(text.split())]
        return Preposition(text, lexicon.PREPOSITIONS[text])
    if word == "her" and not is_open(rest[1:]):
        return Link("pronoun", rest.pop(0))
    for members, role in LINKS.items():
        if word in members:
            return Link(role, rest.pop(0))
    if _is_auxiliary(rest) or _starts_verb(rest, before):
        return _take_verb(rest)
    if is_adverb(word) and word not in lexicon.ARTICLES:
        del rest[0]
        return None
    return take_noun(rest, joined=before == Link("joiner", "and"))


def _is_auxiliary(rest: list[str]) -> bool:
    """'Is', and the first words of 'has been' and 'can be'."""
    return rest[0] in lexicon.AUXILIARIES or rest[1:2] in (["been"], ["be"])


def _starts_verb(rest: list[str], before: Phrase) -> bool:
    word = rest[0]
    if not verb_lemma(word) or is_adverb(word):
        return False
    if isinstance(before, Noun):  # the noun phrase would have taken the word otherwise
        return word not in COLOURS and not is_compound(rest[:2])
    if word in ("has", "have") or (
        rest[1:] and rest[1] in lexicon.ARTICLES
    ):  # "on the left stands a lamp"
        return True
    if isinstance(before, Preposition):  # "on top sits a bird", but "on painted boards"
        return not is_open(rest[1:]) and (not is_noun(word) or word in lexicon.POSTURES)
    if isinstance(before, Link) and before.role in ("relative", "pronoun", "mutual", "negation"):
        return True
    if word == "stands" and isinstance(before, Link) and before.role == "joiner":
        return True
    if listed(word) or is_compound(rest[:2]) or word in COLOURS:
        return False
    if is_open(rest[1:]):  # "running shoes lie", but "and eating bamboo"
        return is_action(word) and word.endswith(("ing", "s")) and before != Link("break")
    return is_action(word) or not is_noun(word) or is_participle(word)


def _take_verb(rest: list[str]) -> Verb:
    helped = False
    while _is_auxiliary(rest):
        helped |= rest.pop(0) != "being"
        while rest and is_adverb(rest[0]) and not preposition(rest):
            del rest[0]
        if not (rest and (rest[0] in lexicon.AUXILIARIES or _continues_verb(rest))):
            return Verb("be", finite=helped, passive=False)
    word = rest.pop(0)
    participle = is_participle(word) or word in lexicon.UNCHANGED_PARTICIPLES
    participle &= helped or word not in PAST_TENSES
    passive = participle and not word.endswith("ing")
    return Verb(verb_lemma(word) or word, finite=helped or not participle, passive=passive)


def _continues_verb(rest: list[str]) -> bool:
    word = rest[0]
    if preposition(rest) or is_compound(rest[:2]):
        return False
    return word in lexicon.UNCHANGED_PARTICIPLES or (is_participle(word) and not listed(word))

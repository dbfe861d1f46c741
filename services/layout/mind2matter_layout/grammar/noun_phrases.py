"""Find where a noun phrase ends: after 'a bus stop', but in the middle of 'a bus stops'."""

from mind2matter.words.colours import COLOURS
from mind2matter.words.phrases import singular
from mind2matter_layout.grammar import lexicon, nouns
from mind2matter_layout.grammar.phrases import Noun
from mind2matter_layout.grammar.word_classes import (
    is_action,
    is_adjective,
    is_adverb,
    is_compound,
    is_modifier,
    is_noun,
    is_number,
    is_open,
    is_participle,
    preposition,
    verb_lemma,
)
from mind2matter_layout.sizes import listed


def take_noun(rest: list[str], joined: bool = False) -> Noun:
    """Remove a noun phrase from the front of `rest`. It is `joined` if it follows 'and'."""
    noun = Noun()
    while rest and (rest[0] in lexicon.ARTICLES or is_number(rest[0])):
        word = rest.pop(0)
        noun.determiners.append(word)
        if word in lexicon.NUMBERS or is_number(word):
            number = int(word.replace(",", "")) if is_number(word) else lexicon.NUMBERS[word]
            noun.count = _combined(noun.count, number)
    while rest and (_continues(noun, rest, joined) if noun.words else _starts(noun, rest)):
        if (word := rest.pop(0)) != ",":
            noun.words.append(word)
    if noun.words[:1] == ["twin"] and noun.plural and not noun.count:
        noun.count = 2
    if rest[:1] == ["of"] and rest[1:] and (is_open(rest[1:]) or rest[1] in lexicon.ARTICLES):
        del rest[0]
        noun.of = take_noun(rest, joined)
    return noun


def _combined(count: int | None, number: int) -> int:
    """'Two dozen' multiplies, and 'twenty two' adds."""
    return number if count is None else count + number if count > number else count * number


def _starts(noun: Noun, rest: list[str]) -> bool:
    """Whether a word follows the determiners. 'One' and 'each' can stand alone."""
    word = rest[0]
    if noun.determiners[-1:] in (["one"], ["another"], ["each"], ["two"]):
        verb = is_action(word) and not listed(word) and not is_open(rest[1:])
        if verb or not is_open(rest):
            return False
    return word[0].isalnum() and word not in lexicon.AUXILIARIES and word != "of"


def _continues(noun: Noun, rest: list[str], joined: bool) -> bool:
    word, last = rest[0], noun.words[-1]
    if word in (",", "and"):  # "a small, black and white cat", but "an orange and bananas"
        after = rest[2:] if rest[1:2] == ["and"] else rest[1:]
        if not (is_modifier(last) and is_open(after)):
            return False
        verb = is_action(after[0]) and after[0].endswith("s")  # "spread wide, glides"
        return is_modifier(after[0]) or (word == "," and not (listed(last) or verb))
    if last == "and":
        return True
    if word in ("one", "ones"):
        return is_modifier(last) or last == "other"
    if is_compound([last, word]):
        # "The TV stands by the wall", and "a chair and a TV stand side by side".
        return not (verb_lemma(word) == "stand" and _is_predicate(noun, rest, joined))
    if is_compound(rest[:2]) and noun.count in (None, 1) and not noun.plural:
        return True
    if not is_open(rest) or rest[1:2] in (["been"], ["be"]):
        return False
    if not noun.determiners and is_adjective(last) and _is_posture(word) and word.endswith("s"):
        return False  # "a cat whose tail is fluffy lies here"
    if last.endswith("'s") or not (is_noun(last) or last == "other"):
        return True
    if is_adverb(word):  # "a dog back on its mat", but "a small back garden"
        return is_adjective(last) and word in nouns.PARTS
    if verb_lemma(word) and word not in COLOURS:
        return not _is_predicate(noun, rest, joined)
    return is_noun(word) or is_open(rest[1:]) or is_adjective(last)


def _is_predicate(noun: Noun, rest: list[str], joined: bool) -> bool:
    """Whether a word that may be a verb is one, after words that may be a whole noun phrase."""
    word, last = rest[0], noun.words[-1]
    more = is_open(rest[1:]) and not is_adverb(rest[1])
    if noun.plural:  # "two birds fly", but "a sports bag"
        return is_participle(word) or not (noun.single or (listed(word) and not is_action(word)))
    if is_participle(word) and not listed(word):
        if more:  # "a steel cooking pot" and "a red folding chair", but "a panda eating bamboo"
            thing = listed(rest[1]) and rest[1] == singular(rest[1])
            return not is_modifier(last) and (is_action(word) or not thing)
        return not (is_adjective(last) and is_noun(word) and not is_action(word))
    if not is_noun(word):
        return not (more and is_adjective(last))
    if rest[1:] and rest[1] in lexicon.AUXILIARIES:
        return False
    if word in lexicon.UNCHANGED_PARTICIPLES and not is_modifier(last):
        return bool(rest[1:] and (is_adverb(rest[1]) or preposition(rest[1:])))
    if word in ("stand", "rest") and joined and rest[1:] and not is_adjective(last):
        return rest[1] not in lexicon.BREAKS
    if rest[1:] and rest[1] in lexicon.ARTICLES and is_action(word) and not is_adjective(last):
        return True  # "beside the stove hang two pans"
    if word != singular(word) and word not in nouns.PLURAL_ONLY:
        return _agrees_with_one(noun, rest, more)
    return not is_adjective(last) and _agrees_with_several(noun, rest, joined)


def _agrees_with_one(noun: Noun, rest: list[str], more: bool) -> bool:
    """For a word in -s: 'a cow grazes' and 'an orange sits', but 'flower pots'."""
    word, last = rest[0], noun.words[-1]
    posture = _is_posture(word)
    if is_modifier(last):  # "a red sports car"
        return not more and (noun.single or (posture and not noun.count))
    if noun.single or noun.count:
        return noun.single
    if rest[1:2] in (["a"], ["an"], ["the"]):
        return True
    if more and _is_posture(rest[1]) and rest[1] == verb_lemma(rest[1]):
        return False  # "the tree houses stand"
    if is_action(word) and not listed(word):
        return True
    if listed(word):
        return posture or (is_action(word) and noun.has(lexicon.DEFINITE_DETERMINERS))
    whole = listed(last) or last in nouns.SETTINGS
    return bool(whole) and singular(word) not in nouns.PARTS | nouns.SETTINGS


def _agrees_with_several(noun: Noun, rest: list[str], joined: bool) -> bool:
    """For a plain form: 'a cat and a dog play' and 'two sheep rest', but 'a bus stop'."""
    word, last = rest[0], noun.words[-1]
    if word in lexicon.POSTURES and listed(last) and not (is_open(rest[1:]) and listed(rest[1])):
        return True
    if last in nouns.SAME_IN_PLURAL | nouns.PLURAL_ONLY and not noun.single:
        return is_action(word)
    plain = word not in nouns.PARTS | nouns.SETTINGS and not listed(word)
    return joined and is_action(word) and bool(listed(last)) and plain


def _is_posture(word: str) -> bool:
    return verb_lemma(word) in (*lexicon.POSTURES, "stand", "rest")

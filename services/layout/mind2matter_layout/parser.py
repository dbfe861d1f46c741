"""Caption in, description out: the objects one by one, their relations, the ground, the setting."""

import reprlib
from collections.abc import Iterator
from itertools import cycle, pairwise, product
from typing import cast, get_args

from mind2matter.errors import InputError
from mind2matter.schemas.layout import MAX_OBJECTS
from mind2matter.words.wordnet import WordNet
from mind2matter_layout import lexicon
from mind2matter_layout.clauses import Reading
from mind2matter_layout.description import Description, Relation, Statement, Thing
from mind2matter_layout.mentions import Group, Mention, prompt_of
from mind2matter_layout.nouns import ALIVE, HOLDS_INSIDE, HOLDS_ON_TOP, listed, typical
from mind2matter_layout.phrases import (
    ARTICLES,
    Noun,
    Preposition,
    Verb,
    read_phrases,
    split_caption,
)

EXAMPLE = "such as 'A red car beside a tree.'"
LONGEST_LABEL = 6  # words
LONGEST_PROMPT = 200  # characters, as `Box.prompt` allows


def parse_caption(caption: str, wordnet: WordNet | None = None) -> Description:
    """What a caption describes. WordNet, if given, sizes rarer nouns and rules out abstract ones."""
    words = split_caption(caption)
    reading = Reading(read_phrases(words), wordnet)
    if label := _bare_label(words, reading, wordnet):
        usual = typical(label, wordnet)
        return Description([Thing(_checked(label), usual.kind, usual.size)])
    if not reading.mentions:
        raise InputError(
            "no_object", f"caption: {reprlib.repr(caption)} names no object. Name one, {EXAMPLE}"
        )
    indices = _number(reading.mentions)
    flying = _flying(reading)
    things = [
        Thing(
            _checked(mention.prompt), mention.typical.kind, mention.typical.size, mention in flying
        )
        for mention in reading.mentions
        for _ in indices[mention]
    ]
    statements = [
        Statement(figure, relation, landmark)
        for figures, relation, landmarks in _relations(reading, indices)
        for figure, landmark in _pairs(figures, relation, landmarks)
        if figure != landmark
    ]
    return Description(things, statements, _ground(reading), _setting(reading))


def _bare_label(words: list[str], reading: Reading, wordnet: WordNet | None) -> str | None:
    """The label, if the caption is no more than one. Any label is one object: even 'A park.'"""
    body = words[:-1] if words[-1:] == ["."] else words
    body = body[1:] if body[:1] in (["a"], ["an"], ["the"]) and body[1:] else body
    label = " ".join(body)
    if not label[:1].isalnum() or len(body) > LONGEST_LABEL:
        return None
    if len(body) > 1 and (listed(label) or (wordnet and wordnet.is_object(label))):
        return (
            label
            if len(reading.mentions) != 1 or reading.scenery or " of " in label
            else _only(reading)
        )
    closed = ARTICLES | lexicon.AUXILIARIES | lexicon.JOINERS | lexicon.BREAKS | lexicon.PRONOUNS
    if len(body) > 1 and (closed.intersection(body) or words[0].isdigit()):
        return None
    for link, following in pairwise(read_phrases(words)):
        relates = isinstance(link, Preposition) or (
            isinstance(link, Verb) and link.lemma in lexicon.ACTIONS
        )
        if relates and isinstance(following, Noun):
            return None
    if "of" in body[1:-1] and reading.mentions or reading.flying:
        return None
    return _only(reading) if len(reading.mentions) == 1 and not body[-1].isdigit() else label


def _only(reading: Reading) -> str:
    return reading.mentions[0].prompt


def _checked(prompt: str) -> str:
    if len(prompt) > LONGEST_PROMPT:
        raise InputError(
            "bad_caption",
            f"caption: {reprlib.repr(prompt)} takes {len(prompt)} characters to name one object, "
            f"and the most is {LONGEST_PROMPT}.",
        )
    return prompt


def _number(mentions: Group) -> dict[Mention, range]:
    """The indices of each mention's objects. A plural with no number yields to the limit."""
    for several in (lexicon.SEVERAL, 2):
        counts = [mention.count or several for mention in mentions]
        if sum(counts) <= MAX_OBJECTS:
            return {
                mention: range(sum(counts[:i]), sum(counts[: i + 1]))
                for i, mention in enumerate(mentions)
            }
    raise InputError(
        "too_many_objects",
        f"caption: it names {sum(counts)} objects, and a scene holds at most {MAX_OBJECTS}.",
    )


def _relations(
    reading: Reading, indices: dict[Mention, range]
) -> Iterator[tuple[list[int], Relation, list[int]]]:
    """Each claim as figures, one of the solver's relations, and landmarks."""
    for mention in reading.mentions:
        if mention.stacked:
            yield list(indices[mention][1:]), "on", list(indices[mention][:-1])
    for figures, sense, landmarks in reading.claims:
        ends = [index for mention in landmarks for index in indices[mention]]
        if sense == "between" and len(ends) > 1:
            middle = [index for mention in figures for index in indices[mention]]
            yield from ((middle, "right", ends[:1]), (middle, "left", ends[1:2]))
            continue
        for figure, landmark in product(figures, landmarks):
            if sense in ("having", "holding"):
                yield list(indices[landmark]), _held(landmark, figure, sense), list(indices[figure])
            else:
                yield list(indices[figure]), _placed(sense, landmark), list(indices[landmark])


def _placed(sense: str, landmark: Mention) -> Relation:
    if sense == "within":  # a cat "in" an armchair is on it, as is a bird in a tree
        return "on" if landmark.typical.kind in HOLDS_ON_TOP | {"tree", "plant"} else "inside"
    return cast(Relation, sense) if sense in get_args(Relation) else "beside"


def _held(held: Mention, owner: Mention, sense: str) -> Relation:
    """A bowl with apples has them inside, a table with a vase on it, and one with chairs beside."""
    kind = owner.typical.kind
    if sense == "holding" and kind != "person":
        return "inside" if kind in HOLDS_INSIDE and kind != "vehicle" else "on"
    if kind == "vessel" and (
        held.typical.kind == "plant" or held.typical.length < 1.3 * owner.typical.length
    ):
        return "inside"
    furniture = held.typical.kind in ("seat", "table", "canopy", *ALIVE - {"animal"})
    small = held.typical.length < 0.9 * owner.typical.length and not furniture
    return "on" if small and kind in HOLDS_ON_TOP | {"food"} else "beside"


def _pairs(
    figures: list[int], relation: Relation, landmarks: list[int]
) -> Iterator[tuple[int, int]]:
    """Two cats on two chairs have one each. Two cats behind two chairs are behind both."""
    if relation in ("on", "inside", "under", "above"):
        return zip(figures, cycle(landmarks), strict=False)
    return product(figures, landmarks)


def _flying(reading: Reading) -> set[Mention]:
    flying = {each for group in reading.flying for each in group if each.typical.kind != "vessel"}
    for figure, role, noun in reading.scenery:
        if role and (
            role.sense == "above"
            or (noun.head in lexicon.SKIES and role.sense in ("within", "at", "on"))
        ):
            flying |= set(figure)
        elif role and role.sense in ("on", "within") and noun.head in lexicon.WATERS:
            flying -= set(figure)
    return flying


def _ground(reading: Reading) -> str | None:
    """A surface that the scene is on or over. A river that it is beside is not one."""
    for _, role, noun in reading.scenery:
        beneath = role is None or role.sense in ("on", "within", "above") or role.text == "through"
        if beneath and noun.head in lexicon.GROUNDS | lexicon.WATERS:
            return prompt_of(Noun(words=noun.words))[-LONGEST_PROMPT:]
    return None


def _setting(reading: Reading) -> str | None:
    places = [
        f"{role.text if role else ''} {noun.text}".strip() for _, role, noun in reading.scenery
    ]
    return " ".join(places) or None

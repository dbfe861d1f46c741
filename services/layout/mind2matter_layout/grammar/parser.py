"""Caption in, description out: the objects one by one, their relations, the ground, the setting."""

import reprlib
from itertools import count, islice

from mind2matter.errors import InputError
from mind2matter.schemas.layout import MAX_CAPTION, MAX_OBJECTS, MAX_PROMPT
from mind2matter.words.wordnet import WordNet
from mind2matter_layout.description import Description, Thing
from mind2matter_layout.grammar import scenery
from mind2matter_layout.grammar.chunking import read_phrases, split_caption
from mind2matter_layout.grammar.clauses import read_clauses
from mind2matter_layout.grammar.labels import bare_label
from mind2matter_layout.grammar.mentions import Group
from mind2matter_layout.grammar.nouns import SEVERAL
from mind2matter_layout.grammar.relations import Indices, statements
from mind2matter_layout.sizes import typical


def parse_caption(caption: str, wordnet: WordNet | None = None) -> Description:
    """What a caption describes. WordNet sizes rarer nouns, and rules out abstract ones."""
    words = split_caption(caption)
    phrases = read_phrases(words)
    cast = read_clauses(phrases, wordnet)
    if label := bare_label(words, phrases, cast):
        usual = typical(label, wordnet)
        return Description([Thing(_checked(label), usual.kind, usual.size)])
    if not cast.mentions:
        raise InputError(
            "no_object",
            f"caption: {reprlib.repr(caption)} names no object. Name one, such as 'A red car "
            "beside a tree.'",
        )
    indices, airborne = _number(cast.mentions), scenery.airborne(cast)
    things = [
        Thing(_checked(each.prompt), each.typical.kind, each.typical.size, each in airborne)
        for each, own in indices.items()
        for _ in own
    ]
    ground, setting = scenery.ground(cast), scenery.setting(cast)
    return Description(
        things,
        statements(cast.claims, indices),
        ground and _checked(ground),
        setting and setting[:MAX_CAPTION],
    )


def _checked(prompt: str) -> str:
    if len(prompt) > MAX_PROMPT:
        raise InputError(
            "bad_caption",
            f"caption: {reprlib.repr(prompt)} takes {len(prompt)} characters to name one thing, "
            f"and the most is {MAX_PROMPT}.",
        )
    return prompt


def _number(mentions: Group) -> Indices:
    """The indices of each mention's objects. A plural with no number yields to the limit."""
    for several in (SEVERAL, 2):
        counts = {mention: mention.count or several for mention in mentions}
        if sum(counts.values()) <= MAX_OBJECTS:
            numbers = count()
            return {mention: list(islice(numbers, each)) for mention, each in counts.items()}
    raise InputError(
        "too_many_objects",
        f"caption: it names {sum(counts.values())} objects, and a scene holds at most "
        f"{MAX_OBJECTS}.",
    )

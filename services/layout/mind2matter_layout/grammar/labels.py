"""Tell a caption that is no more than a class's label. Any label is one object: even 'A park.'"""

from itertools import pairwise

from mind2matter.words.phrases import singular
from mind2matter_layout.grammar import lexicon, nouns
from mind2matter_layout.grammar.cast import Cast
from mind2matter_layout.grammar.phrases import Noun, Phrase, Preposition, Verb
from mind2matter_layout.grammar.word_classes import CLOSED
from mind2matter_layout.sizes import listed

LONGEST_LABEL = 6  # words


def bare_label(words: list[str], phrases: list[Phrase], cast: Cast) -> str | None:
    """The prompt of the one object, if the caption is a label."""
    body = words[:-1] if words[-1:] == ["."] else words
    body = body[1:] if body[:1] in (["a"], ["an"], ["the"]) and body[1:] else body
    label = " ".join(body)
    if not label[:1].isalnum() or len(body) > LONGEST_LABEL:
        return None
    if singular(body[-1]) in nouns.NOTHINGS | nouns.TIMES | CLOSED and not listed(label):
        return None
    only = cast.mentions[0].prompt if len(cast.mentions) == 1 else None
    if len(body) > 1:
        if listed(label) or (cast.wordnet and cast.wordnet.is_object(label)):  # "jack in the box"
            return label if cast.scenery or " of " in label else only or label
        if CLOSED.intersection(body) or words[0].isdigit() or _relates(phrases) or cast.flying:
            return None
        if "of" in body[1:-1] and cast.mentions:
            return None
    return label if body[-1].isdigit() else only or label


def _relates(phrases: list[Phrase]) -> bool:
    return any(
        isinstance(following, Noun)
        and (
            isinstance(link, Preposition)
            or (isinstance(link, Verb) and link.lemma in lexicon.ACTIONS)
        )
        for link, following in pairwise(phrases)
    )

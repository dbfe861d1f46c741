"""What a noun phrase stands for: some objects, a part of one, the scenery, or nothing to see."""

from dataclasses import dataclass, replace

from mind2matter.words.colours import COLOURS
from mind2matter.words.phrases import PORTIONS
from mind2matter.words.wordnet import WordNet
from mind2matter_layout import lexicon
from mind2matter_layout.nouns import HOLDS_ON_TOP, Typical, listed
from mind2matter_layout.phrases import Noun, is_adjective, is_compound

EMPTY_MODIFIERS = {"other", "same", "nearby", "second", "third", "first", "lone", "more"}


@dataclass(eq=False)
class Mention:
    """One or more like objects."""

    prompt: str  # singular
    head: str
    typical: Typical
    count: int | None  # None for a plural with no number
    stacked: bool = False


Group = list[Mention]


def unwrap(noun: Noun, *, landmark: bool, opening: bool) -> Noun:
    """The noun that matters in 'a herd of cows', 'a slice of cake' or 'on the horse's back'."""
    owners = [i for i, word in enumerate(noun.words[:-1]) if word.endswith("'s")]
    if landmark and owners and noun.head in lexicon.PARTS:
        *modifiers, owner = noun.words[: owners[-1] + 1]
        return Noun(noun.determiners, [*modifiers, owner.removesuffix("'s")])
    if noun.of is None:
        return noun
    inner = unwrap(noun.of, landmark=landmark, opening=opening)
    if not noun.words:  # "two of the chairs"
        return replace(inner, count=noun.count or inner.count)
    colours = [word for word in noun.words[:-1] if word in COLOURS]
    if noun.head in lexicon.PICTURES:
        return inner if opening else noun
    if noun.head in lexicon.GROUPS:
        each = inner.count or (lexicon.GROUPS[noun.head] if _countable(inner) else 1)
        return replace(inner, words=colours + inner.words, count=each * (noun.count or 1))
    if noun.head in PORTIONS:
        return replace(inner, words=colours + inner.words, count=noun.count or 1)
    return inner if landmark and noun.head in lexicon.PARTS else noun


def prompt_of(noun: Noun) -> str:
    """The singular phrase that a generator is given: 'red wooden chair'."""
    modifiers = [word for word in noun.words[:-1] if word not in EMPTY_MODIFIERS]
    head = noun.head if noun.plural else noun.words[-1]
    filling = ["of", noun.of.text] if noun.of and not has_contents(noun) else []
    return " ".join([*modifiers, head, *filling])


def has_contents(noun: Noun) -> bool:
    """A bowl of apples is several objects. A cup of tea is one, and so is a chest of drawers."""
    holder = listed(noun.head)
    if noun.of is None or holder is None or holder.kind not in ("vessel", "surface"):
        return False
    return noun.of.plural and bool(listed(noun.of.head))


def is_scenery(noun: Noun, *, singled_out: bool) -> bool:
    """Whether it is a setting. A `singled_out` cloud or hill is an object like any other."""
    if is_compound(noun.words[-2:]):  # "traffic light"
        return False
    if noun.head in lexicon.LANDMARKS and singled_out:
        return noun.plural and noun.count is None
    return noun.head in lexicon.SETTINGS or noun.words[-1] in lexicon.SETTINGS


def is_visible(noun: Noun, wordnet: WordNet | None) -> bool:
    """Whether it may name an object. With no dictionary, an unknown noun is given the benefit."""
    if noun.count == 0 or (noun.head in lexicon.ABSTRACT and not listed(noun.head)):
        return False
    if listed(noun.head) or is_compound(noun.words[-2:]):
        return True
    if is_description(noun):
        return False
    return not (wordnet and wordnet.senses(noun.head) and not wordnet.is_object(noun.head))


def is_description(noun: Noun) -> bool:
    """Whether it is only adjectives, as in 'the car is bright red'."""
    plain = all(word in COLOURS or word == "and" or is_adjective(word) for word in noun.words)
    return plain and not noun.determiners


def is_part(noun: Noun, owner: Typical, *, placed: bool) -> bool:
    """Whether what an object comes 'with' belongs to it, as a collar does to a dog.

    It is `placed` if the caption goes on to say where: 'with a cushion on it'.
    """
    known = listed(" ".join(noun.words[-2:])) or listed(noun.head)
    holder = owner.kind in HOLDS_ON_TOP | {"vessel"}
    if noun.head in lexicon.STUFF:
        return True
    if noun.head in lexicon.PARTS and not is_compound(noun.words[-2:]):
        return not (known and (placed or (owner.kind == "table" and known.kind == "thing")))
    if placed or holder:
        return False
    if known is None or known.kind == "clothing":
        return True
    return owner.kind in ("food", "plant", "tree") and known.kind in ("food", "plant")


def _countable(noun: Noun) -> bool:
    """Plural in form, or in sense: 'a flock of sheep', but not 'a pile of sand'."""
    known = listed(noun.head)
    return noun.plural or (known is not None and known.kind == "animal")

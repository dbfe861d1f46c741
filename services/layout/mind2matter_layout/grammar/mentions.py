"""What a noun phrase stands for: some objects, a part of one, the scenery, or nothing to see."""

from dataclasses import dataclass, replace

from mind2matter.words.colours import COLOURS
from mind2matter.words.phrases import PORTIONS
from mind2matter.words.wordnet import WordNet
from mind2matter_layout.grammar import lexicon, nouns
from mind2matter_layout.grammar.phrases import Noun
from mind2matter_layout.grammar.word_classes import is_compound, is_modifier
from mind2matter_layout.sizes import HOLDS_ON_TOP, Typical, listed

EMPTY_MODIFIERS = lexicon.words("other same nearby first second third lone more twin identical")


@dataclass(eq=False)
class Mention:
    """One or more like objects."""

    prompt: str  # singular
    head: str
    typical: Typical
    count: int | None  # None for a plural with no number
    stacked: bool = False
    divided: bool = False  # some have been named apart since: "two cats, one on a chair"
    doubtful: bool = False  # WordNet knows it as no object, so only its place can make it one


Group = list[Mention]


def any_kind(group: Group, kinds: set[str]) -> bool:
    return any(mention.typical.kind in kinds for mention in group)


def known(noun: Noun) -> Typical | None:
    """The row of the table of sizes for its last two words, or its last."""
    return listed(" ".join(noun.words[-2:])) or listed(noun.head)


def unwrap(noun: Noun, *, landmark: bool, opening: bool) -> Noun:
    """The noun that matters in 'a herd of cows', 'a slice of cake' or 'on the horse's back'."""
    owners = [i for i, word in enumerate(noun.words[:-1]) if word.endswith("'s")]
    if landmark and owners and noun.head in nouns.PARTS:
        *modifiers, owner = noun.words[: owners[-1] + 1]
        return Noun(noun.determiners, [*modifiers, owner.removesuffix("'s")])
    if noun.of is None:  # "a flower arrangement" is flowers
        vague = (
            noun.head in nouns.ABSTRACT and not known(noun) and listed("".join(noun.words[-2:-1]))
        )
        return replace(noun, words=noun.words[:-1]) if vague else noun
    inner = unwrap(noun.of, landmark=landmark, opening=opening)
    if not noun.words:  # "two of the chairs"
        return replace(inner, count=noun.count or inner.count)
    words = [word for word in noun.words[:-1] if word in COLOURS] + inner.words
    if noun.head in nouns.PICTURES:
        return inner if opening else noun
    if noun.head in nouns.GROUPS:
        if _countable(inner) and not inner.count and nouns.GROUPS[noun.head] == nouns.SEVERAL:
            return replace(inner, words=words, determiners=["several"], count=None)
        each = inner.count or (nouns.GROUPS[noun.head] if _countable(inner) else 1)
        return replace(inner, words=words, count=each * (noun.count or 1))
    if noun.head in PORTIONS:
        return replace(inner, words=words, count=noun.count or (2 if noun.plural else 1))
    side = noun.head in ("front", "back", "side", "top")
    return inner if noun.head in nouns.PARTS and (landmark or side) else noun


def prompt_of(noun: Noun) -> str:
    """The singular phrase that a generator is given: 'red wooden chair'."""
    modifiers = [word for word in noun.words[:-1] if word not in EMPTY_MODIFIERS]
    head = noun.head if noun.plural or (noun.count or 0) > 1 else noun.words[-1]
    filling = ["of", noun.of.text] if noun.of and not has_contents(noun) else []
    return " ".join([*modifiers, head, *filling])


def has_contents(noun: Noun) -> bool:
    """A bowl of apples is several objects. A cup of tea is one, and so is a chest of drawers."""
    holder = listed(noun.head)
    if noun.of is None or holder is None or holder.kind not in ("vessel", "surface"):
        return False
    return noun.of.plural and bool(listed(noun.of.head))


def is_scenery(noun: Noun, wordnet: WordNet | None, *, singled_out: bool) -> bool:
    """Whether it is a setting. A `singled_out` cloud or hill is an object like any other."""
    if is_compound(noun.words[-2:]):  # "traffic light"
        return False
    if noun.head in nouns.LANDMARKS and singled_out:
        return noun.bare or (noun.plural and noun.count is None)
    if noun.head in nouns.SETTINGS or noun.words[-1] in nouns.SETTINGS:
        return True
    if known(noun):
        return False
    if wordnet is None:
        return noun.head.endswith(("field", "land", "room", "scape", "side", "way", "yard"))
    lineage = (
        each for sense in wordnet.senses(noun.head)[:1] for _, each in wordnet.ancestors(sense)
    )
    return any(each.words[0] in nouns.PLACES for each in lineage)


def is_abstract(noun: Noun) -> bool:
    """Whether it is sure to name no object."""
    return noun.count == 0 or (
        not known(noun) and (noun.head in nouns.ABSTRACT or is_description(noun))
    )


def is_doubtful(noun: Noun, wordnet: WordNet | None) -> bool:
    """Whether WordNet has the noun, and in no sense that can be seen."""
    if wordnet is None or known(noun):
        return False
    return bool(wordnet.senses(noun.head)) and not wordnet.is_object(noun.head)


def is_description(noun: Noun) -> bool:
    """Whether it is only adjectives, as in 'the car is bright red'."""
    return not noun.determiners and all(word == "and" or is_modifier(word) for word in noun.words)


def is_own_part(noun: Noun) -> bool:
    """'Its back', and 'the roof' of something that has been named."""
    if noun.head not in nouns.PARTS or noun.of or is_compound(noun.words[-2:]):
        return False
    owned = any(word.endswith("'s") for word in noun.words)
    return noun.has(lexicon.POSSESSIVES) or (
        noun.determiners == ["the"] and not owned and not known(noun)
    )


def is_part(noun: Noun, owner: Mention, *, placed: bool) -> bool:
    """Whether what an object comes 'with' belongs to it, as a collar does to a dog.

    It is `placed` if the caption goes on to say where: 'with a cushion on it'.
    """
    usual, kind = known(noun), owner.typical.kind
    edible = usual is None or usual.kind in ("food", "plant")
    if not is_compound(noun.words[-2:]):
        if noun.head in nouns.STUFF | nouns.MARKINGS or (noun.head in nouns.PICTURES and noun.of):
            return True
        if noun.head in nouns.PARTS:
            return not (usual and (placed or (kind in HOLDS_ON_TOP and noun.head in nouns.LOOSE)))
    if kind == "food" and edible and (noun.bare or owner.head in nouns.DISHES):
        return True
    if placed:
        return False
    if any(noun.head in nouns.PARTS_OF.get(key, ()) for key in (kind, owner.head)):
        return True
    if kind in HOLDS_ON_TOP | {"vessel"}:
        return False
    if usual is None or usual.kind == "clothing":
        return True
    garnish = kind == "food" and noun.determiners  # "a cake with two cherries"
    return kind in ("food", "plant", "tree") and edible and not garnish


def _countable(noun: Noun) -> bool:
    """Plural in form, or in sense: 'a flock of sheep', but not 'a pile of sand'."""
    return noun.plural or noun.head in nouns.SAME_IN_PLURAL

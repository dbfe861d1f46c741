"""What a caption's settings say: the ground, the place, and what is in the air."""

from mind2matter_layout.grammar import nouns
from mind2matter_layout.grammar.cast import Cast
from mind2matter_layout.grammar.mentions import Mention, prompt_of
from mind2matter_layout.grammar.phrases import Noun

BENEATH = ("on", "touching", "within", "above")
# A bridge over a river and a boat that floats are not in the air.
GROUNDED = ("canopy", "building", "tree", "vessel")


def ground(cast: Cast) -> str | None:
    """A surface that the scene is on or over. A river that it is beside is not one."""
    for _, role, noun in cast.scenery:
        beneath = role is None or role.sense in BENEATH or role.text == "through"
        if beneath and noun.head in nouns.GROUNDS | nouns.WATERS:
            return prompt_of(Noun(words=noun.words))
    return None


def setting(cast: Cast) -> str | None:
    places = [f"{role.text if role else ''} {noun.text}".strip() for _, role, noun in cast.scenery]
    return " ".join(places) or None


def airborne(cast: Cast) -> set[Mention]:
    """What flies, or is in the sky or over the scenery. What floats on water does neither."""
    flying = {mention for group in cast.flying for mention in group}
    for figure, role, noun in cast.scenery:
        sense = role.sense if role else ""
        if sense == "above" or (noun.head in nouns.SKIES and sense in ("within", "at", "on")):
            flying |= set(figure)
        elif sense in ("on", "within") and noun.head in nouns.WATERS | {"pool"}:
            flying -= set(figure)
    return {mention for mention in flying if mention.typical.kind not in GROUNDED}

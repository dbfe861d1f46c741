"""Turn a caption's claims into the solver's relations, between objects one by one."""

from collections.abc import Iterator
from itertools import cycle, product
from typing import cast, get_args

from mind2matter_layout.description import Relation, Statement
from mind2matter_layout.grammar.cast import Claim
from mind2matter_layout.grammar.mentions import Mention
from mind2matter_layout.sizes import HOLDS_ON_TOP

Indices = dict[Mention, list[int]]  # the objects that each mention stands for


def statements(claims: list[Claim], indices: Indices) -> list[Statement]:
    return [
        Statement(figure, relation, landmark)
        for figures, relation, landmarks in _relations(claims, indices)
        for figure, landmark in _pairs(figures, relation, landmarks)
        if figure != landmark
    ]


def _relations(
    claims: list[Claim], indices: Indices
) -> Iterator[tuple[list[int], Relation, list[int]]]:
    for mention, own in indices.items():
        if mention.stacked:
            yield own[1:], "on", own[:-1]
    for figures, sense, landmarks in claims:
        ends = [index for mention in landmarks for index in indices[mention]]
        if sense == "between" and len(ends) > 1:
            middle = [index for mention in figures for index in indices[mention]]
            yield from ((middle, "right", ends[:1]), (middle, "left", ends[1:2]))
            continue
        for figure, landmark in product(figures, landmarks):
            if sense in ("having", "holding"):
                figure, landmark = landmark, figure
                relation = _held(figure, landmark, sense)
            else:
                relation = _placed(figure, sense, landmark)
            top = landmark.stacked and relation == "on"
            yield indices[figure], relation, indices[landmark][-1 if top else 0 :]


def _placed(figure: Mention, sense: str, landmark: Mention) -> Relation:
    kind = landmark.typical.kind
    if sense == "within":  # a cat "in" an armchair is on it, as is a bird in a tree
        return "on" if kind in HOLDS_ON_TOP | {"tree", "plant"} else "inside"
    if sense == "bottom":
        return "inside" if kind == "vessel" else "beside"
    if sense == "touching":  # a bee feeds on top of a flower, and a rabbit beside a carrot
        return "on" if figure.typical.length < 0.4 * landmark.typical.length else "beside"
    return cast(Relation, sense) if sense in get_args(Relation) else "beside"


def _held(held: Mention, owner: Mention, sense: str) -> Relation:
    """A bowl with apples has them inside, a table with a vase on it, and one with chairs beside."""
    kind, share = owner.typical.kind, held.typical.length / owner.typical.length
    if sense == "holding" and (kind != "person" or held.typical.kind == "clothing"):
        return "inside" if kind in ("vessel", "building", "unknown") else "on"
    if kind == "vessel" and (held.typical.kind == "plant" or share < 1.3):
        return "inside"
    stands = held.typical.kind in ("seat", "table", "canopy", "person")
    stands |= kind == "seat" and held.typical.kind == "surface" and held.typical.size[1] > 0.45
    return "on" if share < 0.9 and not stands and kind in HOLDS_ON_TOP | {"food"} else "beside"


def _pairs(
    figures: list[int], relation: Relation, landmarks: list[int]
) -> Iterator[tuple[int, int]]:
    """Two cats on two chairs have one each. Two cats behind two chairs are behind both."""
    if relation in ("on", "inside", "under", "above"):
        return zip(figures, cycle(landmarks), strict=False)
    return product(figures, landmarks)

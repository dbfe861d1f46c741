from dataclasses import replace
from itertools import combinations
from typing import get_args

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from mind2matter.errors import InputError
from mind2matter.schemas.layout import MAX_OBJECTS
from mind2matter_layout.description import Description, Relation, Statement, Thing, related
from mind2matter_layout.sizes import SIZES, typical
from mind2matter_layout.solver import solve
from tests.layout.geometry import assert_sound, holds, overlaps

RELATIONS = get_args(Relation)
SIDEWAYS = ["beside", "left", "right", "behind", "front"]


def thing(noun):
    usual = typical(noun)
    return Thing(noun, usual.kind, usual.size)


things = st.sampled_from([" ".join(words) for words in SIZES] + ["gizmo"] * 20).map(thing)
metres = st.floats(-5, 5)
proposed = st.builds(replace, things, place=st.tuples(metres, metres), yaw=st.integers(-180, 180))


@st.composite
def descriptions(draw, things, relations=RELATIONS):
    """Any relations at all, even in circles and against each other."""
    chosen = draw(st.lists(things, min_size=2, max_size=MAX_OBJECTS))
    pairs = st.permutations(range(len(chosen))).map(lambda order: order[:2])
    stated = draw(st.lists(st.tuples(pairs, st.sampled_from(relations)), max_size=len(chosen) + 2))
    flying = draw(st.sets(st.integers(0, len(chosen) - 1), max_size=2))
    return Description(
        [replace(each, floats=index in flying) for index, each in enumerate(chosen)],
        [Statement(figure, relation, landmark) for (figure, landmark), relation in stated],
    )


def solved(description):
    try:
        return solve(description)
    except InputError:  # a house in a cup in a thimble
        reject()


@settings(max_examples=150)
@given(descriptions(things) | descriptions(proposed))
def test_nothing_sinks_floats_or_overlaps_unless_the_caption_says_so(description):
    layout, stated = solved(description), description.statements
    raised = {each.figure for each in stated if each.relation == "above"}
    raised |= {each.landmark for each in stated if each.relation == "under"}
    raised |= {index for index, each in enumerate(description.things) if each.floats}
    # A bird on a branch above a cat raises the branch.
    may_float = {each for index in raised for each in related(index, stated)}
    hollow = {each.landmark for each in stated if each.relation in ("inside", "under")}
    hollow |= {each.figure for each in stated if each.relation == "above"}
    may_enclose = {each for index in hollow for each in related(index, stated)}
    assert_sound(layout, may_float, may_enclose)
    for one, other in combinations(range(len(layout.objects)), 2):
        if overlaps(layout.objects[one], layout.objects[other]):
            assert other in related(one, stated)


@given(descriptions(things, ["on", *SIDEWAYS]) | descriptions(proposed, ["on", *SIDEWAYS]))
def test_with_nothing_inside_under_or_above_no_boxes_overlap(description):
    flying = {index for index, each in enumerate(description.things) if each.floats}
    assert_sound(solved(description), may_float=flying)


@settings(max_examples=150)
@given(things, st.sampled_from(RELATIONS), things, st.lists(things, max_size=3))
def test_any_relation_holds_between_any_two_objects(figure, relation, landmark, others):
    layout = solve(Description([figure, landmark, *others], [Statement(0, relation, 1)]))
    assert holds(layout.objects[0], relation, layout.objects[1])
    may_float = {"above": [0], "under": [1]}.get(relation, [])
    assert_sound(layout, may_float, may_enclose=[1] * (relation in ("inside", "under")))


@given(st.lists(things, min_size=2, max_size=MAX_OBJECTS), st.data())
def test_directions_that_do_not_conflict_all_hold(chosen, data):
    stated = [
        Statement(
            index, data.draw(st.sampled_from(SIDEWAYS[1:])), data.draw(st.integers(0, index - 1))
        )
        for index in range(1, len(chosen))
    ]
    boxes = solve(Description(chosen, stated)).objects
    assert all(holds(boxes[each.figure], each.relation, boxes[each.landmark]) for each in stated)


def test_objects_keep_their_real_sizes_where_they_fit():
    mug, table = solve(Description([thing("mug"), thing("table")], [Statement(0, "on", 1)])).objects
    assert table.size == (1.5, 0.75, 0.85)
    assert mug.size[1] == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize(("neighbour", "on"), [("mug", 1), ("stool", None)])
def test_a_small_thing_beside_one_on_a_desk_is_on_the_desk_too(neighbour, on):
    stated = [Statement(0, "on", 1), Statement(2, "beside", 0)]
    layout = solve(Description([thing("lamp"), thing("desk"), thing(neighbour)], stated))
    assert layout.objects[2].on == on


def test_nesting_past_a_millimetre_is_refused():
    stated = [Statement(index, "under", index + 1) for index in range(15)]
    with pytest.raises(InputError, match="under a millimetre"):
        solve(Description([thing("stool")] * 16, stated))

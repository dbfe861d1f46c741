"""A language model's boxes, from a script. tests/real_vllm asks a real server."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mind2matter.errors import Mind2MatterError
from mind2matter_layout.grammar.parser import parse_caption
from mind2matter_layout.proposal import propose_boxes
from mind2matter_layout.solver import solve
from tests.layout.geometry import assert_sound, holds


class Scripted:
    name = "scripted"

    def __init__(self, boxes):
        self.boxes = boxes

    def answer(self, chat, schema, max_tokens):
        return json.dumps(dict(zip(schema["required"], self.boxes, strict=False)))


def plan(caption, *boxes):
    return solve(propose_boxes(caption, parse_caption(caption), Scripted(boxes)))


def box(center, size, yaw=0):
    return {"center": list(center), "size": list(size), "yaw": yaw}


def triples(low):
    return st.tuples(*[st.integers(low, 9999)] * 3)


def test_sound_boxes_keep_their_places_sizes_and_yaws():
    desk, laptop, chair = plan(
        "A desk, a laptop and a chair.",
        box((0, 37, 0), (140, 74, 70)),
        box((-30, 86, 0), (34, 24, 24)),
        box((20, 45, 100), (48, 90, 50), yaw=180),
    ).objects
    assert (desk.size, laptop.on, chair.yaw) == ((1.4, 0.74, 0.7), 0, 180)
    assert laptop.center[0] - desk.center[0] == pytest.approx(-0.3)
    assert chair.center[2] - desk.center[2] == pytest.approx(1)


@given(
    st.lists(
        st.builds(box, triples(-9999), triples(1), st.integers(-180, 180)), min_size=3, max_size=3
    )
)
def test_any_boxes_are_repaired_to_fit_the_caption(boxes):
    layout = plan("A cat on a table to the left of a sofa.", *boxes)
    cat, table, sofa = layout.objects
    assert holds(cat, "on", table)
    assert holds(table, "left", sofa)
    assert_sound(layout)


def test_a_reply_outside_the_schema_names_the_setting():
    with pytest.raises(Mind2MatterError, match="MIND2MATTER_BOXES_FROM=grammar"):
        plan("A cat.", box((0, 0, 0), (0, 0, 0)))

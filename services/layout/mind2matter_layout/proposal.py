"""The paper's layout: a language model gives each object a centre, a size and a yaw."""

import json
from collections import Counter
from dataclasses import replace
from itertools import permutations
from typing import TYPE_CHECKING, Annotated

from pydantic import Field, ValidationError, create_model

from mind2matter.errors import Mind2MatterError
from mind2matter.schemas.base import Message
from mind2matter.validation import describe_faults
from mind2matter_layout.description import Description, Statement, Thing, related
from mind2matter_layout.sizes import THINNEST

if TYPE_CHECKING:  # it imports torch, which the grammar alone has no use for
    from mind2matter.language_model import LanguageModel

TOKENS_EACH = 110  # Mistral spends a token on each digit
SIZE_DOUBT = 3  # a known object is at most this many times larger or smaller than is typical

# Whole centimetres, so that no number can run on until the reply is cut off.
Length = Annotated[int, Field(ge=1, le=9999)]
Coordinate = Annotated[int, Field(ge=-9999, le=9999)]


class ProposedBox(Message):
    center: list[Coordinate] = Field(min_length=3, max_length=3)
    size: list[Length] = Field(min_length=3, max_length=3)
    yaw: int = Field(ge=-180, le=180)


INSTRUCTION = (
    "Give each object of the caption a 3D box of its real size, as JSON, in whole centimetres. "
    "x runs to the right, y up from the ground and z towards the viewer. size is along x, y and z; "
    "yaw is in degrees about y. Boxes rest on the ground or on each other, unless they fly.\n"
)
EXAMPLE = (
    INSTRUCTION + 'Caption: "A lamp on a desk, with a chair in front."\n'
    'Objects: ["lamp 1", "desk 1", "chair 1"]',
    '{"lamp 1": {"center": [-40, 98, -10], "size": [25, 46, 25], "yaw": 0}, '
    '"desk 1": {"center": [0, 37, 0], "size": [140, 75, 70], "yaw": 0}, '
    '"chair 1": {"center": [0, 45, 75], "size": [48, 90, 50], "yaw": 180}}',
)


def propose_boxes(caption: str, description: Description, model: "LanguageModel") -> Description:
    """The description, with the model's sizes, places and yaws for the solver to repair.

    The schema has one key for each object of the description, so no caption can talk the model
    into other objects, or into anything but numbers.
    """
    seen: Counter[str] = Counter()
    names = []
    for thing in description.things:
        seen[thing.prompt] += 1
        names.append(f"{thing.prompt} {seen[thing.prompt]}")
    fields: dict = {f"box{i}": (ProposedBox, Field(alias=name)) for i, name in enumerate(names)}
    form = create_model("Boxes", __base__=Message, **fields)
    question = f"Caption: {json.dumps(caption)}\nObjects: {json.dumps(names, ensure_ascii=False)}"
    reply = model.answer([*EXAMPLE, question], form.model_json_schema(), TOKENS_EACH * len(names))
    try:
        boxes = [box for _, box in form.model_validate_json(reply)]
    except ValidationError as error:
        raise Mind2MatterError(
            "bad_proposal",
            f"{model.name} gave no usable boxes ({describe_faults(error.errors())}). Run it on "
            "vLLM, which enforces the schema, or set MIND2MATTER_BOXES_FROM=grammar.",
        ) from error
    things = [_adopt(thing, box) for thing, box in zip(description.things, boxes, strict=True)]
    statements = description.statements + _stacked(boxes, description.statements)
    return replace(description, things=things, statements=statements)


def _adopt(thing: Thing, box: ProposedBox) -> Thing:
    longest = length = max(box.size) / 100
    if thing.kind != "unknown":
        length = min(max(length, max(thing.size) / SIZE_DOUBT), max(thing.size) * SIZE_DOUBT)
    x, y, z = (max(side / 100 / longest, THINNEST) * length for side in box.size)
    return replace(
        thing, size=(x, y, z), place=(box.center[0] / 100, box.center[2] / 100), yaw=box.yaw
    )


def _stacked(boxes: list[ProposedBox], stated: list[Statement]) -> list[Statement]:
    """What the model stacked, of what the caption doesn't relate: 'a desk and a laptop'."""
    found: list[Statement] = []
    for (i, upper), (j, lower) in permutations(enumerate(boxes), 2):
        over = all(abs(upper.center[a] - lower.center[a]) < lower.size[a] / 2 for a in (0, 2))
        gap = (upper.center[1] - upper.size[1] / 2) - (lower.center[1] + lower.size[1] / 2)
        if over and abs(gap) < 0.25 * lower.size[1] and j not in related(i, stated + found):
            found.append(Statement(i, "on", j))
    return found

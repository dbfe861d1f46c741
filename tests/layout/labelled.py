"""Model-labelled captions, and whether a layout is right for one.

Objects are written '3 red apple; 2+ leaf; bowl', and relations 'apple inside bowl; ...'.
"""

import csv
import re
from pathlib import Path

from mind2matter.errors import InputError
from tests.layout.geometry import holds

CAPTIONS = Path(__file__).with_name("captions")
RELATION = re.compile(r"(.+) (on|inside|under|above|beside|left|right|behind|front) (.+)")


def read_captions(name):
    with (CAPTIONS / f"{name}.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval=""))


def faults(planner, row):
    """What is wrong with a caption's layout: a missing or extra object, or a broken relation."""
    try:
        boxes = planner.plan(row["caption"]).objects
    except InputError as error:
        return [error.message]
    found, extra = [], list(boxes)
    for wanted in sorted(row["objects"].split("; "), key=len, reverse=True):
        count, or_more, name = re.fullmatch(r"(?:(\d+)(\+?) )?(.+)", wanted).groups()
        matches = named(name, extra)
        extra = [box for box in extra if box not in matches]
        if len(matches) < int(count or 1) or (len(matches) > int(count or 1) and not or_more):
            found.append(f"{len(matches)} for {wanted}")
    found += [f"extra {box.prompt}" for box in extra]
    for stated in filter(None, row["relations"].split("; ")):
        figure, relation, landmark = RELATION.fullmatch(stated).groups()
        figures, landmarks = named(figure, boxes), named(landmark, boxes)
        met = [any(holds(a, relation, b) for b in landmarks if b is not a) for a in figures]
        if not (met and all(met)):
            found.append(f"not {stated}")
    return found


def named(name, boxes):
    """The boxes whose prompts have all the words of a name, and its last word as their head."""
    words = name.lower().split()
    return [
        box
        for box in boxes
        if set(words) <= set(box.prompt.split())
        and words[-1] in (box.prompt.split(" of ")[0].split()[-1], box.prompt.split()[-1])
    ]

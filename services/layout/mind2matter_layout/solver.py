"""Turn a description into boxes: each object with all that it holds, then those side by side."""

import numpy as np

from mind2matter.errors import InputError
from mind2matter.schemas.layout import SMALLEST, Box, Layout
from mind2matter_layout.description import Description, Relation
from mind2matter_layout.floor_plan import Footprint, plan_floor
from mind2matter_layout.supports import Supports

WIDEST_RATIO = 12  # between the largest and smallest object, or a bee by a house would be lost
ROW = 2.2  # how much wider than deep a scene grows: four things make one row


def solve(description: Description) -> Layout:
    """Boxes that stand on the ground or on each other, and overlap only to be under or inside."""
    scene = _Scene(description)
    members = scene.spread(scene.supports.roots(), ROW, spacing=0.25)
    low, high = scene.bounds(members)
    scene.centres[:, ::2] -= (low + high)[::2] / 2
    if scene.sizes.min() < SMALLEST:
        smallest = description.things[scene.sizes.min(1).argmin()]
        raise InputError(
            "nested_too_deep",
            f"caption: to fit where it is put, the {smallest.prompt} would be under a millimetre. "
            "Put fewer things inside or under one another.",
        )
    boxes = []
    for index, thing in enumerate(description.things):
        rest = scene.supports.resting_place(index)
        centre, size = (tuple(rows[index].round(6) + 0.0) for rows in (scene.centres, scene.sizes))
        held = {rest.relation: rest.landmark} if rest else {}
        boxes.append(Box(prompt=thing.prompt, center=centre, size=size, yaw=thing.yaw, **held))
    return Layout(objects=boxes, ground=description.ground, setting=description.setting)


class _Scene:
    """Boxes being moved into place. A cluster is the list of an object and all that it holds."""

    def __init__(self, description: Description) -> None:
        self.things = description.things
        self.supports = Supports(description)
        self.sizes = np.array([thing.size for thing in self.things], dtype=float)
        lengths = self.sizes.max(1, keepdims=True)
        self.sizes *= np.maximum(1, lengths.max() / WIDEST_RATIO / lengths)
        self.centres = self.sizes * [0, 0.5, 0]

    def bounds(self, cluster: list[int]) -> tuple[np.ndarray, np.ndarray]:
        halves = np.array([self._turned(i, self.sizes[i]) for i in cluster]) / 2
        return (self.centres[cluster] - halves).min(0), (self.centres[cluster] + halves).max(0)

    def spread(self, siblings: list[int], aspect: float, spacing: float) -> list[int]:
        """Build each sibling's cluster, and lay the clusters out on the plane y = 0."""
        clusters = {index: self._build(index) for index in siblings}
        footprints = {}
        for index, cluster in clusters.items():
            place = self.things[index].place
            half = np.abs(self.bounds(cluster)).max(0)[::2]
            footprints[index] = Footprint(half, None if place is None else np.array(place))
        gap = spacing * 2 * min(footprint.half.max() for footprint in footprints.values())
        for index, centre in plan_floor(footprints, self.supports.sideways, gap, aspect).items():
            self.centres[clusters[index], ::2] += centre
        roots = [index for index in siblings if index not in self.supports.parents]
        standing = [i for index in roots if not self.things[index].floats for i in clusters[index]]
        for index in (index for index in roots if self.things[index].floats):
            level = self.bounds(standing)[1][1] if standing else 0
            self.centres[clusters[index], 1] += max(0.6 * level, 0.5 * self.sizes[index, 1])
        return [index for cluster in clusters.values() for index in cluster]

    def _build(self, parent: int) -> list[int]:
        """An object at the origin, with what is under, inside, on and above it."""
        height = self.sizes[parent, 1]
        lidded = self.supports.children(parent, "on") or self.things[parent].kind != "vessel"
        cluster = [parent, *self._layer(parent, "under", 0, 0.6 * height)]
        floor = (0.6 if cluster[1:] else 0.12) * height
        cluster += self._layer(
            parent, "inside", floor, 0.95 * height - floor if lidded else 2.5 * height
        )
        cluster += self._layer(parent, "on", height, np.inf)
        top = self.bounds(cluster)[1][1]
        return cluster + self._layer(
            parent, "above", top + 0.3 * max(top, self.sizes[parent].max() / 2), np.inf
        )

    def _layer(self, parent: int, relation: Relation, floor: float, headroom: float) -> list[int]:
        """The clusters in one relation to `parent`, shrunk as far as they must be to fit."""
        children = self.supports.children(parent, relation)
        if not children:
            return []
        room = self.sizes[parent]
        across = self._turned(parent, room)
        members = self.spread(
            children, across[0] / across[2], 0.04 if relation == "inside" else 0.2
        )
        low, high = self.bounds(members)
        middle = (low + high) / 2 * [1, 0, 1]
        needed = self._turned(parent, high - low)
        if relation == "above":
            scale = 1.0
        elif relation == "on" and len(children) == 1:  # a rider overhangs a horse
            scale = min(1, 2.5 * room.max() / self.sizes[children[0]].max())
            middle = self.centres[children[0]] * [1, 0, 1]
        else:
            stems = relation == "inside" and headroom > room[1] and self._are_stems(children)
            share = {"on": 0.9, "under": 0.8, "inside": 1.5 if stems else 0.8}[relation]
            scale = min(1, *(share * room / needed)[::2], headroom / high[1])
        self.centres[members] = (self.centres[members] - middle) * scale + [0, floor, 0]
        self.sizes[members] *= scale
        if (place := self.things[parent].place) is not None:
            slack = np.maximum(0.8 * room - scale * needed, 0)[::2] / 2
            slack = slack if self.things[parent].yaw % 180 == 0 else np.full(2, slack.min() / 1.5)
            self.centres[members, ::2] += np.clip(middle[::2] - place, -slack, slack)
        return members

    def _are_stems(self, children: list[int]) -> bool:
        """Flowers spread beyond the mouth of their vase."""
        return all(self.things[index].kind == "plant" for index in children) and len(children) <= 4

    def _turned(self, index: int, size: np.ndarray) -> np.ndarray:
        """The extent along the axes of a box of `size`, turned by an object's yaw."""
        angle = np.radians(self.things[index].yaw)
        cos, sin = abs(np.cos(angle)), abs(np.sin(angle))
        return np.array([cos * size[0] + sin * size[2], size[1], sin * size[0] + cos * size[2]])

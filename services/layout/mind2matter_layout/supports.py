"""Decide what holds what: a forest of objects, with sideways relations only between siblings."""

from dataclasses import replace

from mind2matter_layout.description import Description, Relation, Statement
from mind2matter_layout.sizes import ALIVE, ROOM_BENEATH

RESTING = ("on", "inside")
# There is room under these for anything, which is shrunk to fit if it must be.
SHELTERS = {"table", "seat", "tree", "canopy", "unknown"}
# What one of these is "under" hangs over it, where it would lie on a plate or a book.
UPRIGHT = {"table", "seat", "tree", "building", "vehicle", *ALIVE}


class Supports:
    """Each object has at most one parent, which it is on, inside, under or above."""

    def __init__(self, description: Description) -> None:
        self.things = description.things
        self.parents: dict[int, Statement] = {}
        stated = description.statements
        sideways = [s for s in stated if s.relation not in (*RESTING, "under", "above")]
        for relations, settle in (
            (RESTING, self._rest),
            (("above",), self._raise),
            (("under",), self._shelter),
        ):
            for statement in stated:
                if statement.relation in relations and not settle(statement):
                    sideways.append(Statement(statement.figure, "beside", statement.landmark))
        for statement in sideways * 2:  # the second pass serves a row of things that share a table
            self._share_parent(statement.figure, statement.landmark, statement.relation)
            self._share_parent(statement.landmark, statement.figure, statement.relation)
        self.sideways = [lifted for each in sideways if (lifted := self._between_siblings(each))]

    def children(self, parent: int, relation: Relation) -> list[int]:
        held = self.parents.items()
        return sorted(child for child, s in held if (s.relation, s.landmark) == (relation, parent))

    def roots(self) -> list[int]:
        return [index for index in range(len(self.things)) if index not in self.parents]

    def resting_place(self, index: int) -> Statement | None:
        """What an object is on or inside. A cat under a table is on whatever the table is on."""
        held = self.parents.get(index)
        if held and held.relation == "under":
            return self.resting_place(held.landmark)
        return held if held and held.relation in RESTING else None

    def _lineage(self, index: int) -> list[int]:
        """An object, its parent, and so on to the root."""
        held = self.parents.get(index)
        return [index, *self._lineage(held.landmark)] if held else [index]

    def _hold(self, statement: Statement) -> bool:
        child = statement.figure
        if child in self.parents or child in self._lineage(statement.landmark):
            return False
        if statement.relation == "above" and self.children(child, "under"):
            return False  # it would take them into the air
        self.parents[child] = statement
        return True

    def _rest(self, statement: Statement) -> bool:
        """An apple both on a table and in a bowl is in the smaller, which is on the larger."""
        first = self.parents.get(statement.figure)
        if first is None:
            return self._hold(statement)
        inner, outer = sorted([first, statement], key=lambda s: max(self.things[s.landmark].size))
        if statement.figure in self._lineage(inner.landmark):
            return False
        nested = outer.landmark in self._lineage(inner.landmark)
        if not (nested or self._hold(replace(outer, figure=inner.landmark))):
            return False
        self.parents[statement.figure] = inner
        return True

    def _raise(self, above: Statement) -> bool:
        """A bird on a branch above a cat raises the branch. A vase on a table doesn't."""
        base = self._lineage(above.figure)[-1]
        if base != above.figure and self._has_room(base, above.landmark):
            return self._hold(Statement(self._lineage(above.landmark)[-1], "under", base))
        return self._hold(Statement(base, "above", above.landmark))

    def _shelter(self, under: Statement) -> bool:
        lower, uppers = self._lineage(under.figure)[-1], self._lineage(under.landmark)
        for upper in uppers:
            if self._has_room(upper, lower):
                return self._hold(Statement(lower, "under", upper))
        top = self.things[uppers[-1]]
        hangs = top.floats or top.kind == "aloft" or self.things[under.figure].kind in UPRIGHT
        return self._hold(Statement(uppers[-1], "above" if hangs else "on", under.figure))

    def _has_room(self, upper: int, lower: int) -> bool:
        thing, held = self.things[upper], self.parents.get(upper)
        if thing.floats or (held and held.relation == "above"):
            return False
        taller = thing.size[1] > self.things[lower].size[1]
        return thing.kind in SHELTERS or (thing.kind in ROOM_BENEATH and taller)

    def _share_parent(self, free: int, neighbour: int, relation: Relation) -> None:
        """A mug beside a laptop on a desk is on the desk. A chair beside it is not."""
        held = self.parents.get(neighbour)
        if held is None:
            return
        thing, parent = self.things[free], self.things[held.landmark]
        if held.relation == "above":
            shares = thing.floats
        elif parent.kind in ALIVE or (parent.kind == "seat" and relation in ("front", "behind")):
            shares = False  # a dog by a rider is not on the horse
        else:
            room, peer = max(parent.size), max(self.things[neighbour].size)
            shares = max(thing.size) <= max(0.4 * room, min(0.9 * room, 1.3 * peer))
            shares &= not thing.floats and thing.kind not in ("seat", "table")
        if shares:
            self._hold(Statement(free, held.relation, held.landmark))

    def _between_siblings(self, statement: Statement) -> Statement | None:
        """The same relation between the two objects' ancestors, where their lineages part."""
        figures, landmarks = self._lineage(statement.figure), self._lineage(statement.landmark)
        own = [
            [i for i in one if i not in other]
            for one, other in ((figures, landmarks), (landmarks, figures))
        ]
        return Statement(own[0][-1], statement.relation, own[1][-1]) if all(own) else None

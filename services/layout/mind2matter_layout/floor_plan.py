"""Place footprints side by side, without overlap, as their relations ask."""

from dataclasses import dataclass, replace

import numpy as np

from mind2matter_layout.description import Statement, related

# The axis, of x and z, along which a figure lies from its landmark, and in which direction.
DIRECTIONS = {"left": (0, -1), "right": (0, 1), "behind": (1, -1), "front": (1, 1)}
BROKEN = 1e6  # the cost of a relation that does not hold; all other costs are lengths


@dataclass(frozen=True)
class Footprint:
    """A rectangle in plan."""

    half: np.ndarray  # [x, z]
    wish: np.ndarray | None = None  # where a language model put its centre


def plan_floor(
    footprints: dict[int, Footprint], statements: list[Statement], gap: float, aspect: float
) -> dict[int, np.ndarray]:
    """The centre of each footprint, `gap` apart, in a plan about `aspect` times as wide as deep.

    Related footprints are placed first, so that nothing comes between them.
    """
    own = [s for s in statements if {s.figure, s.landmark} <= footprints.keys()]
    groups = {index: related(index, own) for index in footprints}
    plans, outlines = {}, {}
    for first, group in ((i, group) for i, group in groups.items() if i == min(group)):
        plan = _best_plan({index: footprints[index] for index in sorted(group)}, own, gap, aspect)
        low = np.min([plan[index] - footprints[index].half for index in plan], axis=0)
        high = np.max([plan[index] + footprints[index].half for index in plan], axis=0)
        middle = (low + high) / 2
        plans[first] = {index: centre - middle for index, centre in plan.items()}
        outlines[first] = Footprint(
            high - middle, None if footprints[first].wish is None else middle
        )
    places = _best_plan(outlines, [], gap, aspect)
    return {i: places[first] + centre for first in plans for i, centre in plans[first].items()}


def _best_plan(
    footprints: dict[int, Footprint], statements: list[Statement], gap: float, aspect: float
) -> dict[int, np.ndarray]:
    """Place them greedily; if that breaks a relation, again from each other start."""
    padded = {i: replace(each, half=each.half + gap / 2) for i, each in footprints.items()}
    order = list(padded)
    if padded[order[0]].wish is not None:  # the largest keep their places
        order.sort(key=lambda index: -padded[index].half.prod())
    attempts = []
    for start in order:
        attempts.append(_greedy_plan(padded, statements, [start, *order], aspect))
        if attempts[-1][0] == 0:
            break
    return min(attempts, key=lambda attempt: attempt[0])[1]


def _greedy_plan(
    footprints: dict[int, Footprint], statements: list[Statement], order: list[int], aspect: float
) -> tuple[int, dict[int, np.ndarray]]:
    """How many relations were broken, and the centres."""
    wish = footprints[order[0]].wish
    placed, broken = {order[0]: np.zeros(2) if wish is None else wish}, 0

    def ties(index: int) -> list[Statement]:
        return [s for s in statements if {s.figure, s.landmark} - placed.keys() == {index}]

    while waiting := [index for index in order if index not in placed]:
        index = max(waiting, key=lambda index: len(ties(index)))
        own = footprints[index]
        spots = _free_spots(own, placed, footprints)
        if own.wish is None:  # compact; on a tie, to the right and then to the back
            offsets = spots - np.mean(list(placed.values()), axis=0)
            costs = 0.01 * np.hypot(*(offsets * [1, aspect]).T) + offsets @ [-1e-6, 1e-6]
        else:
            costs = 10 * np.hypot(*(spots - own.wish).T)
        for tie in ties(index):
            other, sign = (tie.landmark, 1) if tie.figure == index else (tie.figure, -1)
            costs += _cost(
                tie.relation, sign * (spots - placed[other]), own.half + footprints[other].half
            )
        placed[index] = spots[costs.argmin()]
        broken += round(costs.min() / BROKEN)
    return broken, placed


def _free_spots(
    own: Footprint, placed: dict[int, np.ndarray], footprints: dict[int, Footprint]
) -> np.ndarray:
    """Centres [n, 2] that overlap nothing, and on each axis touch or line up with something."""
    centres = np.array(list(placed.values()))
    reach = np.array([footprints[index].half for index in placed]) + own.half
    lines = np.vstack(
        [centres, centres + reach, centres - reach, *([] if own.wish is None else [own.wish])]
    )
    spots = np.stack(np.meshgrid(*map(np.unique, lines.T)), axis=-1).reshape(-1, 2)
    return spots[(np.abs(spots[:, None] - centres) >= reach * (1 - 1e-9)).any(2).all(1)]


def _cost(relation: str, offsets: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """For a figure at `offsets` [n, 2] from its landmark, which it would touch at `reach`."""
    distance = np.hypot(*np.maximum(np.abs(offsets) - reach, 0).T)
    if relation == "beside":  # left or right is best, since the viewer then sees both
        sideways = np.abs(offsets[:, 0]) >= reach[0] * (1 - 1e-9)
        return distance + 0.5 * np.abs(offsets).min(1) + 0.1 * reach.min() * ~sideways
    axis, sign = DIRECTIONS[relation]
    holds = sign * offsets[:, axis] >= reach[axis] * (1 - 1e-9)
    return distance + 0.5 * np.abs(offsets[:, 1 - axis]) + BROKEN * ~holds

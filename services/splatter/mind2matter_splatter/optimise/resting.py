"""Rest each object on the real surface beneath it, such as a chair's seat, and not on its box."""

import math
from collections.abc import Sequence
from graphlib import TopologicalSorter

import numpy as np
import torch

from mind2matter.schemas.layout import Box
from mind2matter_splatter.optimise.heights import Array, Spots, clearance, footprint
from mind2matter_splatter.optimise.part import Part
from mind2matter_splatter.rotations import yaw_matrix

GROUND = -1
Supports = dict[int, int]  # an object's index to that of what holds it up; floating ones are absent

TOUCHING = 0.05  # a gap under this share of a box's height is contact
SHALLOW = 0.15  # a container with less depth than this share of its height is closed
SUNK = 0.12  # the share of an object that goes into a container which it does not fit
LEAST_SHRINK = 0.5  # an object is not made smaller than this to fit under another


def settle(parts: Sequence[Part], boxes: Sequence[Box]) -> tuple[list[Part], Supports]:
    """Move each part from its box to where it would really stand."""
    parts = list(parts)
    hosts = {i: host for i in range(len(boxes)) if (host := _host(i, boxes)) is not None}
    supports: Supports = {}
    for i in _from_the_ground_up(hosts):
        host = hosts[i]
        if host == GROUND:
            parts[i] = _raised(parts[i], -float(parts[i].bottom))
            for j, cover in enumerate(boxes):
                if hosts.get(j, GROUND) == GROUND and _covers(cover, boxes[i]):
                    parts[i] = _sheltered(parts[i], parts[j])
            supports[i] = GROUND
            continue
        parts[i] = _carried(parts[i], boxes[host], parts[host])
        neighbours = [parts[j] for j in supports if supports[j] == host]
        seated = _seated(parts[i], parts[host], neighbours, inside=boxes[i].inside is not None)
        if seated is not None:
            parts[i], supports[i] = seated, host
        elif _top(boxes[i]) > _top(boxes[host]):
            parts[i] = _emerging(parts[i], parts[host])
        else:
            parts[i] = _enclosed(parts[i], parts[host])
    return close_gaps(parts, supports), supports


def concealing(parts: Sequence[Part], boxes: Sequence[Box], supports: Supports) -> list[int]:
    """The closed objects that hide another from every side."""
    tops = [float(part.bottom + part.size[1]) for part in parts]
    held = ((i, box.inside) for i, box in enumerate(boxes) if i not in supports)
    return sorted({host for i, host in held if host is not None and tops[i] < tops[host]})


def close_gaps(parts: Sequence[Part], supports: Supports) -> list[Part]:
    """Move each supported part straight up or down until it just touches."""
    parts = list(parts)
    for i in _from_the_ground_up(supports):
        if supports[i] == GROUND:
            parts[i] = _raised(parts[i], -float(parts[i].bottom))
        elif meeting := clearance(_points(parts[i]), _points(parts[supports[i]])):
            parts[i] = _raised(parts[i], -meeting[0])
    return [_raised(part, max(0.0, -float(part.bottom))) for part in parts]


def _from_the_ground_up(hosts: Supports) -> list[int]:
    order = TopologicalSorter({i: [host] for i, host in hosts.items()}).static_order()
    return [i for i in order if i in hosts]


def _host(index: int, boxes: Sequence[Box]) -> int | None:
    """What holds a box up. Its position has the last word, since a user may have moved it."""
    box = boxes[index]
    named = box.on if box.inside is None else box.inside
    if named is not None and _over(box, boxes[named]):
        return named
    slack = TOUCHING * box.size[1]
    if _floor(box) <= slack:
        return GROUND
    beneath = (
        j
        for j, other in enumerate(boxes)
        if index not in (j, other.on, other.inside)
        and other.center[1] < _floor(box)
        and abs(_top(other) - _floor(box)) <= slack
        and _over(box, other)
    )
    return next(beneath, None)


def _floor(box: Box) -> float:
    return box.center[1] - box.size[1] / 2


def _top(box: Box) -> float:
    return box.center[1] + box.size[1] / 2


def _offset(centre: torch.Tensor, box: Box) -> torch.Tensor:
    """A point in the axes of `box`, as a share of its size."""
    turn = yaw_matrix(torch.tensor(box.yaw).deg2rad())
    return (centre.cpu() - torch.tensor(box.center)) @ turn / torch.tensor(box.size)


def _over(box: Box, other: Box) -> bool:
    return bool(_offset(torch.tensor(box.center), other)[[0, 2]].abs().max() <= 0.55)


def _covers(cover: Box, box: Box) -> bool:
    """Whether `box` stands within the room of a taller one, as a cat does under a table."""
    taller = _floor(cover) < box.size[1] < _top(cover)
    return cover is not box and taller and _over(box, cover)


def _points(part: Part) -> Array:
    return part.surface().numpy()


def _raised(part: Part, height: float) -> Part:
    return part.moved(torch.tensor([0, height, 0]))


def _shrunk(part: Part, factor: float) -> Part:
    """Scaled about its foot."""
    return part.moved(torch.tensor([0, float(part.size[1]) * (factor - 1) / 2, 0]), factor)


def _carried(part: Part, host_box: Box, host: Part) -> Part:
    """Keep a part's place on its host, which has shrunk and moved since the layout was made."""
    foot = part.centre.cpu() - torch.tensor([0, float(part.size[1]) / 2, 0])
    turn = yaw_matrix(torch.tensor(host_box.yaw).deg2rad())
    host_size = (turn.T @ host.linear.cpu()).abs() @ host.extent.cpu()
    return part.moved(host.centre.cpu() + turn @ (_offset(foot, host_box) * host_size) - foot)


def _seated(part: Part, host: Part, neighbours: list[Part], *, inside: bool) -> Part | None:
    """The part at the nearby spot that bears it best. Nothing if it is inside a closed host."""
    points, surface = _points(part), _points(host)
    spots = Spots(points, surface)
    underside = spots.underside[np.isfinite(spots.underside)]
    gaps = underside - spots.floors(surface)  # [spots, cells]
    borne = np.isfinite(gaps).any(1)
    falls = np.where(borne, gaps.min(1), 0)

    # Perched on a chair's back or a table's edge, most of the underside has air beneath it.
    reach = min(footprint(points), float(host.size[1]))
    air = np.minimum((gaps - falls[:, None]) / reach, 1)
    depth = (surface[:, 1].max() - (points[:, 1].min() - falls)) / float(host.size[1])
    cost = (
        np.where(borne, air.mean(1), np.inf)
        + 0.6 * np.linalg.norm(spots.shifts, axis=1) / footprint(surface)
        + (-0.5 if inside else 0.15) * depth
    )
    for neighbour in neighbours:
        cost += 4 * np.isfinite(spots.floors(_points(neighbour))).mean(1)

    best = cost.argmin()
    x, z = spots.shifts[best]
    seated = part.moved(torch.tensor([x, -falls[best], z]))
    if inside and (air[best].mean() > 0.5 or not _walled_in(seated, host)):
        return None
    return seated


def _walled_in(part: Part, host: Part) -> bool:
    """Whether the host rises all round the part, as it does not round a car's bonnet."""
    surface = host.surface()
    walls = surface[surface[:, 1] > float(part.bottom + SHALLOW * host.size[1])] - part.centre.cpu()
    angles = walls[:, 0].atan2(walls[:, 2]).sort().values
    return len(angles) > 0 and bool(angles.diff(append=angles[:1] + math.tau).max() < math.pi)


def _enclosed(part: Part, host: Part) -> Part:
    """The part kept under the roof of a host that came out lower than its box."""
    room = float(host.bottom + (1 - SHALLOW / 2) * host.size[1] - part.bottom)
    return _shrunk(part, min(1, max(room / float(part.size[1]), LEAST_SHRINK)))


def _emerging(part: Part, host: Part) -> Part:
    """The part sunk into the top of a host that it is too large to enter, as a flower in a vase."""
    surface = _points(host)
    top = surface[:, 1].max()
    rim = surface[surface[:, 1] > top - TOUCHING * float(host.size[1])]
    spread = (part.centre - host.centre).cpu().numpy() * footprint(rim) / footprint(surface)
    x, _, z = (rim.min(0) + rim.max(0)) / 2 + spread
    centre = torch.tensor([x, top + (0.5 - SUNK) * float(part.size[1]), z])
    return part.moved(centre - part.centre.cpu())


def _sheltered(part: Part, cover: Part) -> Part:
    """The part beneath `cover` but clear of its legs or trunk, and smaller if it must be."""
    points, surface = _points(part), _points(cover)
    spots = Spots(points, surface)
    ceilings = spots.ceilings(surface)
    height = float(part.size[1])
    headroom = np.minimum(0.97 * ceilings.min(1) / height, 1)
    cost = (
        2 * (1 - headroom)
        + np.isinf(ceilings).mean(1)
        + 0.6 * np.linalg.norm(spots.shifts, axis=1) / footprint(surface)
    )
    best = cost.argmin()
    factor = float(headroom[best]) if headroom[best] >= LEAST_SHRINK else 1.0
    x, z = spots.shifts[best]
    return _shrunk(part, factor).moved(torch.tensor([x, 0, z]))

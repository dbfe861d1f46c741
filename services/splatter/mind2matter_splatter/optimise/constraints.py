"""The geometric terms of the scene-level loss. Lengths are shares of an object's own size."""

from collections.abc import Sequence

import torch
from torch import Tensor

from mind2matter_splatter.optimise.heights import clearance
from mind2matter_splatter.optimise.part import Part
from mind2matter_splatter.optimise.resting import GROUND, Supports

PROBES = 128  # the points of each object that are tested against the other boxes
TOLERANCE = 0.02  # an error of this length costs as much as the whole of the prior's loss


def containment(part: Part) -> Tensor:
    """Splats stay in their box."""
    return (part.splats.means.abs() - part.extent / 2).relu().square().sum(1).mean()


def contact(upper: Part, lower: Part, own_point: Tensor, host_point: Tensor) -> Tensor:
    """The two points at which a pair touched stay together. An apple does not drag its table."""
    apart = upper.to_scene(own_point) - lower.to_scene(host_point).detach()
    return (apart / torch.minimum(upper.scale, lower.scale).detach()).square().sum()


def standing(part: Part, floor: Tensor) -> Tensor:
    """Contact with the ground, over which an object may slide."""
    return ((part.bottom - floor) / part.scale.detach()).square()


def penetration(parts: Sequence[Part], probes: Tensor) -> Tensor:
    """How deep each part's probes [K, P, 3] lie in each part's box [K, K, P]."""
    points = torch.stack([part.to_scene(own) for part, own in zip(parts, probes, strict=True)])
    depths = [(part.extent / 2 - part.from_scene(points).abs()).amin(-1).relu() for part in parts]
    return torch.stack(depths)


class Constraints:
    """Containment, contact and collision, for a scene that starts at rest."""

    def __init__(self, parts: Sequence[Part], supports: Supports) -> None:
        self.floors = {i: parts[i].bottom for i, host in supports.items() if host == GROUND}
        self.contacts = []
        for i, host in supports.items():
            if host != GROUND and (
                meeting := clearance(parts[i].surface().numpy(), parts[host].surface().numpy())
            ):
                point = torch.tensor(meeting[1]).to(parts[i].pose)
                touching = parts[i].from_scene(point), parts[host].from_scene(point)
                self.contacts.append((i, host, touching))
        self.probes = torch.stack(
            [p.splats.means[torch.linspace(0, len(p.splats) - 1, PROBES).long()] for p in parts]
        )
        # A cat on a chair is inside the chair's box, so only going deeper is a collision.
        self.allowed = penetration(parts, self.probes)

    def loss(self, parts: Sequence[Part]) -> Tensor:
        collision = (penetration(parts, self.probes) - self.allowed).relu().square().mean(-1).sum()
        terms = [
            collision,
            *map(containment, parts),
            *(contact(parts[i], parts[host], *points) for i, host, points in self.contacts),
            *(standing(parts[i], floor) for i, floor in self.floors.items()),
        ]
        return torch.stack(terms).sum() / TOLERANCE**2

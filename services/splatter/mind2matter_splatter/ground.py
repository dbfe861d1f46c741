"""The patch of grass, floor or sand under a scene."""

from collections.abc import Sequence

import torch

from mind2matter.schemas.scene import Quality
from mind2matter_splatter.library import Library
from mind2matter_splatter.optimise.part import Part, bounds
from mind2matter_splatter.optimise.start import on_surface

SPLATS = {"draft": 8000, "standard": 24_000, "fine": 60_000}
MARGIN = 0.2  # beyond the objects on each side, as a share of the scene's longest side


def lay_ground(
    name: str, parts: Sequence[Part], library: Library, quality: Quality, seed: int
) -> Part:
    centre, side = bounds(parts)
    low, high = torch.cat([part.surface() for part in parts]).aminmax(dim=0)
    width, _, depth = (high - low + 2 * MARGIN * side).tolist()
    solid = library.ground(name, (width, depth))
    pose = torch.tensor([centre[0], 0, centre[2], 0, 0]).to(centre)
    splats = on_surface(solid, SPLATS[quality], seed).to(centre.device)
    return Part(splats, torch.tensor(solid.extent).to(centre), pose, solid)

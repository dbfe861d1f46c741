"""Cameras that circle a scene as closely as they can without cutting any of it off."""

import math

import torch
from torch import Tensor

from mind2matter_splatter.cameras import Cameras, orbit
from mind2matter_splatter.splats import Splats

FOV = 30.0  # degrees
ELEVATION = 15.0
FILL = 0.92  # of the image, at the widest moment


def framed_orbit(splats: Splats, azimuths: Tensor, size: int) -> Cameras:
    """Views from `azimuths`, in degrees from the front, all at the distance that fits a turn."""
    points, radii = _subject(splats)
    centre = (points.amin(0) + points.amax(0)) / 2
    x, heights, z = (points - centre).unbind(-1)
    spokes = x.hypot(z)
    half, tilt = math.atan(FILL * math.tan(math.radians(FOV) / 2)), math.radians(ELEVATION)

    def reach(up: float) -> float:
        """How far the turning scene extends along a unit vector whose Y part is `up`."""
        return float((spokes * math.sqrt(1 - up**2) + heights * up + radii).max())

    # The outward normals of the frustum's top, bottom and side planes have these Y parts. Each
    # plane lies distance × sin(half) from the target, which rises until top and bottom fit alike.
    top, bottom = math.cos(half - tilt), -math.cos(half + tilt)
    side = math.sin(half) * math.sin(tilt)
    rise = (reach(top) - reach(bottom)) / (top - bottom)
    distance = max(reach(top) - rise * top, reach(side) - rise * side) / math.sin(half)
    return orbit(azimuths, ELEVATION, distance, size, FOV, centre + torch.tensor([0, rise, 0]))


def _subject(splats: Splats) -> tuple[Tensor, Tensor]:
    """Centres and radii, without the faint and the stray splats that would shrink the rest."""
    opacities = splats.logits.sigmoid()
    solid = opacities >= 0.03 * opacities.max()
    points, radii = splats.means[solid].cpu(), 2 * splats.log_scales[solid].amax(1).exp().cpu()
    distances = (points - points.median(0).values).norm(dim=1) + radii
    near = distances <= 2 * distances.kthvalue(math.ceil(0.98 * len(distances))).values
    return points[near], radii[near]

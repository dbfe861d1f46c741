"""Where an optimisation starts: on a known surface, or from random points."""

import math

import numpy as np
import torch
from torch import Generator

from mind2matter_splatter.library.solid import Solid
from mind2matter_splatter.rotations import facing
from mind2matter_splatter.splats import Splats

DISC = (0.5, 0.5, 0.03)  # a surface splat's scales, in units of the spacing between samples


def on_surface(solid: Solid, count: int, seed: int) -> Splats:
    """Nearly opaque discs that tile a solid and take its colours."""
    points, normals, colors, area = solid.sample(count, np.random.default_rng(seed))
    spacing = math.sqrt(area / len(points))
    return Splats(
        means=torch.tensor(points, dtype=torch.float32),
        quats=facing(torch.tensor(normals, dtype=torch.float32)),
        log_scales=(spacing * torch.tensor(DISC)).log().repeat(len(points), 1),
        logits=torch.full((len(points),), 2.5),
        colors=torch.tensor(colors, dtype=torch.float32),
    )


def at_random(extent: tuple[float, float, float], count: int, generator: Generator) -> Splats:
    """A faint grey fog that fills a box about the origin."""
    spacing = (math.prod(extent) / count) ** (1 / 3)
    return Splats(
        means=(torch.rand(count, 3, generator=generator) - 0.5) * torch.tensor(extent),
        quats=torch.randn(count, 4, generator=generator),
        log_scales=torch.full((count, 3), math.log(spacing / 2)),
        logits=torch.full((count,), -2.2),
        colors=torch.full((count, 3), 0.5),
    )

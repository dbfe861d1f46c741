"""Distil a small model from random points, and compare the outlines of the result."""

import torch

from mind2matter_splatter.cameras import orbit
from mind2matter_splatter.optimise.object_level import optimise_object
from mind2matter_splatter.optimise.start import at_random
from tests.splatter.priors.training import DISTANCE

CAMERAS = orbit(10 + 45 * torch.arange(8), 15, DISTANCE, size=64)
FEWER = 4  # times fewer splats than a full-size model starts from, for 16 times fewer pixels


def distil(guide, recipe, seed=0):
    generator = torch.Generator().manual_seed(seed)
    fog = at_random((0.8, 0.8, 0.8), recipe.splats // FEWER, generator)
    return optimise_object(fog, guide, recipe, generator)


def iou(splats, solid):
    """Intersection over union of the pixels that each covers by half, over all eight views."""
    made = splats.rasterize(CAMERAS)[1][..., 0] > 0.5
    true = torch.as_tensor(solid.render(CAMERAS)[1]) > 0.5
    return float((made & true).sum() / (made | true).sum())

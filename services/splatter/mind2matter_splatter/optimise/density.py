"""Densification and pruning: more splats where the views ask for detail, none where unseen."""

from dataclasses import replace

import torch
from torch import Tensor

from mind2matter.errors import Mind2MatterError
from mind2matter_splatter.cameras import framing_distance, orbit
from mind2matter_splatter.optimise.trainable import TrainableSplats
from mind2matter_splatter.rotations import rotate
from mind2matter_splatter.splats import Splats

FAINTEST = 0.02  # the opacity under which a splat is pruned
FEWEST, FOG = 16, 0.05  # with fewer splats than this above that opacity, the object has vanished
BURIED = 0.15  # the exposure under which a splat is pruned
SURVEY_VIEWS, SURVEY_SIZE = 12, 192
GROWTH = 0.3  # the largest share of the splats that one round splits


def visible(splats: Splats) -> Tensor:
    """The rows that survive pruning."""
    opacities = splats.logits.sigmoid()
    if (opacities > FOG).sum() < FEWEST:
        raise Mind2MatterError(
            "vanished",
            "The optimisation pruned every splat: the prior saw nothing for this prompt. "
            "Try another seed, or a plainer caption.",
        )
    return (opacities >= FAINTEST).nonzero()[:, 0]


def exposure(splats: Splats) -> Tensor:
    """For each splat [N], the greatest share of it that shows in any view from all around."""
    turn = torch.arange(SURVEY_VIEWS)  # a Fibonacci lattice on the sphere
    elevations = (1 - (2 * turn + 1) / SURVEY_VIEWS).asin().rad2deg()
    distance = framing_distance(float(splats.means.norm(dim=1).max()))
    most = torch.zeros_like(splats.logits)
    for azimuth, elevation in zip(137.508 * turn[:, None], elevations, strict=True):
        cameras = orbit(azimuth, elevation, distance, SURVEY_SIZE)
        # The image is linear in the colours, so their gradient is each splat's weight in it.
        colors = torch.ones_like(splats.colors, requires_grad=True)
        image, _, meta = replace(splats, colors=colors).rasterize(cameras)
        (weights,) = torch.autograd.grad(image[..., 0].sum(), colors)
        a, b, c = meta["conics"][0].unbind(1)
        whole = 2 * torch.pi * splats.logits.sigmoid() / (a * c - b * b).sqrt()
        most = most.fmax(weights[:, 0] / whole)
    return most


def densify(trainable: TrainableSplats) -> None:
    """Prune, then split the most strained splats for as long as the budget allows."""
    splats, recipe = trainable.result(), trainable.recipe
    rows = visible(splats)
    if recipe.hollow:
        rows = rows[exposure(splats.take(rows)) >= BURIED]
    need = (trainable.strain * splats.log_scales.amax(1).exp())[rows]
    rows = rows[need.argsort(descending=True, stable=True)]
    count = max(0, min(int(GROWTH * len(rows)), recipe.budget - len(rows)))
    split, kept = rows[:count], rows[count:]
    trainable.replace(
        Splats.join([splats.take(kept), *_halves(splats.take(split))]),
        parents=torch.cat([kept, split, split]),
    )


def _halves(splats: Splats) -> tuple[Splats, Splats]:
    """Two shorter splats, side by side along each one's longest axis, that cover the same area."""
    longest = torch.eye(3).to(splats.means)[splats.log_scales.argmax(1)]
    offset = rotate(splats.quats, 0.6 * longest * splats.log_scales.exp())
    shorter = replace(splats, log_scales=splats.log_scales - 0.4 * longest)
    return (
        replace(shorter, means=splats.means + offset),
        replace(shorter, means=splats.means - offset),
    )

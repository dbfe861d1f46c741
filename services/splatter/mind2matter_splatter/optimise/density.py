"""Densification and pruning: more splats where the views ask for detail, none where unseen."""

from dataclasses import replace

import torch
from torch import Tensor

from mind2matter.errors import Mind2MatterError
from mind2matter_splatter.optimise.trainable import TrainableSplats
from mind2matter_splatter.rotations import rotate
from mind2matter_splatter.splats import Splats

FAINTEST = 0.02  # the opacity under which a splat is pruned
FEWEST = 16  # with fewer splats than this, the object has vanished
GROWTH = 0.3  # the largest share of the splats that one round splits


def visible(splats: Splats) -> Tensor:
    """The rows that survive pruning."""
    rows = (splats.logits.sigmoid() >= FAINTEST).nonzero()[:, 0]
    if len(rows) < FEWEST:
        raise Mind2MatterError(
            "vanished",
            "The optimisation pruned every splat: the prior saw nothing for this prompt. "
            "Try another seed, or a plainer caption.",
        )
    return rows


def densify(trainable: TrainableSplats, budget: int) -> None:
    """Prune, then split the most strained splats for as long as `budget` allows."""
    splats = trainable.result()
    rows = visible(splats)
    need = (trainable.strain * splats.log_scales.amax(1).exp())[rows]
    rows = rows[need.argsort(descending=True, stable=True)]
    count = max(0, min(int(GROWTH * len(rows)), budget - len(rows)))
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

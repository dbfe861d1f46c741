"""Scene-level optimisation: all splats, and each box's position, size and yaw, under one prior."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import torch
from torch import Generator

from mind2matter.schemas.layout import Box
from mind2matter.schemas.scene import Quality
from mind2matter_splatter.optimise.adam import Adam
from mind2matter_splatter.optimise.constraints import Constraints
from mind2matter_splatter.optimise.density import visible
from mind2matter_splatter.optimise.part import Part, bounds, composed
from mind2matter_splatter.optimise.resting import Supports, close_gaps
from mind2matter_splatter.optimise.resuming import Journal
from mind2matter_splatter.optimise.sds import sds_loss
from mind2matter_splatter.optimise.trainable import TrainableSplats
from mind2matter_splatter.priors.base import Guide, Prior, Recipe, Subject
from mind2matter_splatter.splats import Splats

FINAL_POSE_RATE = 0.02  # the fraction of `Recipe.pose_rate` left at the last step
WARM_UP = 4  # steps; Adam's first ones are at full stride even where the gradient is only noise


def refine_scene(
    caption: str,
    boxes: Sequence[Box],
    parts: Sequence[Part],
    supports: Supports,
    ground: Sequence[Part],
    prior: Prior,
    quality: Quality,
    seed: int,
    watch: Callable[[float], None],
    journal: Journal,
) -> list[Part]:
    """Optimise a settled scene, at the place and size in which priors see their subjects."""
    centre, side = bounds(parts)
    parts = [part.rescaled(centre, 1 / side) for part in parts]
    ground = [part.rescaled(centre, 1 / side) for part in ground]
    subject = Subject(
        caption,
        exemplars=[composed([*parts, *ground])],
        boxes=[part.refine(box) for part, box in zip(parts, boxes, strict=True)],
    )
    parts = optimise_scene(
        parts,
        prior.guide(subject),
        prior.recipe(quality, warm=True),
        torch.Generator().manual_seed(seed),
        Constraints(parts, supports),
        [part.placed() for part in ground],
        watch,
        journal,
    )
    return close_gaps([part.rescaled(-centre / side, side) for part in parts], supports)


def optimise_scene(
    start: Sequence[Part],
    guide: Guide,
    recipe: Recipe,
    generator: Generator,
    constraints: Constraints | None,
    backdrop: Sequence[Splats] = (),
    watch: Callable[[float], None] = lambda done: None,
    journal: Journal | None = None,
) -> list[Part]:
    """Refine parts that lie about the origin. A `backdrop`, such as the ground, stays as it is."""
    trainables = [TrainableSplats(part.splats, recipe) for part in start]
    first_poses = torch.stack([part.pose for part in start])
    # A small object takes small steps: its position is counted in its own size.
    units = torch.ones_like(first_poses)
    units[:, :3] = first_poses[:, 3:4].exp()
    moves = Adam(
        torch.zeros_like(first_poses), recipe.pose_rate * torch.tensor([1, 1, 1, 0.6, 1.5])
    )
    radius = max(float(part.surface().norm(dim=1).max()) for part in start)

    adams = [moves, *(trainable.adam for trainable in trainables)]
    for done, views in (journal or Journal()).schedule(recipe, radius, generator, adams):
        watch(done)
        poses = first_poses + units * moves.table
        parts = [
            replace(part, splats=trainable.splats, pose=pose)
            for part, trainable, pose in zip(start, trainables, poses, strict=True)
        ]
        scene = Splats.join([*(part.placed() for part in parts), *backdrop])
        loss = sds_loss(scene, guide, views, generator)
        if constraints:  # scaled by the prior's loss, so that one tolerance suits every prior
            loss = loss + loss.detach() * constraints.loss(parts)
        loss.backward()
        moves.step(FINAL_POSE_RATE**done * min(1, (moves.steps + 1) / WARM_UP))
        for trainable in trainables:
            trainable.step(done)

    poses = first_poses + units * moves.table.detach()
    results = [trainable.result() for trainable in trainables]
    return [
        replace(part, splats=splats.take(visible(splats)), pose=pose)
        for part, splats, pose in zip(start, results, poses, strict=True)
    ]

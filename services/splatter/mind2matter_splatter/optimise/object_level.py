"""Object-level optimisation: one object's splats under its prior."""

from collections.abc import Callable

from torch import Generator

from mind2matter_splatter.optimise.density import densify, visible
from mind2matter_splatter.optimise.sds import schedule, sds_loss
from mind2matter_splatter.optimise.trainable import TrainableSplats
from mind2matter_splatter.priors.base import Guide, Recipe
from mind2matter_splatter.splats import Splats

DENSIFY_UNTIL = 0.65  # the remaining steps let the last new splats settle


def optimise_object(
    start: Splats,
    guide: Guide,
    recipe: Recipe,
    generator: Generator,
    watch: Callable[[float, Splats], None] = lambda done, splats: None,
) -> Splats:
    """Distil `guide` into splats that lie about the origin."""
    trainable = TrainableSplats(start, recipe)
    radius = float(start.means.norm(dim=1).max())
    for step, (done, views) in enumerate(schedule(recipe, radius, generator), start=1):
        splats = trainable.splats
        watch(done, splats)
        sds_loss(splats, guide, views, generator).backward()
        trainable.step(done)
        if step % recipe.densify_every == 0 and done < DENSIFY_UNTIL:
            densify(trainable)
    splats = trainable.result()
    return splats.take(visible(splats))

"""Object-level optimisation: one object's splats under its prior."""

from collections.abc import Callable

from torch import Generator, Tensor

from mind2matter_splatter.optimise.density import densify, visible
from mind2matter_splatter.optimise.resuming import Journal
from mind2matter_splatter.optimise.sds import sds_loss
from mind2matter_splatter.optimise.trainable import TrainableSplats
from mind2matter_splatter.priors.base import Guide, Recipe, Views
from mind2matter_splatter.splats import Splats

Watch = Callable[[float, Splats], None]  # before each step: the fraction done, and the splats

DENSIFY_UNTIL = 0.65  # the remaining steps let the last new splats settle


def optimise_object(
    start: Splats,
    guide: Guide,
    recipe: Recipe,
    generator: Generator,
    watch: Watch = lambda done, splats: None,
    journal: Journal | None = None,
) -> Splats:
    """Distil `guide` into splats that lie about the origin."""

    def loss(splats: Splats, views: Views) -> Tensor:
        return sds_loss(splats, guide, views, generator)

    return minimise(loss, start, recipe, generator, watch, journal or Journal())


def minimise(
    loss: Callable[[Splats, Views], Tensor],
    start: Splats,
    recipe: Recipe,
    generator: Generator,
    watch: Watch,
    journal: Journal,
) -> Splats:
    """Follow `loss` from view to view, adding and pruning splats on the way."""
    trainable = TrainableSplats(start, recipe)
    radius = float(start.means.norm(dim=1).max())
    for done, views in journal.schedule(recipe, radius, generator, [trainable.adam]):
        splats = trainable.splats
        watch(done, splats)
        value = loss(splats, views)
        # The loss falls a hundredfold. Unscaled, Adam's memory of the first steps stalls the last.
        (value / value.detach().clamp(min=1e-9)).backward()
        trainable.step(done)
        if trainable.adam.steps % recipe.densify_every == 0 and done < DENSIFY_UNTIL:
            densify(trainable)
    splats = trainable.result()
    return splats.take(visible(splats))

"""Make one object for a prompt: retrieve what the library has, then distil the object prior."""

import torch

from mind2matter.errors import InputError
from mind2matter.schemas.scene import Quality
from mind2matter_splatter.library import Exemplar, Library
from mind2matter_splatter.optimise.object_level import Watch, optimise_object
from mind2matter_splatter.optimise.part import Shape
from mind2matter_splatter.optimise.resuming import Journal
from mind2matter_splatter.optimise.start import at_random, on_surface
from mind2matter_splatter.priors.base import Prior, Subject
from mind2matter_splatter.priors.exemplar import painter


def exemplars_for(prompt: str, library: Library, prior: Prior) -> list[Exemplar]:
    """The library's matches. A prior that invents needs just one to start from, or none."""
    try:
        return library.find(prompt, count=3 if prior.retrieves else 1)
    except InputError:
        if prior.retrieves:
            raise
        return []


def make_shape(
    prompt: str,
    exemplars: list[Exemplar],
    prior: Prior,
    quality: Quality,
    seed: int,
    device: str,
    watch: Watch,
    journal: Journal,
) -> Shape:
    generator = torch.Generator().manual_seed(seed)
    recipe = prior.recipe(quality, warm=bool(exemplars))
    solids = [exemplar.load() for exemplar in exemplars]
    if solids:
        start = on_surface(solids[0], recipe.splats, seed)
    else:
        start = at_random((0.8, 0.8, 0.8), recipe.splats, generator)
    guide = prior.guide(Subject(prompt, [painter(solid) for solid in solids]))
    splats = optimise_object(start.to(device), guide, recipe, generator, watch, journal)

    if (chosen := guide.chosen()) is not None:
        extent = torch.tensor(solids[chosen].extent).to(splats.means)
        return Shape(splats, extent, solids[chosen], exemplars[chosen].source)
    return Shape.around(splats, exemplars[0].source if exemplars else None)

"""The exemplar prior: the exact diffusion model of a few library objects' renders.

The best denoiser of a finite set of images is their average, weighted by a softmax of their
distance to the noisy input. So this is retrieval: it cannot make a shape that the library lacks.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import torch
from torch import Generator, Tensor

from mind2matter.schemas.scene import Quality
from mind2matter_splatter.cameras import framing_distance
from mind2matter_splatter.library.solid import Solid
from mind2matter_splatter.priors.base import (
    Painter,
    Rates,
    Recipe,
    Subject,
    Views,
    coordinate_colors,
)

RULED_OUT = -20.0  # the log weight under which an exemplar is no longer rendered

_WARM = Recipe(
    steps=80,
    sizes=(256,),
    rates=Rates(means=1.2e-3, quats=0.02, log_scales=0.08, logits=0.2, colors=0.02),
    views=1,
    elevations=(-50, 75),
    splats=7500,
    budget=8000,
    densify_every=30,
)
OBJECT_RECIPES: Mapping[Quality, Recipe] = {
    "draft": _WARM,
    "standard": replace(
        _WARM,
        steps=200,
        close_up=384,
        rates=_WARM.rates._replace(quats=0.03, log_scales=0.1, logits=0.3),
        final_rate=0.05,
        splats=12_000,
        budget=13_000,
        densify_every=50,
    ),
    "fine": replace(
        _WARM,
        steps=800,
        close_up=448,
        rates=_WARM.rates._replace(means=7e-4, log_scales=0.07),
        largest=0.02,
        final_rate=0.02,
        splats=32_000,
        budget=36_000,
        densify_every=150,
    ),
}
# A dense fog of small splats that move little turns opaque at the surface, not beneath it.
FROM_RANDOM_POINTS = replace(
    _WARM,
    steps=400,
    sizes=(128, 256, 256, 256),
    rates=Rates(means=1.5e-3, quats=0.04, log_scales=0.12, logits=0.3, colors=0.03),
    final_rate=0.05,
    distance=framing_distance(0.55),  # the subject's, not that of the fog's corners
    splats=15_000,
    budget=16_000,
    densify_every=40,
    largest=0.013,
    coordinates_until=0.4,
    hollow=True,
)

# The objects are finished by now, and a scene's views are too coarse to improve their detail.
_SCENE = Recipe(
    steps=16,
    sizes=(256,),
    rates=Rates(means=2e-5, quats=1e-3, log_scales=1e-3, logits=5e-3, colors=1e-3),
    views=1,
    elevations=(0, 60),
    pose_rate=0.008,
)
SCENE_RECIPES: Mapping[Quality, Recipe] = {
    "draft": _SCENE,
    "standard": replace(_SCENE, steps=40, sizes=(384,), pose_rate=0.03),
    "fine": replace(_SCENE, steps=100, sizes=(512,), pose_rate=0.012),
}


def painter(solid: Solid) -> Painter:
    """Draw a library object as the prior's training images."""

    @cache
    def coordinate_map() -> Solid:
        colors = coordinate_colors(torch.as_tensor(solid.vertices)).numpy()
        return Solid.painted(solid.vertices, solid.faces, colors[solid.faces])

    def paint(views: Views) -> Tensor:
        drawn = coordinate_map() if views.coordinates else solid
        colors, alphas = map(torch.as_tensor, drawn.render(views.cameras))
        return torch.addcmul(colors, 1 - alphas[..., None], views.background)

    return paint


class ExemplarPrior:
    name = "exemplar"
    retrieves = True

    def __init__(self, recipes: Mapping[Quality, Recipe]) -> None:
        self.recipes = recipes

    def recipe(self, quality: Quality, *, warm: bool) -> Recipe:
        return self.recipes[quality] if warm else FROM_RANDOM_POINTS

    def guide(self, subject: Subject) -> "ExemplarGuide":
        return ExemplarGuide(subject.exemplars)


class ExemplarGuide:
    """Carries the exemplars' weights from step to step, which keeps all views on one object."""

    def __init__(self, exemplars: Sequence[Painter]) -> None:
        self.exemplars = exemplars
        self.log_weights = -torch.arange(len(exemplars), dtype=torch.float32)  # better match first

    def encode(self, images: Tensor) -> Tensor:
        return images

    def denoise(self, latents: Tensor, views: Views, generator: Generator) -> Tensor:
        alive = (self.log_weights > RULED_OUT).nonzero()[:, 0]
        renders = [self.exemplars[k](views) for k in alive.tolist()]
        if len(renders) == 1:  # the answer no longer depends on the noise
            return renders[0].to(latents.device)

        images = torch.stack(renders).cpu()
        signal, noise = math.cos(views.time * math.pi / 2), math.sin(views.time * math.pi / 2)
        noisy = signal * latents.cpu() + noise * torch.randn(latents.shape, generator=generator)
        # Relative to the first exemplar, so that the large common term cancels before rounding.
        misfit = (noisy - signal * images).square()
        evidence = -(misfit - misfit[0]).flatten(1).sum(1) / (2 * noise**2)
        log_weights = (self.log_weights[alive] + evidence).log_softmax(0)
        self.log_weights[alive] = log_weights
        return torch.tensordot(log_weights.exp(), images, dims=1).to(latents.device)

    def chosen(self) -> int:
        return int(self.log_weights.argmax())

"""Score distillation sampling (equations 11 and 12 of Mind2Matter), and its schedule."""

import math
from collections.abc import Iterator
from dataclasses import replace

import torch
from torch import Generator, Tensor
from torch.nn.functional import mse_loss

from mind2matter.errors import Mind2MatterError
from mind2matter_splatter.cameras import framing_distance, orbit
from mind2matter_splatter.priors.base import Guide, Recipe, Views, coordinate_colors
from mind2matter_splatter.splats import Splats

# The R2 sequence: successive steps spread over the sphere more evenly than random ones do.
VIEW_STRIDE = torch.tensor([0.7548776662, 0.5698402910])


def sds_loss(splats: Splats, guide: Guide, views: Views, generator: Generator) -> Tensor:
    """The distance to the prior's clean prediction.

    Its gradient is the predicted noise minus the added noise, times a weight that depends on the
    time alone, carried back through the encoder and the rasteriser.
    """
    if views.coordinates:
        splats = replace(splats, colors=coordinate_colors(splats.means))
    images = splats.render(views.cameras, views.background)
    images.register_hook(_require_finite)
    latents = guide.encode(images)
    with torch.no_grad():
        clean = guide.denoise(latents.detach(), views, generator)
    return mse_loss(latents.float(), clean.float())


def _require_finite(gradient: Tensor) -> None:
    if not gradient.sum().isfinite():
        raise Mind2MatterError(
            "diverged",
            "The prior's loss or its gradient is not finite. Its weights are damaged, or overflow "
            "in half precision: try MIND2MATTER_HALF_PRECISION=false on the worker.",
        )


def schedule(recipe: Recipe, radius: float, generator: Generator) -> Iterator[tuple[float, Views]]:
    """For each step, the fraction done and the views of a subject within `radius` of the origin."""
    start = torch.rand(2, generator=generator)
    lowest, highest = (math.sin(math.radians(angle)) for angle in recipe.elevations)
    first, last = recipe.times
    for step in range(recipe.steps):
        done = step / recipe.steps
        around, up = ((start + step * VIEW_STRIDE) % 1).tolist()
        size = recipe.sizes[int(done * len(recipe.sizes))]
        cameras = orbit(
            azimuths=360 * (around + torch.arange(recipe.views) / recipe.views),
            elevations=math.degrees(math.asin(lowest + up * (highest - lowest))),
            distance=recipe.distance or framing_distance(radius),
            size=recipe.close_up if recipe.close_up and step % 4 == 1 else size,
        )
        # A background that changes leaves opacity as the only way to hide it.
        background = torch.rand(3, generator=generator)
        coordinates = step % 2 == 0 and done < recipe.coordinates_until
        yield done, Views(cameras, background, first + done * (last - first), coordinates)

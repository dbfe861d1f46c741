"""Score distillation sampling (equations 11 and 12 of Mind2Matter), and its schedule."""

import math
from collections.abc import Iterator

import torch
from torch import Generator, Tensor
from torch.nn.functional import mse_loss

from mind2matter.errors import Mind2MatterError
from mind2matter_splatter.cameras import framing_distance, orbit
from mind2matter_splatter.priors.base import Guide, Recipe, Views
from mind2matter_splatter.splats import Splats

# The R2 sequence: successive steps spread over the sphere more evenly than random ones do.
VIEW_STRIDE = torch.tensor([0.7548776662, 0.5698402910])


def sds_loss(splats: Splats, guide: Guide, views: Views, generator: Generator) -> Tensor:
    """The distance to the prior's clean prediction.

    Its gradient is the predicted noise minus the added noise, times a weight that depends on the
    time alone, carried back through the encoder and the rasteriser.
    """
    latents = guide.encode(splats.render(views.cameras, views.background))
    with torch.no_grad():
        clean = guide.denoise(latents.detach(), views, generator)
    loss = mse_loss(latents.float(), clean.float())
    if not loss.isfinite():
        raise Mind2MatterError(
            "diverged",
            "The prior's loss is not finite. Its weights may be damaged, or may overflow in half "
            "precision; try another seed, or load the prior in float32.",
        )
    return loss


def schedule(recipe: Recipe, radius: float, generator: Generator) -> Iterator[tuple[float, Views]]:
    """For each step, the fraction done and the views of a subject within `radius` of the origin."""
    start = torch.rand(2, generator=generator)
    lowest, highest = (math.sin(math.radians(angle)) for angle in recipe.elevations)
    first, last = recipe.times
    for step in range(recipe.steps):
        done = step / recipe.steps
        around, up = ((start + step * VIEW_STRIDE) % 1).tolist()
        cameras = orbit(
            azimuths=360 * (around + torch.arange(recipe.views) / recipe.views),
            elevations=math.degrees(math.asin(lowest + up * (highest - lowest))),
            distance=recipe.distance or framing_distance(radius),
            size=recipe.sizes[int(done * len(recipe.sizes))],
        )
        # A background that changes leaves opacity as the only way to hide it.
        background = torch.rand(3, generator=generator)
        yield done, Views(cameras, background, time=first + done * (last - first))

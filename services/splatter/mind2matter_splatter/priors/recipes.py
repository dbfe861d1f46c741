"""How the diffusion priors are followed. Their gradients are noisy, so the rates are low."""

from dataclasses import replace

from mind2matter.schemas.scene import Quality
from mind2matter_splatter.priors.base import Rates, Recipe

OBJECT_STEPS = {"draft": 120, "standard": 500, "fine": 1500}
SCENE_STEPS = {"draft": 50, "standard": 150, "fine": 450}
BUDGETS = {"draft": 20_000, "standard": 50_000, "fine": 100_000}  # splats

RATES = Rates(means=4e-3, quats=5e-3, log_scales=0.01, logits=0.05, colors=0.01)
LAST_TIME = 0.2  # under less noise a denoiser returns what it was shown, and guidance adds grain


def object_recipe(quality: Quality, resolution: int, *, warm: bool) -> Recipe:
    """For a model of images that are `resolution` pixels wide."""
    steps, budget = OBJECT_STEPS[quality], BUDGETS[quality]
    if not warm:
        return from_random_points(steps, resolution, budget)
    return replace(
        from_random_points(steps * 3 // 4, resolution, budget),
        sizes=(resolution,),
        rates=RATES._replace(means=5e-4, log_scales=5e-3),
        times=(0.7, LAST_TIME),  # more noise would hide the shape that it starts from
        splats=budget // 2,
    )


def from_random_points(steps: int, resolution: int, budget: int) -> Recipe:
    # No shape shows until the grey fog is opaque or clear, so a shorter run hurries that more.
    haste = (2000 / steps) ** 0.5
    # A longer run lets no splat go further. An object that fills the view passes for the
    # background, and then nothing in the prior draws it back.
    pace = min(1, 120 / steps)
    return Recipe(
        steps=steps,
        sizes=(resolution // 2, resolution, resolution),
        rates=RATES._replace(
            means=pace * RATES.means, logits=haste * RATES.logits, colors=haste * RATES.colors
        ),
        views=1,
        elevations=(-10, 45),
        times=(0.98, LAST_TIME),
        budget=budget,
        densify_every=max(steps // 16, 30),  # sooner, it would split the fog and thicken it
    )


def scene_recipe(quality: Quality, resolution: int) -> Recipe:
    """The prior sees boxes where the objects are, so it may retouch them but hardly reshape."""
    return Recipe(
        steps=SCENE_STEPS[quality],
        sizes=(resolution,),
        rates=Rates(means=2e-5, quats=1e-3, log_scales=1e-3, logits=5e-3, colors=2e-3),
        views=1,
        elevations=(5, 45),
        times=(0.5, LAST_TIME),
        pose_rate=0.01,
    )

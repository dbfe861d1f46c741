"""How the diffusion priors are followed. Their gradients are noisy, so the rates are low."""

from dataclasses import replace

from mind2matter.schemas.scene import Quality
from mind2matter_splatter.priors.base import Rates, Recipe

OBJECT_STEPS = {"draft": 300, "standard": 800, "fine": 2400}
SCENE_STEPS = {"draft": 50, "standard": 150, "fine": 450}
BUDGETS = {"draft": 20_000, "standard": 50_000, "fine": 100_000}  # splats


def object_recipe(quality: Quality, resolution: int, *, warm: bool) -> Recipe:
    """For a model of images that are `resolution` pixels wide."""
    steps = OBJECT_STEPS[quality]
    from_random_points = Recipe(
        steps=steps,
        sizes=(resolution // 2, resolution, resolution),
        rates=Rates(means=4e-3, quats=5e-3, log_scales=0.01, logits=0.05, colors=0.01),
        views=1,
        elevations=(-10, 45),
        budget=BUDGETS[quality],
        densify_every=steps // 16,
    )
    if not warm:
        return from_random_points
    return replace(
        from_random_points,
        steps=steps * 3 // 4,
        sizes=(resolution,),
        rates=from_random_points.rates._replace(means=5e-4, log_scales=5e-3),
        times=(0.7, 0.02),  # more noise would hide the shape that it starts from
        splats=BUDGETS[quality] // 2,
    )


def scene_recipe(quality: Quality, resolution: int) -> Recipe:
    """The prior sees boxes where the objects are, so it may retouch them but hardly reshape."""
    return Recipe(
        steps=SCENE_STEPS[quality],
        sizes=(resolution,),
        rates=Rates(means=2e-5, quats=1e-3, log_scales=1e-3, logits=5e-3, colors=2e-3),
        views=1,
        elevations=(5, 45),
        times=(0.5, 0.02),
        pose_rate=0.01,
    )

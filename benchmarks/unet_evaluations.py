"""How many UNet evaluations a shape takes, under a small multi-view model that is trained first.

python -m benchmarks.unet_evaluations [--model FOLDER]
"""

import argparse
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from mind2matter.settings import Settings
from mind2matter_splatter.priors.base import Recipe, Subject
from mind2matter_splatter.priors.mvdream import ELEVATIONS, MVDreamPrior
from mind2matter_splatter.priors.recipes import BUDGETS, RATES, from_random_points
from tests.splatter.priors import small_models, training
from tests.splatter.priors.silhouettes import distil, iou

EVALUATIONS = (15, 30, 60, 120)  # one a step, on four views under both halves of the guidance
SEED = 1  # the recipe was chosen on seed 0


def ours(steps: int) -> Recipe:
    recipe = from_random_points(steps, small_models.RESOLUTION, BUDGETS["draft"])
    return replace(recipe, views=4, elevations=ELEVATIONS)


def plain(steps: int) -> Recipe:
    """With DreamGaussian's first rates for opacity and colour, and its range of noise."""
    return replace(ours(steps), rates=RATES, times=(0.98, 0.02))


def worse_iou(prior: MVDreamPrior, recipe: Recipe) -> float:
    return min(
        iou(distil(prior.guide(Subject(prompt)), recipe, SEED), solid)
        for prompt, solid in training.OBJECTS.items()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="where to keep the model between runs")
    with TemporaryDirectory() as scratch:
        folder = parser.parse_args().model or Path(scratch, "model")
        if not folder.exists():
            small_models.publish_mvdream(training.train_mvdream(), folder)
        prior = MVDreamPrior.load(Settings(mvdream=str(folder)))
        print("| UNet evaluations | IoU, plain recipe | IoU, our recipe |\n|---|---|---|")
        for steps in EVALUATIONS:
            before, after = (worse_iou(prior, recipe(steps)) for recipe in (plain, ours))
            print(f"| {steps} | {before:.2f} | {after:.2f} |", flush=True)


if __name__ == "__main__":
    main()

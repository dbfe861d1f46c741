from dataclasses import replace

import pytest
import torch

from mind2matter.settings import Settings
from mind2matter.view_folder import CODES
from mind2matter_splatter.optimise.object_level import minimise
from mind2matter_splatter.optimise.resuming import Journal
from mind2matter_splatter.optimise.start import on_surface
from mind2matter_splatter.view.diffusion import CodeDiffusion
from mind2matter_splatter.view.features import embed
from mind2matter_splatter.view.losses import (
    Objective,
    Render,
    Weights,
    alignment_loss,
    gram_matrices,
    style_loss,
)
from mind2matter_splatter.view.pictures import mean_colour, not_white
from mind2matter_splatter.view.prior import CodePrior
from mind2matter_splatter.view.reference import Reference
from tests.splatter.view.drawings import BLUE, RED, ellipse


def as_render(image):
    return Render(image[None], not_white(image)[None].float())


def test_style_minds_the_colour_and_not_the_size(features):
    def grams(image):
        return gram_matrices(as_render(image), features.levels(image[None]))

    wanted = grams(ellipse())
    larger = style_loss(grams(ellipse(radii=(0.3, 0.35))), wanted)
    assert larger < style_loss(grams(ellipse(BLUE)), wanted) / 3


def test_alignment_is_least_for_the_picture_that_was_meant():
    target = Settings().image_target
    meant = embed(ellipse()[None], target)[0]
    assert alignment_loss(as_render(ellipse()), meant, target) == pytest.approx(0, abs=1e-4)
    assert alignment_loss(as_render(ellipse(radii=(0.03, 0.4))), meant, target) > 0.05


def test_the_colour_loss_alone_gives_a_grey_start_the_references_colour_all_round(features):
    reference, generator = Reference.of(ellipse(), None), torch.Generator().manual_seed(0)
    prior = CodePrior(CodeDiffusion.start(""), torch.zeros(CODES))
    recipe = prior.recipe("draft", warm=True)
    recipe = replace(recipe, steps=24, sizes=(64,), rates=recipe.rates._replace(colors=0.12))
    start = on_surface(reference.solid, 1500, 0)
    grey = replace(start, colors=torch.full_like(start.colors, 0.5))
    weights = Weights(reference=0, sds=0, alignment=0)
    objective = Objective(reference, prior, None, "", features, weights, generator)
    splats = minimise(objective, grey, recipe, generator, lambda *_: None, Journal())
    for azimuth in (0, 90, 180, 270):
        seen = mean_colour(Render.of(splats, reference.cameras(azimuth)).image)
        assert (seen - torch.tensor(RED)).norm() < 0.15  # grey is at 0.67

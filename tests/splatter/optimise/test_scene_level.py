from dataclasses import replace

import pytest
import torch
from scipy.spatial import KDTree

from mind2matter.schemas.layout import Box
from mind2matter_splatter.optimise.constraints import Constraints
from mind2matter_splatter.optimise.part import composed, fit
from mind2matter_splatter.optimise.resting import settle
from mind2matter_splatter.optimise.scene_level import optimise_scene
from mind2matter_splatter.priors.exemplar import SCENE_RECIPES, ExemplarGuide
from tests.splatter.optimise import shapes

BOXES = [
    Box(prompt="table", center=(0, 0.25, 0), size=(1, 0.5, 0.6)),
    Box(prompt="cube", center=(-0.2, 0.625, 0), size=(0.25, 0.25, 0.25), on=0),
    Box(prompt="ball", center=(0.2, 0.625, 0), size=(0.25, 0.25, 0.25), on=0),
]


@pytest.fixture(scope="module")
def scene():
    fitted = [fit(box, shapes.shape(getattr(shapes, box.prompt)(), 6000)) for box in BOXES]
    parts, supports = settle(fitted, BOXES)
    return [part.rescaled(torch.tensor([0, 0.35, 0]), 1) for part in parts], supports


def optimised(start, target, constraints):
    guide = ExemplarGuide([composed(target)])
    return optimise_scene(start, guide, SCENE_RECIPES["standard"], torch.Generator(), constraints)


@pytest.mark.parametrize("index", [0, 1])
@pytest.mark.parametrize("direction", [(1, 0, 0), (0, 1, 0), (0, 0, -1)])
def test_the_prior_alone_brings_a_moved_box_back(scene, index, direction):
    parts, _ = scene
    home = parts[index]
    start = [*parts]
    start[index] = home.moved(0.2 * home.size * torch.tensor(direction))
    back = optimised(start, parts, None)[index]
    assert ((back.centre - home.centre) / home.size).norm() < 0.05


def test_the_prior_alone_restores_a_size_and_a_yaw(scene):
    parts, _ = scene
    table = replace(parts[0], pose=parts[0].pose + torch.tensor([0, 0, 0, -0.06, 0.2]))
    back = optimised([table, *parts[1:]], parts, None)[0]
    torch.testing.assert_close(back.pose, parts[0].pose, atol=0.025, rtol=0)


def test_contact_holds_against_a_prior_that_would_lift_an_object(scene):
    parts, supports = scene
    lifted = [parts[0], parts[1].moved(torch.tensor([0, 0.05, 0])), parts[2]]

    def gap(constraints):
        table, cube, _ = optimised(parts, lifted, constraints)
        return KDTree(table.surface()).query(cube.surface())[0].min() / cube.size[1]

    assert gap(Constraints(parts, supports)) < 0.02 < 0.1 < gap(None)


def test_collision_and_leaving_the_box_are_penalised(scene):
    parts, _ = scene
    constraints = Constraints(parts, {})
    table, cube, ball = parts
    bulging = replace(ball, splats=replace(ball.splats, means=1.2 * ball.splats.means))
    assert constraints.loss(parts) < 1e-6
    assert constraints.loss([table, cube, ball.moved(torch.tensor([-0.3, 0, 0]))]) > 1
    assert constraints.loss([table, cube, bulging]) > 1

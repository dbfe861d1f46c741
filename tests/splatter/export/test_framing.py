from dataclasses import replace

import torch
from hypothesis import given
from hypothesis import strategies as st

from mind2matter_splatter.export.framing import FILL, framed_orbit
from mind2matter_splatter.splats import Splats
from tests.splatter.export.samples import RED, ball, random_splats, snowman

TURN = torch.arange(0, 360, 5)


def extent_in_view(points, cameras):
    """How far the points get from the image's centre, as a share of the way to its edge."""
    seen = points @ cameras.viewmats[:, :3, :3].mT + cameras.viewmats[:, None, :3, 3]
    return (seen[..., :2] / seen[..., 2:]).abs().max() * cameras.Ks[0, 0, 0] / (cameras.width / 2)


@given(st.tuples(*[st.floats(0.01, 30)] * 3), st.tuples(*[st.floats(-20, 20)] * 3))
def test_any_box_fills_the_view_and_never_leaves_it(size, centre):
    splats = random_splats()
    means = splats.means * torch.tensor(size) + torch.tensor(centre)
    splats = replace(splats, means=means, log_scales=splats.log_scales - 10)
    assert FILL - 0.02 < extent_in_view(means, framed_orbit(splats, TURN, 100)) < FILL + 0.01


def test_a_stray_splat_does_not_shrink_the_subject():
    stray = ball([300.0, 0, 0], 0.1, RED, count=3)
    framed = framed_orbit(Splats.join([snowman(), stray]), TURN, 100)
    assert torch.equal(framed.viewmats, framed_orbit(snowman(), TURN, 100).viewmats)


def test_a_small_object_away_from_the_rest_stays_in_view():
    scene = Splats.join([snowman(), ball([5.0, 3, 0], 0.05, RED, count=60)])
    assert extent_in_view(scene.means, framed_orbit(scene, TURN, 100)) < 1

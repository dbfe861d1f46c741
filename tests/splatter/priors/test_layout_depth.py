import torch
from hypothesis import given
from hypothesis import strategies as st

from mind2matter.schemas.layout import Box
from mind2matter_splatter.cameras import orbit
from mind2matter_splatter.priors.layout_depth import depth_picture
from tests.splatter.priors.training import rendered_depth

CPU = torch.device("cpu")
BOXES = st.builds(
    Box,
    prompt=st.just("block"),
    center=st.tuples(*[st.floats(-0.3, 0.3)] * 3),
    size=st.tuples(*[st.floats(0.1, 0.6)] * 3),
    yaw=st.floats(-180, 180),
)


@given(st.lists(BOXES, min_size=1, max_size=4), st.floats(0, 360), st.floats(0, 60))
def test_it_matches_the_triangle_renderer_at_any_size_of_view(boxes, azimuth, elevation):
    small, large = (orbit(torch.tensor([azimuth]), elevation, 2, size) for size in (20, 48))
    errors = depth_picture(boxes, small, 48, CPU)[0] - rendered_depth(boxes, large)
    assert (errors.abs() > 0.01).float().mean() < 0.002  # a pixel's centre may lie on an edge


def test_near_is_white_and_empty_is_black():
    near = Box(prompt="left", center=(-0.3, 0, 0.9), size=(0.2, 0.2, 0.2))
    far = Box(prompt="right", center=(0.6, 0, -1.1), size=(0.4, 0.4, 0.2))
    row = depth_picture([near, far], orbit(torch.tensor([0]), 0, 3, 33), 33, CPU)[0, 0, 16]
    torch.testing.assert_close(row[[9, 16, 23]], torch.tensor([1, 0, 0.5]))


def test_a_box_behind_the_camera_leaves_the_picture_black():
    behind = Box(prompt="block", center=(0, 0, 5), size=(1, 1, 1))
    assert not depth_picture([behind], orbit(torch.tensor([0]), 0, 3, 8), 8, CPU).any()

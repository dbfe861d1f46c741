import torch
from hypothesis import given
from hypothesis import strategies as st

from mind2matter_splatter.cameras import orbit
from mind2matter_splatter.priors.mvdream import camera_labels
from tests.splatter.priors.training import mvdream_camera


def test_our_front_is_the_front_of_mvdream():
    label = camera_labels(orbit(torch.tensor([0]), 0, distance=3, size=8))
    on_x_with_z_up = [[0, 0, 1, 1], [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1]]
    torch.testing.assert_close(label.view(4, 4), torch.tensor(on_x_with_z_up).float())


@given(st.floats(0, 360), st.floats(-60, 60), st.floats(0.5, 5))
def test_a_camera_is_labelled_as_in_training_whatever_its_distance(azimuth, elevation, distance):
    label = camera_labels(orbit(torch.tensor([azimuth]), elevation, distance, size=8))
    torch.testing.assert_close(label[0], mvdream_camera(azimuth, elevation))

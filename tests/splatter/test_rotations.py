import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from mind2matter_splatter.rotations import facing, rotate, yaw_matrix, yawed


@given(st.integers(0, 10**6), st.floats(-7, 7, width=32))
def test_quaternions_and_matrices_turn_as_scipy_does(seed, angle):
    generator = torch.Generator().manual_seed(seed)
    quats, vectors = torch.randn(5, 7, generator=generator).split((4, 3), 1)
    turned, yaw = rotate(quats, vectors), torch.tensor(angle)
    expected = Rotation.from_quat(quats.numpy(), scalar_first=True).apply(vectors.numpy())
    np.testing.assert_allclose(turned, expected, atol=1e-5)
    expected = Rotation.from_euler("y", angle).apply(expected)
    np.testing.assert_allclose(turned @ yaw_matrix(yaw).T, expected, atol=1e-5)
    np.testing.assert_allclose(rotate(yawed(quats, yaw), vectors), expected, atol=1e-5)


def test_a_disc_faces_along_its_normal_even_from_behind():
    normals = torch.cat([torch.eye(3), -torch.eye(3), torch.tensor([[0.6, 0, -0.8]])])
    axes = rotate(facing(normals), torch.tensor([[0.0, 0, 1]]).expand_as(normals))
    torch.testing.assert_close((axes * normals).sum(1).abs(), torch.ones(7))

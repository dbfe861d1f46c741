import pytest
import torch

from mind2matter_splatter.export.harmonics import tint


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_harmonics_match_gsplats_in_the_files_axes(degree):
    oracle = pytest.importorskip("gsplat.cuda._torch_impl")
    generator = torch.Generator().manual_seed(degree)
    directions = torch.randn(50, 3, generator=generator)
    coefficients = torch.randn(50, (degree + 1) ** 2, 3, generator=generator)
    coefficients[:, 0] = 0
    stored = directions * torch.tensor([1, -1, -1])
    expected = oracle._spherical_harmonics(degree, stored, coefficients)
    torch.testing.assert_close(tint(coefficients[:, 1:].mT, directions), expected)

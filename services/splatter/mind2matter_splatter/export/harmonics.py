"""Spherical harmonics, in which other tools' splats store how colour changes with the view."""

import math

import torch
from torch import Tensor
from torch.nn.functional import normalize

CONSTANT = math.sqrt(1 / (4 * math.pi))  # the harmonic of degree 0
COUNTS = 3, 8, 15  # harmonics after the constant one, up to degree 1, 2 and 3


def tint(harmonics: Tensor, directions: Tensor) -> Tensor:
    """What `harmonics` [N, 3, K] add to the colours [N, 3], seen along `directions` [N, 3].

    Directions have Y up. The harmonics are as the file holds them, for Y down.
    """
    x, y, z = (normalize(directions, dim=-1) * directions.new_tensor([1, -1, -1])).unbind(-1)
    xx, yy, zz = x * x, y * y, z * z
    # Each is a polynomial, with the square of its factor relative to the constant harmonic.
    terms = [
        (3, -y),
        (3, z),
        (3, -x),
        (15, x * y),
        (15, -y * z),
        (5 / 4, 3 * zz - 1),
        (15, -x * z),
        (15 / 4, xx - yy),
        (35 / 8, y * (yy - 3 * xx)),
        (105, x * y * z),
        (21 / 8, y * (1 - 5 * zz)),
        (7 / 4, z * (5 * zz - 3)),
        (21 / 8, x * (1 - 5 * zz)),
        (105 / 4, z * (xx - yy)),
        (35 / 8, x * (3 * yy - xx)),
    ][: harmonics.shape[-1]]
    basis = torch.stack([CONSTANT * math.sqrt(square) * term for square, term in terms], -1)
    return (harmonics * basis[:, None]).sum(-1)

"""Quaternions, as wxyz along the last axis."""

import torch
from torch import Tensor
from torch.nn.functional import normalize


def rotate(quats: Tensor, vectors: Tensor) -> Tensor:
    """Turn vectors [N, 3] by quaternions [N, 4] of any length."""
    w, axis = normalize(quats, dim=-1).split((1, 3), dim=-1)
    twice = 2 * torch.linalg.cross(axis, vectors)
    return vectors + w * twice + torch.linalg.cross(axis, twice)


def facing(normals: Tensor) -> Tensor:
    """Quaternions [N, 4] that turn the z axis onto the line of each unit normal [N, 3]."""
    x, y, z = torch.where(normals[:, 2:] < 0, -normals, normals).unbind(1)
    return normalize(torch.stack([1 + z, -y, x, torch.zeros_like(z)], 1), dim=1)


def yaw_matrix(yaw: Tensor) -> Tensor:
    """The matrix [3, 3] of a turn about Y, in radians, that takes +Z towards +X."""
    cos, sin, zero, one = yaw.cos(), yaw.sin(), torch.zeros_like(yaw), torch.ones_like(yaw)
    return torch.stack([cos, zero, sin, zero, one, zero, -sin, zero, cos]).view(3, 3)


def yawed(quats: Tensor, yaw: Tensor) -> Tensor:
    """Quaternions [N, 4] followed by that same turn."""
    w, x, y, z = quats.unbind(1)
    return (yaw / 2).cos() * quats + (yaw / 2).sin() * torch.stack([-y, z, w, -x], 1)


def tipped_back(quats: Tensor) -> Tensor:
    """Quaternions [N, 4] followed by the quarter turn about X that takes +Z to +Y."""
    w, x, y, z = quats.unbind(1)
    return (quats + torch.stack([x, -w, z, -y], 1)) / 2**0.5

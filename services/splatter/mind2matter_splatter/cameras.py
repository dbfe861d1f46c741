"""Pinhole cameras in gsplat's conventions: world to camera, with x right, y down, z forward."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize


@dataclass(frozen=True)
class Cameras:
    """Several views of one size."""

    viewmats: Tensor  # [C, 4, 4]
    Ks: Tensor  # [C, 3, 3], in pixels
    width: int
    height: int

    def __len__(self) -> int:
        return len(self.viewmats)


def orbit(
    azimuths: Tensor,  # [C], degrees about Y: 0 is the front (+Z), 90 is +X
    elevations: Tensor | float,  # [C], degrees above the horizon, short of ±90
    distance: float,
    size: int,
    fov: float = 40.0,  # degrees
    target: Tensor | None = None,  # [3], the origin by default
) -> Cameras:
    """Square views that look at `target`, with Y up."""
    azimuth = azimuths.float().deg2rad()
    elevation = torch.as_tensor(elevations).float().deg2rad().expand_as(azimuth)
    outward = torch.stack(
        [azimuth.sin() * elevation.cos(), elevation.sin(), azimuth.cos() * elevation.cos()], -1
    )
    right = normalize(torch.linalg.cross(torch.tensor([[0.0, 1.0, 0.0]]), outward), dim=-1)
    rotation = torch.stack([right, torch.linalg.cross(right, outward), -outward], 1)
    eye = distance * outward + (0 if target is None else target)

    viewmats = torch.eye(4).repeat(len(azimuth), 1, 1)
    viewmats[:, :3, :3] = rotation
    viewmats[:, :3, 3] = -(rotation @ eye[..., None])[..., 0]
    focal = size / 2 / math.tan(math.radians(fov) / 2)
    K = torch.tensor([[focal, 0, size / 2], [0, focal, size / 2], [0, 0, 1]])
    return Cameras(viewmats, K.repeat(len(azimuth), 1, 1), size, size)


def framing_distance(radius: float, fov: float = 40.0) -> float:
    """The distance from which a sphere of `radius` just fills the view."""
    return radius / math.sin(math.radians(fov) / 2)

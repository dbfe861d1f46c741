"""The depth of a layout's boxes, as the picture that a depth ControlNet expects."""

from collections.abc import Sequence

import torch
from torch import Tensor

from mind2matter.schemas.layout import Box
from mind2matter_splatter.cameras import Cameras
from mind2matter_splatter.rotations import yaw_matrix


def depth_picture(
    boxes: Sequence[Box], cameras: Cameras, size: int, device: torch.device
) -> Tensor:
    """Inverse depth [C, 3, size, size]: each view's nearest point is white, and the void black."""
    eyes, rays = _rays(cameras, size, device)
    nearness = torch.stack([_nearness(box, eyes, rays) for box in boxes]).amax(0)
    nearness /= nearness.amax((1, 2), keepdim=True).clamp(min=1e-8)
    return nearness[:, None].expand(-1, 3, -1, -1)


def _rays(cameras: Cameras, size: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Eyes [C, 1, 1, 3], and the step [C, size, size, 3] that takes a pixel one unit deeper."""
    poses = torch.linalg.inv(cameras.viewmats)
    unproject = (poses[:, :3, :3] @ torch.linalg.inv(cameras.Ks)).to(device)
    centres = (torch.arange(size, device=device) + 0.5) / size
    u, v = torch.meshgrid(centres * cameras.width, centres * cameras.height, indexing="xy")
    pixels = torch.stack([u, v, torch.ones_like(u)], -1)
    return poses[:, None, None, :3, 3].to(device), pixels @ unproject.mT[:, None]


def _nearness(box: Box, eyes: Tensor, rays: Tensor) -> Tensor:
    """A ray is in the box while it is between all three pairs of faces."""
    turn = yaw_matrix(torch.tensor(box.yaw).deg2rad()).to(rays)
    eyes, rays = (eyes - rays.new_tensor(box.center)) @ turn, rays @ turn
    half = rays.new_tensor(box.size) / 2
    one, other = (-half - eyes) / rays, (half - eyes) / rays
    enters, leaves = one.minimum(other).amax(-1), one.maximum(other).amin(-1)
    return torch.where((enters > 0) & (enters <= leaves), 1 / enters, 0)

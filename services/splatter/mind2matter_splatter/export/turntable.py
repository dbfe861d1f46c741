"""A video of one turn around a scene, starting from its front, and a still of that first view."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import torch
from numpy import ndarray
from PIL import Image
from torch import Tensor
from torch.nn.functional import avg_pool2d

from mind2matter.errors import InputError
from mind2matter_splatter.cameras import Cameras
from mind2matter_splatter.export.framing import framed_orbit
from mind2matter_splatter.export.harmonics import tint
from mind2matter_splatter.export.video import write_video
from mind2matter_splatter.render import rasterize
from mind2matter_splatter.splats import Splats

BACKGROUND = 0.92  # a grey on which white things still show
SUPERSAMPLE = 2
MAX_SIZE, MAX_FRAMES = 2048, 3600


def write_turntable(
    splats: Splats,
    video: Path,
    preview: Path,
    size: int,
    frames: int,
    harmonics: Tensor | None = None,  # [N, 3, K], from `read_ply_with_harmonics`
) -> None:
    """Write `frames` square pictures of `size` pixels as MP4, and the first as PNG."""
    if size % 2 or not 16 <= size <= MAX_SIZE:
        raise InputError("bad_size", f"size is {size}; give an even number from 16 to {MAX_SIZE}")
    if not 1 <= frames <= MAX_FRAMES:
        raise InputError("bad_frames", f"frames is {frames}; give 1 to {MAX_FRAMES}")
    splats = splats.map(Tensor.detach)
    cameras = framed_orbit(splats, torch.arange(frames) * (360 / frames), size * SUPERSAMPLE)
    turn = pictures(splats, cameras, harmonics)
    first = next(turn)
    Image.fromarray(first).save(preview, "PNG", compress_level=3)
    write_video(chain([first], turn), size, video)


def pictures(splats: Splats, cameras: Cameras, harmonics: Tensor | None) -> Iterator[ndarray]:
    """Each camera's view in sRGB bytes, `SUPERSAMPLE` times smaller than it is rendered."""
    device = splats.means.device
    shapes = splats.means, splats.quats, splats.log_scales.exp(), splats.logits.sigmoid()
    background = torch.full((1, 3), BACKGROUND, device=device)
    for viewmat, K in zip(cameras.viewmats.to(device), cameras.Ks.to(device), strict=True):
        colors = splats.colors
        if harmonics is not None and harmonics.numel():
            colors = colors + tint(harmonics, splats.means - viewmat.inverse()[:3, 3])
        view = viewmat[None], K[None], cameras.width, cameras.height
        image = rasterize(*shapes, colors.clamp(min=0), *view, backgrounds=background)[0]
        image = avg_pool2d(image.permute(0, 3, 1, 2), SUPERSAMPLE)[0].permute(1, 2, 0)
        yield image.mul_(255).round_().clamp_(0, 255).byte().contiguous().cpu().numpy()

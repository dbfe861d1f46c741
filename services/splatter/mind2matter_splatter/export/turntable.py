"""A video of one turn around a scene, starting from its front, and a still of that first view."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
from numpy import ndarray
from PIL import Image
from torch import Tensor

from mind2matter.errors import InputError
from mind2matter_splatter.cameras import Cameras
from mind2matter_splatter.export.framing import framed_orbit
from mind2matter_splatter.export.harmonics import tint
from mind2matter_splatter.export.video import write_video
from mind2matter_splatter.render import rasterize
from mind2matter_splatter.splats import Splats

BACKGROUND = 0.72, 0.77, 0.84  # white, grey and black things all show on it
MAX_SIZE, MAX_FRAMES = 2048, 3600


def write_turntable(
    splats: Splats,
    video: Path,
    preview: Path,
    size: int,
    frames: int,
    harmonics: Tensor | None = None,  # [N, 3, K], from `read_ply_with_harmonics`
    progress: Callable[[float], None] = lambda done: None,
) -> None:
    """Write `frames` square pictures of `size` pixels as MP4, and the first as PNG."""
    if size % 2 or not 16 <= size <= MAX_SIZE:
        raise InputError("bad_size", f"size is {size}; give an even number from 16 to {MAX_SIZE}")
    if not 1 <= frames <= MAX_FRAMES:
        raise InputError("bad_frames", f"frames is {frames}; give 1 to {MAX_FRAMES}")
    splats = splats.map(Tensor.detach)
    cameras = framed_orbit(splats, torch.arange(frames) * (360 / frames), size)
    for path in video, preview:
        path.parent.mkdir(parents=True, exist_ok=True)

    def turn() -> Iterator[ndarray]:
        for frame, picture in enumerate(pictures(splats, cameras, harmonics)):
            if frame == 0:
                Image.fromarray(picture).save(preview, "PNG", compress_level=3)
            progress(frame / frames)
            yield picture

    write_video(turn(), size, video)


def pictures(
    splats: Splats, cameras: Cameras, harmonics: Tensor | None = None
) -> Iterator[ndarray]:
    """Each camera's view in sRGB bytes, anti-aliased."""
    device = splats.means.device
    shapes = splats.means, splats.quats, splats.log_scales.exp(), splats.logits.sigmoid()
    background = torch.tensor([BACKGROUND], device=device)
    samples = _samples(splats, cameras)
    Ks = cameras.Ks * torch.tensor([[samples], [samples], [1]])
    for viewmat, K in zip(cameras.viewmats.to(device), Ks.to(device), strict=True):
        colors = splats.colors
        if harmonics is not None and harmonics.numel():
            colors = colors + tint(harmonics, splats.means - viewmat.inverse()[:3, 3])
        view = viewmat[None], K[None], cameras.width * samples, cameras.height * samples
        image = rasterize(*shapes, colors.clamp(min=0), *view, backgrounds=background)[0]
        picture = image[0].mul_(255).round_().clamp_(0, 255).byte().cpu().numpy()
        yield picture if samples == 1 else np.asarray(Image.fromarray(picture).reduce(samples))


def _samples(splats: Splats, cameras: Cameras) -> int:
    """Samples along a pixel's side. Splats wider than a pixel are smooth enough with one."""
    viewmat = cameras.viewmats[0].to(splats.means.device)
    depths = splats.means @ viewmat[2, :3] + viewmat[2, 3]
    widths = splats.log_scales.median(1).values.exp() / depths * float(cameras.Ks[0, 0, 0])
    return 1 if widths.median() >= 1 else 2

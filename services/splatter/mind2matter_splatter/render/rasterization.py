"""One `rasterize` for both devices."""

from collections.abc import Mapping
from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import pad

from mind2matter_splatter.render import cpu, cuda


def rasterize(
    means: Tensor,  # [N, 3]
    quats: Tensor,  # [N, 4], wxyz, of any length
    scales: Tensor,  # [N, 3], standard deviations
    opacities: Tensor,  # [N], in 0..1
    colors: Tensor,  # [N, D]
    viewmats: Tensor,  # [C, 4, 4], world to camera: x right, y down, z forward
    Ks: Tensor,  # [C, 3, 3], in pixels
    width: int,
    height: int,
    *,
    near_plane: float = 0.01,
    far_plane: float = 1e10,
    backgrounds: Tensor | None = None,  # [C, D], black by default
) -> tuple[Tensor, Tensor, Mapping[str, Tensor]]:
    """Render splats to colours [C, H, W, D] and alphas [C, H, W, 1], on the device of `means`.

    Both are differentiable by every tensor but `Ks`. The third result describes each footprint:
    `means2d` [C, N, 2], `depths` [C, N], `conics` [C, N, 3] and `radii` [C, N, 2], which are 0
    where a splat is unseen.
    """
    N, C, D = len(means), len(viewmats), colors.shape[-1]
    if backgrounds is None:
        backgrounds = colors.new_zeros(C, D)
    for name, tensor, shape in [
        ("means", means, (N, 3)),
        ("quats", quats, (N, 4)),
        ("scales", scales, (N, 3)),
        ("opacities", opacities, (N,)),
        ("colors", colors, (N, D)),
        ("viewmats", viewmats, (C, 4, 4)),
        ("Ks", Ks, (C, 3, 3)),
        ("backgrounds", backgrounds, (C, D)),
    ]:
        if tensor.shape != shape:
            raise ValueError(f"{name} has shape {tuple(tensor.shape)}, and needs {shape}")
    if min(C, D, width, height) < 1:
        raise ValueError(f"nothing to render in {C} views of {width} × {height} × {D}")
    if not 0 < near_plane < far_plane:
        raise ValueError(f"near_plane is {near_plane}, and must lie between 0 and {far_plane}")

    render = partial(
        cuda.rasterize if means.is_cuda else cpu.rasterize,
        (int(width), int(height), float(near_plane), float(far_plane)),
        means,
        quats,
        scales,
        opacities,
    )
    if D == 3:
        return render(colors, viewmats, Ks, backgrounds)
    triples = (pad(tensor, (0, -D % 3)).split(3, 1) for tensor in (colors, backgrounds))
    parts = [render(front, viewmats, Ks, back) for front, back in zip(*triples, strict=True)]
    return torch.cat([part[0] for part in parts], -1)[..., :D], *parts[0][1:]


def rasteriser_name(device: str) -> str:
    """What `rasterize` uses on `device`, for a result's provenance."""
    return "gsplat" if torch.device(device).type == "cuda" else "numba"


def warm_up(device: str) -> None:
    """Compile or load the kernels for `device` now, or raise `UnavailableError` saying why not."""
    if torch.device(device).type == "cuda":
        cuda.require_gsplat(device)
    point = torch.ones(1, 4, device=device, requires_grad=True)
    xyz, camera = point[:, :3], torch.eye(4, device=device)[None]
    with torch.enable_grad():
        image = rasterize(xyz, point, xyz, point[:, 0], xyz, camera, camera[:, :3, :3], 2, 2)[0]
        image.sum().backward()

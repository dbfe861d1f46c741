"""The rasteriser in plain torch, differentiated by autograd: slow, and easy to check by eye."""

import torch
from torch.nn.functional import normalize

TILE = 16  # pixels; only to bound the memory


def rotations(quats):
    w, x, y, z = normalize(quats, dim=-1).unbind(-1)
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
        [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
        [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
    ]
    return torch.stack([torch.stack(row, -1) for row in rows], -2)


def project(points, axes, K, width, height):
    """Centres [N, 2] and covariances [N, 2, 2] in pixels, of Gaussians in the camera's axes."""
    focal, centre, size = K.diagonal()[:2], K[:2, 2], K.new_tensor([width, height])
    slopes = points[:, :2] / points[:, 2:]
    held = slopes.clamp((-0.15 * size - centre) / focal, (1.15 * size - centre) / focal)
    identity = torch.eye(2, dtype=K.dtype)
    jacobians = torch.cat([identity.expand(len(points), 2, 2), -held[..., None]], -1)
    spread = (focal / points[:, 2:])[..., None] * jacobians @ axes
    return focal * slopes + centre, spread @ spread.mT + 0.3 * identity


def blend(pixels, centres, conics, opacities, colors):
    """Colours [P, D] and transmittances [P, 1] of pixels [P, 2], from splats in depth order."""
    offsets = pixels[:, None] - centres
    distances = torch.einsum("pni,nij,pnj->pn", offsets, conics, offsets)
    alphas = (opacities * torch.exp(-distances / 2)).clamp(max=0.999)
    alphas = alphas * (alphas >= 1 / 255)
    alphas = alphas * ((1 - alphas).cumprod(1) > 1e-4)
    light = torch.cat([torch.ones_like(pixels[:, :1]), 1 - alphas], 1).cumprod(1)
    return (alphas * light[:, :-1]) @ colors, light[:, -1:]


def rasterize(means, quats, scales, opacities, colors, viewmats, Ks, width, height, backgrounds):
    image = means.new_zeros(len(viewmats), height, width, colors.shape[1])
    light = means.new_ones(len(viewmats), height, width, 1)
    rows, columns = torch.meshgrid(torch.arange(height), torch.arange(width), indexing="ij")
    grid = torch.stack([columns, rows], -1).to(means.dtype) + 0.5

    for view, (viewmat, K) in enumerate(zip(viewmats, Ks, strict=True)):
        points = means @ viewmat[:3, :3].T + viewmat[:3, 3]
        order = points[:, 2].argsort(stable=True)
        order = order[points[order, 2] >= 0.01]
        axes = viewmat[:3, :3] @ rotations(quats[order]) * scales[order, None]
        centres, covariances = project(points[order], axes, K, width, height)
        splats = centres, covariances.inverse(), opacities[order], colors[order]
        radii = 3.33 * covariances.diagonal(dim1=1, dim2=2).sqrt()

        for top in range(0, height, TILE):
            for left in range(0, width, TILE):
                tile = slice(top, top + TILE), slice(left, left + TILE)
                pixels = grid[tile]
                near = (
                    (centres + radii >= pixels[0, 0]) & (centres - radii <= pixels[-1, -1])
                ).all(1)
                blended = blend(pixels.flatten(0, 1), *(tensor[near] for tensor in splats))
                image[view, *tile], light[view, *tile] = (
                    tensor.unflatten(0, pixels.shape[:2]) for tensor in blended
                )
    return image + light * backgrounds[:, None, None], 1 - light

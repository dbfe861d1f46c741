"""The CPU rasteriser: our kernels, as one differentiable function of torch."""

from typing import Any

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor
from torch.autograd.function import once_differentiable

from mind2matter_splatter.render import tiles
from mind2matter_splatter.render.blending import BLOCKS, blend, blend_backward
from mind2matter_splatter.render.footprints import Footprints
from mind2matter_splatter.render.lanes import LANES
from mind2matter_splatter.render.projection import (
    CHUNK,
    FIELDS,
    MOMENTS,
    Gaussians,
    Views,
    project,
    project_backward,
)

# After freeing a block this large, glibc keeps up to twice as much for reuse. Otherwise it returns
# our buffers to the system after each pass, and the next pass faults every page in again.
np.empty(31 * 2**20, np.uint8)


def rasterize(
    frustum: tuple[int, int, float, float], *inputs: Tensor
) -> tuple[Tensor, Tensor, Footprints]:
    image, alphas, footprints = _Rasterize.apply(frustum, *inputs)
    return image, alphas, Footprints(footprints, opacities=inputs[3])


class _Rasterize(torch.autograd.Function):
    """Splats of three channels to (image, alphas, footprints)."""

    @staticmethod
    def forward(ctx: Any, frustum: tuple[int, int, float, float], *inputs: Tensor) -> Any:
        *arrays, viewmats, Ks, backgrounds = map(_array, inputs)
        splats, views = Gaussians(*arrays), Views(viewmats, Ks, *frustum)
        count, size = len(splats.means), (len(viewmats), views.height, views.width)

        footprints = _empty(len(viewmats), FIELDS, _ceil(count, LANES) * LANES)
        project(_ceil(count, CHUNK), splats, views, footprints)
        bins = _bin(splats, views, footprints)
        # The fullest tiles go first, so that no thread is left with a long one at the end.
        shortfalls = bins.tile_starts[:-1] - bins.tile_starts[1:]
        schedule = shortfalls.argsort()
        image, alphas = _empty(*size, 3), _empty(*size, 1)
        ends = _empty(len(schedule), 2, BLOCKS, LANES)
        spare = np.empty_like(bins.keys)
        blend(len(schedule), schedule, bins, spare, backgrounds, image, alphas, ends)

        outputs = [torch.from_numpy(array) for array in (image, alphas, footprints[..., :count])]
        ctx.save_for_backward(*inputs, outputs[1])  # so that torch notices changes in place
        ctx.mark_non_differentiable(outputs[2])
        ctx.set_materialize_grads(False)
        busy = schedule[: np.count_nonzero(shortfalls)]
        ctx.state = splats, views, backgrounds, footprints, bins, busy, ends
        return tuple(outputs)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, v_image: Tensor | None, v_alphas: Tensor | None, _: None) -> Any:
        splats, views, backgrounds, footprints, bins, busy, ends = ctx.state
        alphas = ctx.saved_tensors[-1]
        *_, wants_viewmats, _, wants_backgrounds = ctx.needs_input_grad
        v_image = alphas.new_zeros(*alphas.shape[:3], 3) if v_image is None else v_image
        v_alphas = torch.zeros_like(alphas) if v_alphas is None else v_alphas
        cameras, _, padded = footprints.shape
        chunks = _ceil(padded, CHUNK)

        v_entries = _empty(len(bins.entries), MOMENTS)
        v_pixels = _array(v_image), _array(v_alphas)
        blend_backward(len(busy), busy, bins, backgrounds, *v_pixels, ends, v_entries)
        v_footprints = _empty(cameras, MOMENTS, padded)
        tiles.collect(chunks, bins, v_entries, v_footprints)
        v_splats = Gaussians(*map(np.empty_like, splats))
        v_parts = _empty(cameras, padded // LANES if wants_viewmats else 0, 12)
        project_backward(chunks, splats, views, footprints, v_footprints, v_splats, v_parts)

        v_viewmats = v_backgrounds = None
        if wants_viewmats:
            v_viewmats = torch.zeros(cameras, 4, 4)
            v_viewmats[:, :3] = torch.from_numpy(v_parts).sum(1).view(-1, 3, 4)
        if wants_backgrounds:
            v_backgrounds = (v_image * (1 - alphas)).sum((1, 2))
        return None, *map(torch.from_numpy, v_splats), v_viewmats, None, v_backgrounds


def _bin(splats: Gaussians, views: Views, footprints: ndarray) -> tiles.Bins:
    cameras, chunks = len(footprints), _ceil(len(splats.means), CHUNK)
    rows, columns = _ceil(views.height, tiles.TILE), _ceil(views.width, tiles.TILE)
    counts = np.zeros((chunks, cameras, rows + 1, columns + 1), np.int64)
    tiles.count(chunks, footprints, len(splats.means), counts)
    chunk_starts = np.zeros(chunks * cameras + 1, np.int64)
    tile_starts = np.zeros(cameras * rows * columns + 1, np.int64)
    tiles.allot(1, counts, chunk_starts, tile_starts)
    total = tile_starts.item(-1)
    if total >= 2**32:
        raise MemoryError(f"splats overlap tiles {total:,} times; render fewer views or pixels")
    entries, keys = np.empty(total, tiles.ENTRY), np.empty(total, np.uint64)
    bins = tiles.Bins(entries, chunk_starts, keys, tile_starts)
    tiles.fill(chunks, splats, footprints, counts, bins)
    return bins


def _array(tensor: Tensor) -> ndarray:
    return np.ascontiguousarray(tensor.numpy(force=True), np.float32)


def _empty(*shape: int) -> ndarray:
    """Floats from torch, which starts them on a cache line."""
    return torch.empty(shape, dtype=torch.float32, device="cpu").numpy()


def _ceil(count: int, size: int) -> int:
    return -(-count // size)

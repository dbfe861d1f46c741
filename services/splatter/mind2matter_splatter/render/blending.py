"""Blend each tile's splats from front to back, a block of sixteen pixels at a time."""

import numpy as np
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import ndarray, uint32, uint64

from mind2matter_splatter.render.jit import inlined, on_stack, parallel
from mind2matter_splatter.render.lanes import (
    LANES,
    Lanes,
    any_lane,
    load,
    minimum,
    prefetch,
    repeat,
    store,
    store_sums,
    where,
)
from mind2matter_splatter.render.projection import MIN_ALPHA, MOMENTS
from mind2matter_splatter.render.tiles import BLOCK, SIDE, TILE, Bins, sort_by_depth

MAX_ALPHA = 0.999
MIN_LIGHT = 1e-4  # a pixel stops before the splat that would take its transmittance to this
BLOCKS = SIDE * SIDE
AHEAD = 12  # splats by which fetching an entry from memory precedes its use
REVIEW = 64  # splats between two looks for blocks whose pixels have all stopped

# Each pixel of a tile [BLOCKS, LANES]: the coordinates of its centre.
_BLOCK, _LANE = np.mgrid[:BLOCKS, :LANES]
PIXEL_X = (_BLOCK % SIDE * BLOCK + _LANE % BLOCK + 0.5).astype(np.float32)
PIXEL_Y = (_BLOCK // SIDE * BLOCK + _LANE // BLOCK + 0.5).astype(np.float32)

# Fitted to exp(-r / 16) on 0..FAINT. Its eighth power is exp(-r / 2) within 2e-6 of itself.
FAINT = 11.5  # squared standard deviations at which every splat is under MIN_ALPHA
_ROOT = np.polynomial.Chebyshev.interpolate(lambda r: np.exp(-r / 16), 5, [0, FAINT])
POWERS = tuple(_ROOT.convert(kind=np.polynomial.Polynomial).coef)

pixel_planes = on_stack(types.float32, 5, BLOCKS, LANES)


@inlined
def falloff(entry: np.record, block: uint64) -> tuple[Lanes, Lanes, Lanes]:
    """A block's offsets p and q in standard deviations, and the splat's uncapped alpha there."""
    dx, dy = load(PIXEL_X, block) - entry.x, load(PIXEL_Y, block) - entry.y
    p, q = entry.px * dx + entry.py * dy, entry.qy * dy
    r = minimum(p * p + q * q, FAINT)
    a, b, c, d, e, f = POWERS
    root = a + r * (b + r * (c + r * (d + r * (e + r * f))))
    root *= root
    root *= root
    return p, q, root * root * entry.opacity


@inlined
def locate(tile: int, bins: Bins, image: ndarray) -> tuple[int, int, int, int, int, slice]:
    """A tile's view, its top, left, height and width in pixels, and its part of the keys."""
    _, height, width, _ = image.shape
    rows, columns = (height + TILE - 1) // TILE, (width + TILE - 1) // TILE
    view, top, left = tile // (rows * columns), tile // columns % rows * TILE, tile % columns * TILE
    own = slice(bins.tile_starts[tile], bins.tile_starts[tile + 1])
    return view, top, left, min(TILE, height - top), min(TILE, width - left), own


@inlined
def block_and_lane(y: int, x: int) -> tuple[uint64, uint64]:
    return uint64(y // BLOCK * SIDE + x // BLOCK), uint64(y % BLOCK * BLOCK + x % BLOCK)


@parallel
def blend(
    task: int,
    schedule: ndarray,  # the tile of each task
    bins: Bins,
    spare: ndarray,  # room to sort the keys
    backgrounds: ndarray,  # [C, 3]
    image: ndarray,  # [C, H, W, 3]
    alphas: ndarray,  # [C, H, W, 1]
    ends: ndarray,  # [tasks, 2, BLOCKS, LANES]: each pixel's transmittance, and where it stopped
) -> None:
    """Sort one tile's entries and fill its part of `image`, `alphas` and `ends`."""
    view, top, left, height, width, own = locate(schedule[task], bins, image)
    entries, keys = bins.entries, bins.keys[own]
    if len(keys):
        sort_by_depth(keys, spare[own])

    light, stops = ends[task, 0], ends[task, 1]
    color = pixel_planes()
    # `live` is `light` until a pixel stops, and then 0. Joining two masks is slow with AVX2.
    red, green, blue, live = color[0], color[1], color[2], color[3]
    for block in range(BLOCKS):
        store(light, block, repeat(1))
        store(live, block, repeat(1))
        store(stops, block, repeat(0))
        for channel in range(3):
            store(color[channel], block, repeat(0))

    unfinished = ~uint64(0)
    for rank in range(len(keys)):
        if rank % REVIEW == REVIEW - 1:
            unfinished = uint64(0)
            for block in range(BLOCKS):
                unfinished |= uint64(any_lane(load(live, block) > 0)) << uint64(block)
        prefetch(entries, uint32(keys[min(rank + AHEAD, len(keys) - 1)]))
        entry = entries[uint32(keys[rank])]
        blocks, drawn = entry.blocks & unfinished, uint64(0)
        while blocks:
            block = trailing_zeros(blocks)
            blocks &= blocks - uint64(1)
            alpha, before = minimum(falloff(entry, block)[2], MAX_ALPHA), load(live, block)
            weight = where(alpha >= MIN_ALPHA, alpha, 0) * before
            after = before - weight
            goes_on = after > MIN_LIGHT
            store(live, block, where(goes_on, after, 0))
            store(stops, block, where(goes_on, rank + 1, load(stops, block)))
            weight = where(goes_on, weight, 0)
            drawn |= uint64(any_lane(weight > 0)) << block
            store(light, block, load(light, block) - weight)
            store(red, block, load(red, block) + weight * entry.red)
            store(green, block, load(green, block) + weight * entry.green)
            store(blue, block, load(blue, block) + weight * entry.blue)
        entry.blocks = drawn

    for y in range(height):
        pixels, coverage = image[view, top + y, left:], alphas[view, top + y, left:]
        for x in range(width):
            block, lane = block_and_lane(y, x)
            passed = light[block, lane]
            coverage[x, 0] = np.float32(1) - passed
            for channel in range(3):
                pixels[x, channel] = (
                    color[channel, block, lane] + passed * backgrounds[view, channel]
                )


@parallel
def blend_backward(
    task: int,
    schedule: ndarray,
    bins: Bins,
    backgrounds: ndarray,
    v_image: ndarray,
    v_alphas: ndarray,
    ends: ndarray,
    v_entries: ndarray,  # [E, MOMENTS]
) -> None:
    """Fill one tile's part of `v_entries`, undoing the blend from back to front."""
    view, top, left, height, width, own = locate(schedule[task], bins, v_image)
    entries, keys = bins.entries, bins.keys[own]

    # `behind` is the loss that a pixel would have, to first order, without the splats in front.
    state = pixel_planes()
    v_red, v_green, v_blue, behind, light = state[0], state[1], state[2], state[3], state[4]
    stops = ends[task, 1]
    for block in range(BLOCKS):
        store(light, block, load(ends[task, 0], block))
        for plane in range(4):
            store(state[plane], block, repeat(0))
    for y in range(height):
        v_pixels, v_coverage = v_image[view, top + y, left:], v_alphas[view, top + y, left:]
        for x in range(width):
            block, lane = block_and_lane(y, x)
            loss = -v_coverage[x, 0]
            for channel in range(3):
                state[channel, block, lane] = v_pixels[x, channel]
                loss += v_pixels[x, channel] * backgrounds[view, channel]
            behind[block, lane] = loss

    for rank in range(len(keys) - 1, -1, -1):
        index, coming = uint32(keys[uint64(rank)]), uint32(keys[max(rank - AHEAD, 0)])
        prefetch(entries, coming)
        prefetch(v_entries, coming)
        entry = entries[index]
        blocks = entry.blocks
        if not blocks:
            for moment in range(MOMENTS):
                v_entries[index, moment] = 0
            continue
        g = gp = gq = gpp = gpq = gqq = red = green = blue = repeat(0)
        while blocks:
            block = trailing_zeros(blocks)
            blocks &= blocks - uint64(1)
            p, q, uncapped = falloff(entry, block)
            cap = where(load(stops, block) > rank, MAX_ALPHA, 0)
            alpha = minimum(where(uncapped >= MIN_ALPHA, uncapped, 0), cap)
            before = load(light, block) / (1 - alpha)
            store(light, block, before)
            weight = alpha * before

            v_r, v_g, v_b = load(v_red, block), load(v_green, block), load(v_blue, block)
            red, green, blue = red + weight * v_r, green + weight * v_g, blue + weight * v_b
            hidden = load(behind, block)
            change = entry.red * v_r - hidden + entry.green * v_g + entry.blue * v_b
            store(behind, block, hidden + alpha * change)

            v_log_alpha = where(uncapped <= MAX_ALPHA, weight * change, 0)
            v_p, v_q = v_log_alpha * p, v_log_alpha * q
            g, gp, gq = g + v_log_alpha, gp + v_p, gq + v_q
            gpp, gpq, gqq = gpp + v_p * p, gpq + v_p * q, gqq + v_q * q
        store_sums(v_entries, index, (g, gp, gq, gpp, gpq, gqq, red, green, blue))

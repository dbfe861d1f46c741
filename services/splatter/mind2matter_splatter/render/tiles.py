"""List the splats that touch each tile of the image, and bring their gradients back.

A tile is 8 × 8 blocks of 4 × 4 pixels: a block fills the lanes, and a set of blocks is the bits of
one integer. Each tile's entries lie together, so that one thread blends it within its own cache.
"""

from typing import NamedTuple

import numpy as np
from numba import types
from numpy import ndarray, uint64

from mind2matter_splatter.render.jit import inlined, on_stack, parallel
from mind2matter_splatter.render.projection import (
    BOTTOM,
    CHUNK,
    DEPTH,
    LEFT,
    MOMENTS,
    PX,
    PY,
    QY,
    RIGHT,
    TOP,
    Gaussians,
    X,
    Y,
)

BLOCK = 4  # pixels on a side
TILE = 32
SIDE = TILE // BLOCK

# One splat in one tile. `blocks` starts as its box; blending leaves those where it was drawn.
ENTRY = np.dtype(
    [
        ("blocks", np.uint64),
        *((name, np.float32) for name in ["x", "y", "px", "py", "qy", "opacity"]),
        *((name, np.float32) for name in ["red", "green", "blue"]),
        ("splat", np.uint32),
    ],
    align=True,
)

digit_counts = on_stack(types.uint32, 256)


class Bins(NamedTuple):
    """The entries of all views, by tile and then by splat."""

    starts: ndarray  # [C, rows, columns, chunks + 1]: where each chunk's entries in a tile start
    entries: ndarray  # [E]
    depths: ndarray  # [E], whose bits sort as their values do
    order: ndarray  # [2, E]: each tile's entries from front to back, and room to sort them


@inlined
def box(footprints: ndarray, splat: int) -> tuple[int, int, int, int]:
    """A splat's left, right, top and bottom in blocks, without the far edges."""
    return (
        int(footprints[LEFT, splat]) // BLOCK,
        (int(footprints[RIGHT, splat]) + BLOCK - 1) // BLOCK,
        int(footprints[TOP, splat]) // BLOCK,
        (int(footprints[BOTTOM, splat]) + BLOCK - 1) // BLOCK,
    )


@inlined
def tile_span(start: int, stop: int) -> tuple[int, int]:
    return start // SIDE, (stop + SIDE - 1) // SIDE


@inlined
def bit_span(start: int, stop: int, bits: int) -> uint64:
    """Ones from `start` to `stop`, as far as they overlap the lowest `bits`."""
    ones = ~uint64(0)
    return (ones << uint64(max(start, 0))) & (ones >> uint64(64 - min(stop, bits)))


@parallel
def count(chunk: int, footprints: ndarray, splats: int, counts: ndarray) -> None:
    """Count a chunk's splats in each tile, into zeros [chunks, C, rows + 1, columns + 1]."""
    for view in range(len(footprints)):
        tally = counts[chunk, view]
        # Marking only the corners of each box, and summing afterwards, needs no branches.
        for splat in range(chunk * CHUNK, min((chunk + 1) * CHUNK, splats)):
            left, right, top, bottom = box(footprints[view], splat)
            (left, right), (top, bottom) = tile_span(left, right), tile_span(top, bottom)
            tally[top, left] += 1
            tally[top, right] -= 1
            tally[bottom, left] -= 1
            tally[bottom, right] += 1
        for row in range(len(tally)):
            running = 0
            for column in range(tally.shape[1]):
                running += tally[row, column]
                tally[row, column] = running + (tally[row - 1, column] if row else 0)


@parallel
def allot(_: int, counts: ndarray, starts: ndarray) -> None:
    """Fill `starts`, and replace each count with where its entries start."""
    total = 0
    for view, row, column in np.ndindex(starts.shape[:3]):
        for chunk in range(len(counts)):
            size = counts[chunk, view, row, column]
            starts[view, row, column, chunk] = counts[chunk, view, row, column] = total
            total += size
        starts[view, row, column, -1] = total


@parallel
def fill(chunk: int, splats: Gaussians, footprints: ndarray, free: ndarray, bins: Bins) -> None:
    """Write a chunk's entries from the places in `free` on."""
    for view in range(len(footprints)):
        shapes, places = footprints[view], free[chunk, view]
        for splat in range(chunk * CHUNK, min((chunk + 1) * CHUNK, len(splats.means))):
            left, right, top, bottom = box(shapes, splat)
            for row in range(*tile_span(top, bottom)):
                rows = bit_span((top - row * SIDE) * SIDE, (bottom - row * SIDE) * SIDE, SIDE**2)
                for column in range(*tile_span(left, right)):
                    columns = bit_span(left - column * SIDE, right - column * SIDE, SIDE)
                    place = uint64(places[row, column])
                    places[row, column] += 1
                    bins.depths[place] = shapes[DEPTH, splat]
                    entry = bins.entries[place]
                    entry.blocks = rows & (columns * uint64(0x0101010101010101))
                    entry.x = shapes[X, splat] - np.float32(column * TILE)
                    entry.y = shapes[Y, splat] - np.float32(row * TILE)
                    entry.px, entry.py = shapes[PX, splat], shapes[PY, splat]
                    entry.qy, entry.opacity = shapes[QY, splat], splats.opacities[splat]
                    entry.red, entry.green = splats.colors[splat, 0], splats.colors[splat, 1]
                    entry.blue, entry.splat = splats.colors[splat, 2], splat


@inlined
def sort_by_depth(depths: ndarray, order: ndarray, spare: ndarray) -> None:
    """Fill `order` by a stable radix sort of `depths`' bits."""
    tally = digit_counts()
    lowest, highest = depths[0], depths[0]
    for i in range(len(depths)):
        lowest, highest = min(lowest, depths[i]), max(highest, depths[i])
    passes = 3 if highest - lowest < 1 << 24 else 4
    source, target = (spare, order) if passes % 2 else (order, spare)
    for i in range(len(depths)):
        source[i] = i
    for shift in range(0, 8 * passes, 8):
        for digit in range(256):
            tally[digit] = 0
        for i in range(len(depths)):
            tally[(depths[i] - lowest) >> shift & 255] += 1
        total = 0
        for digit in range(256):
            tally[digit], total = total, total + tally[digit]
        for i in range(len(depths)):
            entry = source[i]
            digit = (depths[entry] - lowest) >> shift & 255
            target[tally[digit]] = entry
            tally[digit] += 1
        source, target = target, source


@parallel
def collect(chunk: int, bins: Bins, v_entries: ndarray, v_footprints: ndarray) -> None:
    """Sum each of a chunk's splats' gradients over its tiles, always in the same order."""
    for view in range(len(v_footprints)):
        sums = v_footprints[view]
        for moment in range(MOMENTS):
            for splat in range(chunk * CHUNK, min((chunk + 1) * CHUNK, sums.shape[1])):
                sums[moment, uint64(splat)] = 0
        for row, column in np.ndindex(bins.starts.shape[1:3]):
            starts = bins.starts[view, row, column]
            for place in range(uint64(starts[chunk]), uint64(starts[chunk + 1])):
                splat = bins.entries[place].splat
                for moment in range(MOMENTS):
                    sums[moment, splat] += v_entries[place, moment]

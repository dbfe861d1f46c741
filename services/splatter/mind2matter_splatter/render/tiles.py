"""List the splats that touch each tile of the image, and bring their gradients back.

A tile is 8 × 8 blocks of 4 × 4 pixels: a block fills the lanes, and a set of blocks is the bits of
one integer. Each tile is sorted and blended by one thread, within its own cache.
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
    """The entries of all views, in the order of their splats, and each tile's list of them."""

    entries: ndarray  # [E]
    chunk_starts: ndarray  # [chunks * C + 1]: of a chunk's entries in a view
    keys: ndarray  # [E], by tile: the bits of an entry's depth, then 32 bits of its index
    tile_starts: ndarray  # [C * rows * columns + 1]: of a tile's keys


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
def allot(_: int, counts: ndarray, chunk_starts: ndarray, tile_starts: ndarray) -> None:
    """Fill both starts, from zeros, and replace each count with where its keys start."""
    chunks, views, rows, columns = counts.shape
    total = 0
    for tile, (view, row, column) in enumerate(np.ndindex(views, rows - 1, columns - 1)):
        for chunk in range(chunks):
            size = counts[chunk, view, row, column]
            counts[chunk, view, row, column] = total
            chunk_starts[chunk * views + view + 1] += size
            total += size
        tile_starts[tile + 1] = total
    for i in range(chunks * views):
        chunk_starts[i + 1] += chunk_starts[i]


@parallel
def fill(chunk: int, splats: Gaussians, footprints: ndarray, free: ndarray, bins: Bins) -> None:
    """Write a chunk's entries, and their keys from the places in `free` on."""
    for view in range(len(footprints)):
        shapes, places = footprints[view], free[chunk, view]
        index = uint64(bins.chunk_starts[chunk * len(footprints) + view])
        for splat in range(chunk * CHUNK, min((chunk + 1) * CHUNK, len(splats.means))):
            left, right, top, bottom = box(shapes, splat)
            depth = uint64(np.float32(shapes[DEPTH, splat]).view(np.uint32))  # sorts as it does
            for row in range(*tile_span(top, bottom)):
                rows = bit_span((top - row * SIDE) * SIDE, (bottom - row * SIDE) * SIDE, SIDE**2)
                for column in range(*tile_span(left, right)):
                    columns = bit_span(left - column * SIDE, right - column * SIDE, SIDE)
                    bins.keys[uint64(places[row, column])] = depth << uint64(32) | index
                    places[row, column] += 1
                    entry = bins.entries[index]
                    index += uint64(1)
                    entry.blocks = rows & (columns * uint64(0x0101010101010101))
                    entry.x = shapes[X, splat] - np.float32(column * TILE)
                    entry.y = shapes[Y, splat] - np.float32(row * TILE)
                    entry.px, entry.py = shapes[PX, splat], shapes[PY, splat]
                    entry.qy, entry.opacity = shapes[QY, splat], splats.opacities[splat]
                    entry.red, entry.green = splats.colors[splat, 0], splats.colors[splat, 1]
                    entry.blue, entry.splat = splats.colors[splat, 2], splat


@inlined
def sort_by_depth(keys: ndarray, spare: ndarray) -> None:
    """A radix sort in place, which leaves splats of equal depth in their order."""
    lowest, highest = ~uint64(0), uint64(0)
    for i in range(len(keys)):
        lowest, highest = min(lowest, keys[i]), max(highest, keys[i])
    lowest &= ~uint64(0xFFFFFFFF)
    tally, source, target = digit_counts(), keys, spare
    for byte in range(4, 8):
        shift = uint64(8 * byte)
        if not (highest - lowest) >> shift:
            break
        for digit in range(256):
            tally[digit] = 0
        for i in range(len(keys)):
            tally[np.uint8((source[i] - lowest) >> shift)] += 1
        total = 0
        for digit in range(256):
            tally[digit], total = total, total + tally[digit]
        for i in range(len(keys)):
            bucket = np.uint8((source[i] - lowest) >> shift)
            target[tally[bucket]] = source[i]
            tally[bucket] += 1
        source, target = target, source
    for i in range(len(keys)):
        keys[i] = source[i]


@parallel
def collect(chunk: int, bins: Bins, v_entries: ndarray, v_footprints: ndarray) -> None:
    """Sum each of a chunk's splats' gradients over its tiles, always in the same order."""
    for view in range(len(v_footprints)):
        sums, starts = v_footprints[view], bins.chunk_starts[chunk * len(v_footprints) + view :]
        for moment in range(MOMENTS):
            for splat in range(chunk * CHUNK, min((chunk + 1) * CHUNK, sums.shape[1])):
                sums[moment, uint64(splat)] = 0
        for index in range(uint64(starts[0]), uint64(starts[1])):
            splat = bins.entries[index].splat
            for moment in range(MOMENTS):
                sums[moment, splat] += v_entries[index, moment]

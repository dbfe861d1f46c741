"""PlayCanvas's compressed PLY: 16 bytes a splat, which web viewers load as it is.

Each chunk of 256 splats stores its bounds, and each splat its place within them.
"""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy import ndarray
from numpy.lib.recfunctions import structured_to_unstructured

from mind2matter_splatter.export.elements import columns, table_of, write_elements
from mind2matter_splatter.export.stored import to_store
from mind2matter_splatter.splats import Splats

SUFFIX = ".compressed.ply"
CHUNK = 256

POSITION, SCALE, COLOR = ["x", "y", "z"], ["scale_x", "scale_y", "scale_z"], ["r", "g", "b"]
PACKED = ["packed_position", "packed_rotation", "packed_scale", "packed_color"]
VECTOR_BITS, ROTATION_BITS, COLOR_BITS = (11, 10, 11), (10, 10, 10), (8, 8, 8, 8)

# A rotation is the index of its largest part in the top two bits, then its other three parts.
OTHERS = np.array([[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]])


def write_compact(splats: Splats, path: Path) -> None:
    """Write `splats`, reordered so that each chunk is a small region."""
    splats = to_store(splats)
    splats = splats.take(torch.from_numpy(_morton_order(splats.means.numpy())))
    bounds: dict[str, ndarray] = {}

    def within_bounds(values: ndarray, names: Sequence[str]) -> ndarray:
        starts, chunk = np.arange(0, len(values), CHUNK), np.arange(len(values)) // CHUNK
        low, high = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
        for end, table in ("min", low), ("max", high):
            bounds.update(zip((f"{end}_{name}" for name in names), table.T, strict=True))
        return (values - low[chunk]) / np.maximum(high - low, 1e-30)[chunk]

    position = _pack(within_bounds(splats.means.numpy(), POSITION), VECTOR_BITS)
    scale = _pack(within_bounds(splats.log_scales.numpy(), SCALE), VECTOR_BITS)
    rgba = [within_bounds(splats.colors.numpy(), COLOR), splats.logits.sigmoid().numpy()]
    color = _pack(np.column_stack(rgba), COLOR_BITS)
    rotation = _pack_rotations(splats.quats.numpy())
    packed = dict(zip(PACKED, [position, rotation, scale, color], strict=True))
    write_elements({"chunk": table_of(bounds), "vertex": table_of(packed)}, path)


def unpack(elements: Mapping[str, ndarray]) -> Splats:
    """The splats of a compressed PLY, in the file's axes."""
    chunks, vertices = elements["chunk"], elements["vertex"]
    if len(chunks) * CHUNK < len(vertices):
        raise ValueError(f"it has {len(chunks)} chunks for {len(vertices)} splats")
    position, rotation, scale, color = (vertices[name].astype(np.uint32) for name in PACKED)

    def from_bounds(fractions: ndarray, names: Sequence[str]) -> ndarray:
        low, high = (
            structured_to_unstructured(chunks[[f"{end}_{name}" for name in names]]).repeat(
                CHUNK, 0
            )[: len(vertices)]
            for end in ("min", "max")
        )
        return low + fractions * (high - low)

    rgb, opacities = np.hsplit(_unpack(color, COLOR_BITS), [3])
    means, quats, log_scales, opacity, colors = (
        torch.from_numpy(array).float()
        for array in (
            from_bounds(_unpack(position, VECTOR_BITS), POSITION),
            _unpack_rotations(rotation),
            from_bounds(_unpack(scale, VECTOR_BITS), SCALE),
            opacities[:, 0],
            from_bounds(rgb, COLOR) if "min_r" in columns(chunks) else rgb,  # bounds are optional
        )
    )
    return Splats(means, quats, log_scales, opacity.logit(), colors)


def _morton_order(points: ndarray) -> ndarray:
    cells = ((points - points.min(0)) * (1023 / max(np.ptp(points, axis=0).max(), 1e-30))).astype(
        int
    )
    spread = sum((np.arange(1024) >> bit & 1) << 3 * bit for bit in range(10))
    return (np.asarray(spread)[cells] @ [1, 2, 4]).argsort(kind="stable")


def _pack(fractions: ndarray, bits: Sequence[int]) -> ndarray:
    """Round columns in 0..1 to `bits` each, the first column highest."""
    words = np.zeros(len(fractions), np.uint32)
    for column, width in zip(fractions.T, bits, strict=True):
        words = words << width | np.rint(column.clip(0, 1) * (2**width - 1)).astype(np.uint32)
    return words


def _unpack(words: ndarray, bits: Sequence[int]) -> ndarray:
    largest = 2 ** np.array(bits) - 1
    return (words[:, None] >> (sum(bits) - np.cumsum(bits)) & largest) / largest


def _pack_rotations(quats: ndarray) -> ndarray:
    largest = np.abs(quats).argmax(1)
    sign = np.sign(np.take_along_axis(quats, largest[:, None], 1))
    others = sign * np.take_along_axis(quats, OTHERS[largest], 1)
    return largest.astype(np.uint32) << 30 | _pack(others / math.sqrt(2) + 0.5, ROTATION_BITS)


def _unpack_rotations(words: ndarray) -> ndarray:
    others = (_unpack(words, ROTATION_BITS) - 0.5) * math.sqrt(2)
    quats = np.sqrt((1 - (others**2).sum(1, keepdims=True)).clip(0)).repeat(4, 1)
    np.put_along_axis(quats, OTHERS[words >> 30], others, 1)
    return quats

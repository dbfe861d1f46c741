"""Kernels that spread points evenly over the part of a surface that can be seen from outside."""

import math

import numpy as np
from numba import njit

# Discs thrown at random cover this share of a surface after about four throws for each one kept.
PACKING = 0.4
THROWS = 4


@njit(nogil=True, cache=True, error_model="numpy")
def scatter(
    vertices: np.ndarray, faces: np.ndarray, chosen: np.ndarray, uniform: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A point [n, 3] on each `chosen` face, and its barycentric weights, from `uniform` [n, 2]."""
    points = np.zeros((len(chosen), 3), np.float32)
    weights = np.empty_like(points)
    for n, face in enumerate(chosen):
        root = math.sqrt(uniform[n, 0])
        weights[n, 0], weights[n, 1] = 1 - root, root * uniform[n, 1]
        weights[n, 2] = root - weights[n, 1]
        for corner in range(3):
            for axis in range(3):
                points[n, axis] += weights[n, corner] * vertices[faces[face, corner], axis]
    return points, weights


@njit(nogil=True, cache=True, error_model="numpy", fastmath=True)
def exposed_side(
    points: np.ndarray,  # [n, 3]
    normals: np.ndarray,  # [n, 3]
    projections: np.ndarray,  # [C, 3, 4], of views that hold every point
    depths: np.ndarray,  # [C, H, W]: how far each view sees
) -> np.ndarray:
    """1 where a point is mostly seen from its normal's side, -1 from behind, 0 if hidden."""
    sides = np.zeros(len(points), np.int8)
    for n in range(len(points)):
        x, y, z = points[n, 0], points[n, 1], points[n, 2]
        votes = 0  # close to an edge, one view can seem to see a point from inside
        for view in range(len(projections)):
            p = projections[view]
            facing = -(p[2, 0] * normals[n, 0] + p[2, 1] * normals[n, 1] + p[2, 2] * normals[n, 2])
            if abs(facing) < 0.4:  # a grazing view proves nothing
                continue
            w = p[2, 0] * x + p[2, 1] * y + p[2, 2] * z + p[2, 3]
            column = int((p[0, 0] * x + p[0, 1] * y + p[0, 2] * z + p[0, 3]) / w)
            row = int((p[1, 0] * x + p[1, 1] * y + p[1, 2] * z + p[1, 3]) / w)
            if w <= depths[view, row, column]:
                votes += 1 if facing > 0 else -1
                sides[n] = 1 if votes >= 0 else -1
                if abs(votes) == 3:
                    break
    return sides


@njit(nogil=True, cache=True, error_model="numpy", fastmath=True)
def thin(points: np.ndarray, normals: np.ndarray, area: float, count: int) -> np.ndarray:
    """The rows of `count` well-spaced points, out of at least as many in random order."""
    radius = math.sqrt(4 * PACKING * area / (math.pi * count))
    per_cell = 1 / (2 * radius)  # so a disc touches at most two cells along each axis
    mask = (1 << int(math.log2(8 * count))) - 1
    first, following = np.full(mask + 1, -1, np.int32), np.empty(count, np.int32)
    kept, rows = np.empty((count, 6), np.float32), np.empty(count, np.int64)
    taken = np.zeros(len(points), np.bool_)
    total = 0
    for gap in (radius, 0.8 * radius, 0.5 * radius, 0.0):
        for n in range(len(points)):
            if taken[n]:
                continue
            x, y, z = points[n, 0], points[n, 1], points[n, 2]
            i, j = math.floor(x * per_cell - 0.5), math.floor(y * per_cell - 0.5)
            k = math.floor(z * per_cell - 0.5)
            crowded = False
            for cell in range(8):
                other = first[_hash(i + (cell & 1), j + (cell >> 1 & 1), k + (cell >> 2)) & mask]
                while other >= 0 and not crowded:
                    apart, agreement = 0.0, 0.0
                    for axis in range(3):
                        apart += (kept[other, axis] - points[n, axis]) ** 2
                        agreement += kept[other, 3 + axis] * normals[n, axis]
                    crowded = apart < gap * gap and agreement > -0.5  # a plate has two sides
                    other = following[other]
                if crowded:
                    break
            if crowded:
                continue
            home = _hash(
                math.floor(x * per_cell), math.floor(y * per_cell), math.floor(z * per_cell)
            )
            following[total], first[home & mask] = first[home & mask], total
            for axis in range(3):
                kept[total, axis], kept[total, 3 + axis] = points[n, axis], normals[n, axis]
            rows[total], taken[n] = n, True
            total += 1
            if total == count:
                return rows
    return rows[:total]


@njit(inline="always")
def _hash(i: int, j: int, k: int) -> int:
    return i + j * 19349663 + k * 83492791

"""A soft light, baked into a solid so that its shape reads from every side."""

from dataclasses import replace

import numpy as np

from mind2matter_splatter.library.solid import Solid

CREASE = np.cos(np.radians(25))  # a face further than this from its corner's normal stays flat
BLACK = 0.17  # anything darker is raised to this, or it would show no shading
KEY = np.array([0.35, 0.0, 0.94], np.float32)


def brightness(normals: np.ndarray) -> np.ndarray:
    """1 on top, 0.6 underneath, and as much at the back as at the front."""
    up = normals[..., 1]
    return np.minimum(0.72 + 0.2 * up + 0.08 * up**2 + 0.22 * (normals @ KEY) ** 2, 1)


def lit(solid: Solid) -> Solid:
    """The solid under that light, smooth across gentle edges and sharp at creases."""
    normals = unit(solid.area_vectors)
    # Files wind their faces either way, so the side that can be seen is taken as the outside.
    centres = solid.vertices[solid.faces].mean(1)
    normals[solid.exposed_side(centres, normals) < 0] *= -1

    grid = np.round((solid.vertices - solid.bounds[0]) / solid.extent.max() * 2**16)
    _, welded = np.unique(grid.astype(np.int64) @ [1, 2**20, 2**40], return_inverse=True)
    corners = welded[solid.faces]
    sums = [np.bincount(corners.ravel(), np.repeat(axis, 3)) for axis in normals.T]
    smooth = unit(np.stack(sums, 1).astype(np.float32))[corners]
    gentle = (smooth * normals[:, None]).sum(2, keepdims=True) > CREASE
    light = brightness(np.where(gentle, smooth, normals[:, None]))
    lift = np.maximum(BLACK - solid.colors.max(2, keepdims=True), 0)
    return replace(solid, colors=solid.colors + lift, light=light)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-20)

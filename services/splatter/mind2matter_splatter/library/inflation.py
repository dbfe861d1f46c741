"""Turn a cut-out image into a solid.

The half-thickness is the square root of the solution of Poisson's equation inside the outline,
which makes a disc a sphere and a limb a tube. Houses and cars are extruded instead.
"""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image
from scipy import ndimage, sparse
from scipy.sparse.linalg import spsolve

from mind2matter_splatter.library.lighting import brightness, unit
from mind2matter_splatter.library.solid import Solid

CELLS = 66  # across the longer side of the outline
TEXELS = 5  # across one cell
MARGIN = 3  # cells
GAP = 0.06  # of the image: drawings leave such gaps between a flower and its stem
SKULL = 1.8  # a shallow front keeps a face undistorted, and a deeper back keeps the head round
MAX_PARTS = 12
SPECK = 0.01  # of the largest part: anything smaller is left out
MAJOR = 0.3  # a distant part this large stays, like the second of a pair; a sparkle does not


@dataclass(frozen=True)
class Shape:
    """How an outline gains its third dimension."""

    bulge: float  # 1 makes a disc a sphere
    depth: float = 0.0  # of the extrusion, as a share of the outline's longer side
    # Where the picture shows a front, the back is plain: the colour of this top share of the rim.
    back_from: float = 0.0
    one_piece: bool = False
    thin_parts: bool = True  # a chimney stays thin, but a chair's back is as wide as its seat


SHAPES = {
    "round": Shape(0.85),
    "ball": Shape(1.0),
    "slim": Shape(0.62),
    "flat": Shape(0.3),
    "head": Shape(0.62, back_from=1.0),
    "face": Shape(0.62, back_from=0.5, one_piece=True),
    "block": Shape(0.04, depth=0.7),
    "narrow": Shape(0.12, depth=0.36),
    "profile": Shape(0.04, depth=0.48, thin_parts=False),
    "slab": Shape(0.02, depth=0.07),
}


def inflate(image: Image.Image, shape: Shape) -> Solid:
    """The solid whose view from +Z is `image`, whose background must be transparent."""
    rgb, mask = _cut_out(image, shape)
    within = ndimage.distance_transform_edt(mask)
    signed = np.where(mask, within - 0.5, 0.5 - ndimage.distance_transform_edt(~mask))
    centre = slice(TEXELS // 2, None, TEXELS)
    distance = ndimage.gaussian_filter(signed, 1.2)[centre, centre] / TEXELS  # cells, + inside
    front = _bleed(rgb, within > _rim(within))
    back = _plain(front, within, shape.back_from) if shape.back_from else front

    faces, rim = _triangulate(distance > 0)
    inward = unit(np.stack(np.gradient(ndimage.gaussian_filter(distance, 0.7))[::-1], -1))
    grid = np.indices(distance.shape)[::-1].transpose(1, 2, 0)
    xy = grid - inward * np.minimum(distance, 0)[..., None]  # outer nodes move onto the outline
    squared, slope = _dome(distance)
    dome = np.sqrt(squared)
    z = shape.bulge * dome + _extrusion(distance, shape)
    normals = unit(np.dstack([shape.bulge * slope / -2, dome + (1e-6 if not shape.depth else 9)]))

    flip = np.array([1, -1, 1])  # image rows run down
    vertices = np.dstack([xy, z]).reshape(-1, 3) * flip
    uvs = ((xy * TEXELS + TEXELS // 2 + 0.5) / mask.shape[::-1]).reshape(-1, 2)
    normals, mirror = normals.reshape(-1, 3) * flip, np.array([1, 1, -1])
    behind = vertices * mirror * [1, 1, SKULL if shape.back_from else 1]
    parts = [
        _sheet(vertices, faces, front, uvs, normals),
        _sheet(behind, faces[:, ::-1], back, uvs, normals * mirror),
    ]
    if shape.depth:
        outward = np.dstack([-inward, 0 * z]).reshape(-1, 3) * flip
        inset = uvs + (inward * TEXELS / mask.shape[::-1]).reshape(-1, 2)
        start, end, across = rim[:, 0], rim[:, 1], len(vertices)
        wall = np.r_[np.c_[end, start, start + across], np.c_[end, start + across, end + across]]
        both = np.r_[vertices, behind]
        parts.append(_sheet(both, wall, front, np.r_[inset, inset], np.r_[outward, outward]))
    return Solid.join(parts).normalised()


def nearest_in(mask: np.ndarray) -> tuple[np.ndarray, tuple[np.ndarray, ...]]:
    """Each pixel's distance to `mask`, and an index to its nearest pixel there."""
    distance, index = ndimage.distance_transform_edt(~mask, return_indices=True)
    return distance, tuple(index)


def _cut_out(image: Image.Image, shape: Shape) -> tuple[np.ndarray, np.ndarray]:
    """The colours and the outline of an image's main parts, cropped and at the working size."""
    pixels = np.array(image.convert("RGBA"))
    kept = _one_body(pixels[..., 3] >= 128, 0 if shape.one_piece else GAP * max(image.size))
    pixels[..., 3] *= ndimage.binary_dilation(kept)
    bridges = kept & (pixels[..., 3] < 128)
    pixels[bridges] = pixels[nearest_in(pixels[..., 3] == pixels[..., 3].max())[1]][bridges]
    cropped = Image.fromarray(pixels[ndimage.find_objects(kept.astype(np.int8))[0]])
    size = [max(TEXELS, round(side * CELLS * TEXELS / max(cropped.size))) for side in cropped.size]
    pixels = np.asarray(cropped.resize((size[0], size[1]), Image.Resampling.BICUBIC))
    padded = np.pad(pixels, [(MARGIN * TEXELS,) * 2] * 2 + [(0, 0)])
    if not (padded[..., 3] >= 128).any():
        raise ValueError("its outline is too thin")
    return padded[..., :3], padded[..., 3] >= 128


def _one_body(mask: np.ndarray, gap: float) -> np.ndarray:
    """The largest part, with bridges to the parts within `gap` pixels, so that none floats."""
    labels, count = ndimage.label(mask)
    if count == 0:
        raise ValueError("it shows no object against its background")
    areas = np.bincount(labels[mask])
    body = labels == areas.argmax()
    loose = [part for part in np.argsort(-areas)[1:MAX_PARTS] if areas[part] > SPECK * areas.max()]
    while loose and gap:
        to_body = ndimage.distance_transform_edt(~body)
        apart, part = min((to_body[labels == part].min(), part) for part in loose)
        loose.remove(part)
        if apart <= gap:
            to_part = ndimage.distance_transform_edt(labels != part)
            body |= ndimage.binary_dilation(to_body + to_part <= apart + 1.5) | (labels == part)
        elif areas[part] > MAJOR * areas.max():
            body |= labels == part
    return body


def _rim(within: np.ndarray) -> np.ndarray:
    """How deep the outline's own pixels reach. They would be stretched over the whole side."""
    return np.minimum(0.5 * ndimage.maximum_filter(within, 3 * TEXELS), TEXELS)


def _bleed(rgb: np.ndarray, known: np.ndarray) -> np.ndarray:
    """An opaque texture in which the `known` colours spread outwards, blurred along the rim."""
    distance, index = nearest_in(known)
    spread = rgb[index].astype(np.float32)
    blurred = ndimage.uniform_filter(spread, (TEXELS, TEXELS, 1))
    spread += np.minimum(distance / 2, 1)[..., None] * (blurred - spread)
    return np.dstack([spread.round(), np.full(known.shape, 255)]).astype(np.uint8)


def _plain(front: np.ndarray, within: np.ndarray, share: float) -> np.ndarray:
    """The back of a head: the rim's colours, giving way to one of them."""
    rows = np.flatnonzero(within.any(1))
    band = (within > 0) & (within < 2 * TEXELS)
    band[rows[0] + round(share * len(rows)) :] = False
    blend = np.clip(within / (2 * TEXELS) - 0.3, 0, 1)[..., None]
    return (front + blend * (np.median(front[band], axis=0) - front)).round().astype(np.uint8)


def _dome(distance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The u that is 0 on the outline and has a Laplacian of -4 inside, and its gradient in x, y."""
    inside = distance > 0
    nodes = np.flatnonzero(inside)
    level, width = distance.ravel(), distance.shape[1]
    number = np.cumsum(inside) - 1
    diagonal, rows, columns = np.zeros(len(nodes)), [], []
    for step in (1, -1, width, -width):
        here, there = level[nodes], level[nodes + step]
        # The outline crosses part of the way to an outer neighbour; a staircase would ripple.
        diagonal += 1 - np.minimum(there, 0) / np.maximum(here, 1e-3)
        rows.append(np.flatnonzero(there > 0))
        columns.append(number[nodes[there > 0] + step])
    pairs = np.concatenate(rows), np.concatenate(columns)
    links = sparse.csc_array((np.ones(len(pairs[0])), pairs), shape=(len(nodes),) * 2)
    u = np.zeros(distance.shape)
    u[inside] = spsolve(sparse.diags_array(diagonal).tocsc() - links, np.full(len(nodes), 4.0))
    # Continued past the outline, u has a gradient there too.
    steepness = (u / np.maximum(distance, 1e-3))[nearest_in(inside)[1]]
    continued = np.where(inside, u, distance * ndimage.gaussian_filter(steepness, 1))
    return u, np.stack(np.gradient(ndimage.gaussian_filter(continued, 0.8))[::-1], -1)


def _extrusion(distance: np.ndarray, shape: Shape) -> np.ndarray:
    """Half the depth at each node."""
    full = shape.depth * CELLS / 2
    if not (full and shape.thin_parts):
        return np.full(distance.shape, full)
    body = distance > min(full / 4, distance.max() / 2)
    reach = 1.5 * distance[body].min() + 2  # far enough to take in a right-angled corner
    local = 1.5 * ndimage.maximum_filter(distance, 7).clip(0.5, None)
    return np.where(nearest_in(body)[0] <= reach, full, np.minimum(local, full))


def _triangulate(inside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The grid's triangles that touch the inside [F, 3], and the edges around them [E, 2]."""
    node = np.arange(inside.size).reshape(inside.shape)
    a, b, c, d = (
        part.ravel() for part in (node[:-1, :-1], node[1:, :-1], node[1:, 1:], node[:-1, 1:])
    )
    within = inside.ravel()
    falling = (within[a] == within[c])[:, None] & (within[b] != within[d])[:, None]
    falling |= (within[a] & within[c])[:, None]  # a cell is cut along the outline
    faces = np.r_[
        np.where(falling, np.c_[a, b, c], np.c_[a, b, d]),
        np.where(falling, np.c_[a, c, d], np.c_[b, c, d]),
    ]
    faces = faces[within[faces].any(1)]
    edges = faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    return faces, edges[~within[edges].any(1)]


def _sheet(
    vertices: np.ndarray,
    faces: np.ndarray,
    texture: np.ndarray,
    uvs: np.ndarray,
    normals: np.ndarray,
) -> Solid:
    used, corners = np.unique(faces, return_inverse=True)
    sheet = Solid.painted(vertices[used], corners, texture=texture, uvs=uvs[used])
    return replace(sheet, light=brightness(normals)[faces].astype(np.float32))

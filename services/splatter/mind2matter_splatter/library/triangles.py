"""A two-sided, perspective-correct triangle rasteriser, independent of the splat rasteriser.

A projection [3, 4] takes a world point to (x w, y w, w), with x and y in pixels, pixel centres at
+0.5 and w the depth. Edges are tested in those homogeneous coordinates (Olano and Greer, 1997), so
a triangle that reaches behind the camera needs no clipping.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from mind2matter_splatter.render.jit import parallel

CUTOUT = 0.5  # a texel less opaque than this is a hole
TIE = 1 + 2e-5  # of two faces in one plane the earlier is seen, or they would flicker
CHUNK, BAND = 2048, 48  # the faces, and the rows, that a thread takes at a time


class Paint(NamedTuple):
    """The colour of every face, laid out for the kernels."""

    colors: np.ndarray  # [F, 3 corners, 3] float32, multiplied with the texture
    uvs: np.ndarray  # [F, 3 corners, 2] float32; v runs down the image, and both repeat
    texture_ids: np.ndarray  # [F] int32, -1 for none
    texels: np.ndarray  # [N, 4] uint8: every texture's rows, end to end
    sheets: np.ndarray  # [T, 4] int64: first texel, width, height, and whether it has holes


class Outlines(NamedTuple):
    """Where each face lies in one view."""

    edges: np.ndarray  # [F, 3, 3] float64: each edge's function of (x, y, 1)
    spans: np.ndarray  # [F, 4] int32: top, bottom, left and right; zeros if it covers no pixel
    volumes: np.ndarray  # [F] float64: the determinant of its corners


@njit(forceinline=True, _nrt=False, error_model="numpy")
def _texel(
    paint: Paint, face: int, a: float, b: float, c: float
) -> tuple[float, float, float, float]:
    """The bilinear RGBA, in 0..1, of a textured face at barycentric (a, b, c)."""
    uvs, texels, sheet = paint.uvs, paint.texels, paint.texture_ids[face]
    start, width, height = paint.sheets[sheet, 0], paint.sheets[sheet, 1], paint.sheets[sheet, 2]
    u = a * uvs[face, 0, 0] + b * uvs[face, 1, 0] + c * uvs[face, 2, 0]
    v = a * uvs[face, 0, 1] + b * uvs[face, 1, 1] + c * uvs[face, 2, 1]
    x, y = (u - np.floor(u)) * width + 0.5, (v - np.floor(v)) * height + 0.5
    right, below = int(x), int(y)
    across, down = x - right, y - below
    left, above = right - 1 if right else width - 1, below - 1 if below else height - 1
    right, below = right if right < width else 0, below if below < height else 0
    i, j = np.uint64(start + above * width + left), np.uint64(start + above * width + right)
    k, m = np.uint64(start + below * width + left), np.uint64(start + below * width + right)
    upper, lower = (1 - down) * (1 / 255), down * (1 / 255)
    p, q, r, s = (1 - across) * upper, across * upper, (1 - across) * lower, across * lower
    return (
        p * texels[i, 0] + q * texels[j, 0] + r * texels[k, 0] + s * texels[m, 0],
        p * texels[i, 1] + q * texels[j, 1] + r * texels[k, 1] + s * texels[m, 1],
        p * texels[i, 2] + q * texels[j, 2] + r * texels[k, 2] + s * texels[m, 2],
        p * texels[i, 3] + q * texels[j, 3] + r * texels[k, 3] + s * texels[m, 3],
    )


@njit(forceinline=True, _nrt=False, error_model="numpy")
def _color(
    paint: Paint, face: int, a: float, b: float, c: float
) -> tuple[float, float, float, float]:
    colors = paint.colors
    red, green, blue, alpha = 1.0, 1.0, 1.0, 1.0
    if paint.texture_ids[face] >= 0:
        red, green, blue, alpha = _texel(paint, face, a, b, c)
    return (
        red * (a * colors[face, 0, 0] + b * colors[face, 1, 0] + c * colors[face, 2, 0]),
        green * (a * colors[face, 0, 1] + b * colors[face, 1, 1] + c * colors[face, 2, 1]),
        blue * (a * colors[face, 0, 2] + b * colors[face, 1, 2] + c * colors[face, 2, 2]),
        alpha,
    )


@njit(forceinline=True, _nrt=False, error_model="numpy")
def _barycentric(edges: np.ndarray, face: int, x: float, y: float) -> tuple[float, float, float]:
    a = edges[face, 0, 0] * x + edges[face, 0, 1] * y + edges[face, 0, 2]
    b = edges[face, 1, 0] * x + edges[face, 1, 1] * y + edges[face, 1, 2]
    c = edges[face, 2, 0] * x + edges[face, 2, 1] * y + edges[face, 2, 2]
    scale = 1 / (a + b + c)
    return a * scale, b * scale, c * scale


@njit(forceinline=True, _nrt=False, error_model="numpy")
def _covered(screen: np.ndarray, i: int, j: int, k: int, axis: int, size: int) -> tuple[int, int]:
    """The first pixel centre along `axis` within the corners' span, and one past the last."""
    if min(screen[i, 2], screen[j, 2], screen[k, 2]) <= 0:
        return 0, size if max(screen[i, 2], screen[j, 2], screen[k, 2]) > 0 else 0
    a, b, c = screen[i, 3 + axis], screen[j, 3 + axis], screen[k, 3 + axis]
    low, high = max(min(a, b, c), 0.0), min(max(a, b, c), float(size))
    return math.ceil(min(low, size) - 0.5), math.floor(max(high, 0.0) + 0.5)


@njit(nogil=True, cache=True, error_model="numpy")
def _to_screen(vertices: np.ndarray, projection: np.ndarray) -> np.ndarray:
    screen = np.empty((len(vertices), 5))  # x w, y w, w, x, y
    for n in range(len(vertices)):
        for row in range(3):
            screen[n, row] = projection[row, 3]
            for axis in range(3):
                screen[n, row] += projection[row, axis] * vertices[n, axis]
        screen[n, 3], screen[n, 4] = screen[n, 0] / screen[n, 2], screen[n, 1] / screen[n, 2]
    return screen


@parallel
def _outline(
    chunk: int, screen: np.ndarray, faces: np.ndarray, height: int, width: int, out: Outlines
) -> None:
    edges, spans, volumes = out
    for face in range(chunk * CHUNK, min((chunk + 1) * CHUNK, len(faces))):
        i, j, k = faces[face, 0], faces[face, 1], faces[face, 2]
        top, bottom = _covered(screen, i, j, k, 1, height)
        left, right = _covered(screen, i, j, k, 0, width)
        if top >= bottom or left >= right or i == j or j == k or k == i:
            continue
        # Two faces compute a shared edge from the same products, so no pixel falls between them.
        for edge, (p, q) in enumerate(((j, k), (k, i), (i, j))):
            edges[face, edge, 0] = screen[p, 1] * screen[q, 2] - screen[p, 2] * screen[q, 1]
            edges[face, edge, 1] = screen[p, 2] * screen[q, 0] - screen[p, 0] * screen[q, 2]
            edges[face, edge, 2] = screen[p, 0] * screen[q, 1] - screen[p, 1] * screen[q, 0]
        volumes[face] = 0
        for axis in range(3):
            volumes[face] += edges[face, 0, axis] * screen[i, axis]
        if volumes[face] != 0:
            spans[face, 0], spans[face, 1], spans[face, 2], spans[face, 3] = (
                top,
                bottom,
                left,
                right,
            )


@parallel
def _find_nearest(
    band: int, outlines: Outlines, paint: Paint, nearness: np.ndarray, seen: np.ndarray
) -> None:
    edges, spans, volumes = outlines
    first, last = band * BAND, min((band + 1) * BAND, len(seen))
    for row in range(first, last):
        for column in range(seen.shape[1]):
            nearness[np.uint64(row), np.uint64(column)] = 0
            seen[np.uint64(row), np.uint64(column)] = -1

    for face in range(len(spans)):
        top, bottom = max(spans[face, 0], first), min(spans[face, 1], last)
        if top >= bottom:
            continue
        left, right, volume = spans[face, 2], spans[face, 3], volumes[face]
        facing = math.copysign(1.0, volume)
        per_x = (edges[face, 0, 0] + edges[face, 1, 0] + edges[face, 2, 0]) / volume
        per_y = (edges[face, 0, 1] + edges[face, 1, 1] + edges[face, 2, 1]) / volume
        at_origin = (edges[face, 0, 2] + edges[face, 1, 2] + edges[face, 2, 2]) / volume
        holed = paint.texture_ids[face] >= 0 and paint.sheets[paint.texture_ids[face], 3] != 0

        for row in range(top, bottom):
            y = row + 0.5
            low, high = float(left), float(right)
            for edge in range(3):
                slope = facing * edges[face, edge, 0]
                offset = facing * (edges[face, edge, 1] * y + edges[face, edge, 2])
                if slope > 0:
                    low = max(low, -offset / slope)
                elif slope < 0:
                    high = min(high, -offset / slope)
                elif offset < 0:
                    high = -1.0
            if low > high:
                continue
            line, at_row = np.uint64(row), per_y * y + at_origin
            for column in range(np.uint64(math.ceil(low - 0.5)), np.uint64(high + 0.5)):
                x = column + 0.5
                near = np.float32(per_x * x + at_row)
                if near > TIE * nearness[line, column]:
                    if holed:
                        a, b, c = _barycentric(edges, face, x, y)
                        if not a + b + c > 0 or _texel(paint, face, a, b, c)[3] < CUTOUT:
                            continue
                    nearness[line, column] = near
                    seen[line, column] = face


@njit(_nrt=False, error_model="numpy", fastmath={"contract", "arcp", "reassoc"})
def _shade_row(
    row: int, seen: np.ndarray, edges: np.ndarray, paint: Paint, rgb: np.ndarray, alpha: np.ndarray
) -> None:
    samples = len(seen) // len(alpha)
    share = 1 / samples**2
    for column in range(alpha.shape[1]):
        red, green, blue, covered = 0.0, 0.0, 0.0, 0
        for y in range(row * samples, (row + 1) * samples):
            for x in range(column * samples, (column + 1) * samples):
                face = seen[np.uint64(y), np.uint64(x)]
                if face < 0:
                    continue
                a, b, c = _barycentric(edges, np.uint64(face), x + 0.5, y + 0.5)
                if a + b + c > 0:  # not a number on a face seen edge-on
                    color = _color(paint, np.uint64(face), a, b, c)
                    red, green, blue = red + color[0], green + color[1], blue + color[2]
                    covered += 1
        if covered:
            rgb[row, column, 0] = red * share
            rgb[row, column, 1] = green * share
            rgb[row, column, 2] = blue * share
            alpha[row, column] = covered * share


@parallel
def _shade(
    band: int, seen: np.ndarray, edges: np.ndarray, paint: Paint, rgb: np.ndarray, alpha: np.ndarray
) -> None:
    for row in range(band * BAND, min((band + 1) * BAND, len(alpha))):
        _shade_row(row, seen, edges, paint, rgb, alpha)


def find_nearest(
    vertices: np.ndarray,  # [V, 3]
    faces: np.ndarray,  # [F, 3]
    paint: Paint,
    projection: np.ndarray,  # [3, 4]
    nearness: np.ndarray,  # out [H, W]: 1 / depth, or 0 where nothing is seen
    seen: np.ndarray,  # out [H, W]: the face, or -1
) -> np.ndarray:
    """Find the nearest face at each pixel. Returns the faces' edge functions [F, 3, 3]."""
    count = len(faces)
    outlines = Outlines(np.empty((count, 3, 3)), np.zeros((count, 4), np.int32), np.empty(count))
    screen = _to_screen(vertices, projection)
    _outline(math.ceil(count / CHUNK), screen, faces, *seen.shape, outlines)
    _find_nearest(math.ceil(len(seen) / BAND), outlines, paint, nearness, seen)
    return outlines.edges


def shade(
    seen: np.ndarray,  # [H s, W s], from `find_nearest`
    edges: np.ndarray,
    paint: Paint,
    rgb: np.ndarray,  # out [H, W, 3], zero on entry; premultiplied
    alpha: np.ndarray,  # out [H, W], zero on entry
) -> None:
    """Average the s × s samples of each pixel."""
    _shade(math.ceil(len(alpha) / BAND), seen, edges, paint, rgb, alpha)


@njit(nogil=True, cache=True, error_model="numpy")
def colors_at(paint: Paint, faces: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """RGBA [n, 4] at barycentric `weights` [n, 3] of `faces` [n]."""
    rgba = np.empty((len(faces), 4), np.float32)
    for n in range(len(faces)):
        color = _color(paint, faces[n], weights[n, 0], weights[n, 1], weights[n, 2])
        rgba[n, 0], rgba[n, 1], rgba[n, 2], rgba[n, 3] = color
    return rgba

"""Project 3D Gaussians to footprints on the image (EWA splatting), sixteen at a time.

A name that starts with `v_` is the gradient of the loss by what follows it, as in gsplat.
"""

import math
from typing import NamedTuple

from numpy import ndarray

from mind2matter_splatter.render.jit import inlined, parallel
from mind2matter_splatter.render.lanes import (
    LANES,
    Lanes,
    ceil,
    floor,
    load,
    load_columns,
    log,
    maximum,
    minimum,
    repeat,
    sqrt,
    store,
    store_columns,
    store_sums,
    where,
)
from mind2matter_splatter.render.vectors import (
    Matrix,
    Vector,
    add,
    apply,
    cross,
    dot,
    mix,
    multiply,
    quaternion_gradient,
    rotation,
    transpose,
)

CHUNK = 512  # splats to a task

MIN_ALPHA = 1 / 255
MAX_REACH = 3.33  # standard deviations
BLUR = 0.3  # px², added to each footprint's variance
MARGIN = 0.15  # of the image: further outside it than this, perspective stops stretching a splat

# The rows of `footprints` [C, FIELDS, N]. For an offset (dx, dy) from the centre, the squared
# distance in standard deviations is p² + q², with p = PX dx + PY dy and q = QY dy. Unlike the
# conic, this form loses no digits on long thin splats. The box of pixels excludes its far edges.
X, Y, DEPTH, PX, PY, QY, LEFT, RIGHT, TOP, BOTTOM = range(FIELDS := 10)

# The rows of `v_footprints` [C, MOMENTS, N]: over a splat's pixels, the sums of g, g p, g q, g p²,
# g p q and g q², where g is the gradient by log alpha; then the gradient by its colour.
G, GP, GQ, GPP, GPQ, GQQ, RED, GREEN, BLUE = range(MOMENTS := 9)


class Gaussians(NamedTuple):
    """The splats, or the gradients by them."""

    means: ndarray  # [N, 3]
    quats: ndarray  # [N, 4]
    scales: ndarray  # [N, 3]
    opacities: ndarray  # [N]
    colors: ndarray  # [N, 3]


class Views(NamedTuple):
    viewmats: ndarray  # [C, 4, 4]
    Ks: ndarray  # [C, 3, 3]
    width: int
    height: int
    near: float
    far: float


class Axis(NamedTuple):
    """The perspective projection along one axis of the image, near a splat's centre."""

    pixel: Lanes
    slope: Lanes  # x / z
    held: Lanes  # the slope, held within the margin
    zoom: Lanes  # focal length / z
    row: Vector  # of the Jacobian: pixels for each step along the world's axes


@inlined
def to_camera(viewmat: ndarray, mean: Vector) -> tuple[Matrix, Vector]:
    """The camera's rotation, and `mean` in its axes."""
    m = viewmat
    turn = (
        (repeat(m[0, 0]), repeat(m[0, 1]), repeat(m[0, 2])),
        (repeat(m[1, 0]), repeat(m[1, 1]), repeat(m[1, 2])),
        (repeat(m[2, 0]), repeat(m[2, 1]), repeat(m[2, 2])),
    )
    return turn, add(apply(turn, mean), (repeat(m[0, 3]), repeat(m[1, 3]), repeat(m[2, 3])))


@inlined
def perspective(K: ndarray, axis: int, size: int, turn: Matrix, point: Vector) -> Axis:
    focal, centre = K[axis, axis], K[axis, 2]
    nearness = 1 / point[2]
    slope, zoom = point[axis] * nearness, focal * nearness
    low, high = -MARGIN * size - centre, (1 + MARGIN) * size - centre
    held = minimum(maximum(slope, low / focal), high / focal)
    row = mix(zoom, turn[axis], -zoom * held, turn[2])
    return Axis(focal * slope + centre, slope, held, zoom, row)


@inlined
def span(centre: Lanes, radius: Lanes, size: int) -> tuple[Lanes, Lanes]:
    """The range of pixels whose centres lie within `radius`."""
    return maximum(ceil(centre - radius - 0.5), 0), minimum(floor(centre + radius + 0.5), size)


@parallel
def project(chunk: int, splats: Gaussians, views: Views, footprints: ndarray) -> None:
    """Fill `footprints`. That of an unseen or non-finite splat is all zeros."""
    for first in range(chunk * CHUNK, min((chunk + 1) * CHUNK, len(splats.means)), LANES):
        mean, scale = load_columns(splats.means, first, 3), load_columns(splats.scales, first, 3)
        axes = transpose(rotation(load_columns(splats.quats, first, 4)))
        opacity = load_columns(splats.opacities, first, 1)[0]
        color = load_columns(splats.colors, first, 3)
        reach = minimum(sqrt(2 * log(opacity / MIN_ALPHA)), MAX_REACH)
        usable = (opacity >= MIN_ALPHA) & (dot(color, color) + opacity < math.inf)

        for view in range(len(footprints)):
            turn, point = to_camera(views.viewmats[view], mean)
            x = perspective(views.Ks[view], 0, views.width, turn, point)
            y = perspective(views.Ks[view], 1, views.height, turn, point)
            # The footprint's covariance is [u·u, u·v; u·v, v·v], plus the blur.
            u, v = multiply(apply(axes, x.row), scale), multiply(apply(axes, y.row), scale)
            xx, xy, yy = dot(u, u) + BLUR, dot(u, v), dot(v, v) + BLUR
            normal = cross(u, v)
            determinant = dot(normal, normal) + BLUR * (xx + yy - BLUR)
            px = sqrt(yy / determinant)

            left, right = span(x.pixel, reach * sqrt(xx), views.width)
            top, bottom = span(y.pixel, reach * sqrt(yy), views.height)
            seen = usable & (left < right) & (top < bottom) & (determinant < math.inf)
            seen = seen & (point[2] >= views.near) & (point[2] <= views.far)
            shape = px, -px * xy / yy, 1 / sqrt(yy)
            fields = x.pixel, y.pixel, point[2], *shape, left, right, top, bottom
            for field in range(FIELDS):
                store(footprints[view, field], first, where(seen, fields[field], 0))


@inlined
def perspective_backward(
    axis: Axis, v_pixel: Lanes, v_row: Vector, forward: Vector, depth: Lanes
) -> tuple[Lanes, Lanes]:
    """The gradients by the centre's camera coordinate on this axis, and by its depth."""
    v_held = where(axis.held == axis.slope, dot(v_row, forward), 0)
    v_along = axis.zoom * (v_pixel - v_held / depth)
    return v_along, -v_along * axis.slope - dot(v_row, axis.row) / depth


@inlined
def kept(seen: Lanes, a: Vector) -> Vector:
    return where(seen, a[0], 0), where(seen, a[1], 0), where(seen, a[2], 0)


@parallel
def project_backward(
    chunk: int,
    splats: Gaussians,
    views: Views,
    footprints: ndarray,
    v_footprints: ndarray,
    v_splats: Gaussians,
    v_viewmats: ndarray,  # [C, groups of sixteen splats, 12], or no groups where it isn't wanted
) -> None:
    """Fill `v_splats`, summed over the views."""
    zero = repeat(0)
    for first in range(chunk * CHUNK, min((chunk + 1) * CHUNK, len(splats.means)), LANES):
        mean, scale = load_columns(splats.means, first, 3), load_columns(splats.scales, first, 3)
        quat = load_columns(splats.quats, first, 4)
        turned = rotation(quat)
        v_mean = v_scale = v_color = torque = zero, zero, zero
        v_log_opacity = zero

        for view in range(len(footprints)):
            shapes, sums = footprints[view], v_footprints[view]
            seen = load(shapes[RIGHT], first) > 0
            px, py, qy = load(shapes[PX], first), load(shapes[PY], first), load(shapes[QY], first)
            gp, gq = load(sums[GP], first), load(sums[GQ], first)
            gpp, gpq = load(sums[GPP], first), load(sums[GPQ], first)
            gqq = load(sums[GQQ], first)
            v_log_opacity += load(sums[G], first)
            v_color = add(
                v_color, (load(sums[RED], first), load(sums[GREEN], first), load(sums[BLUE], first))
            )

            turn, point = to_camera(views.viewmats[view], mean)
            x = perspective(views.Ks[view], 0, views.width, turn, point)
            y = perspective(views.Ks[view], 1, views.height, turn, point)
            own_x, own_y = apply(transpose(turned), x.row), apply(transpose(turned), y.row)
            u, v = multiply(own_x, scale), multiply(own_y, scale)

            # In standard deviations, the gradient by the covariance is half the second moments.
            p, q = mix(px, u, py, v), mix(zero, u, qy, v)
            v_p, v_q = mix(gpp, p, gpq, q), mix(gpq, p, gqq, q)
            v_u, v_v = mix(px, v_p, zero, v_q), mix(py, v_p, qy, v_q)
            v_own_x, v_own_y = multiply(v_u, scale), multiply(v_v, scale)
            v_scale = add(v_scale, kept(seen, add(multiply(v_u, own_x), multiply(v_v, own_y))))
            torque = add(torque, kept(seen, add(cross(v_own_x, own_x), cross(v_own_y, own_y))))

            v_row_x, v_row_y = apply(turned, v_own_x), apply(turned, v_own_y)
            v_x, v_zx = perspective_backward(x, px * gp, v_row_x, turn[2], point[2])
            v_y, v_zy = perspective_backward(y, py * gp + qy * gq, v_row_y, turn[2], point[2])
            v_point = kept(seen, (v_x, v_y, v_zx + v_zy))
            v_mean = add(v_mean, apply(transpose(turn), v_point))

            if v_viewmats.size:
                v_forward = mix(x.zoom * x.held, v_row_x, y.zoom * y.held, v_row_y)
                a = kept(seen, mix(v_point[0], mean, x.zoom, v_row_x))
                b = kept(seen, mix(v_point[1], mean, y.zoom, v_row_y))
                c = kept(seen, mix(v_point[2], mean, -1, v_forward))
                v_viewmat = *a, v_point[0], *b, v_point[1], *c, v_point[2]
                store_sums(v_viewmats[view], first // LANES, v_viewmat)

        opacity = load_columns(splats.opacities, first, 1)[0]
        v_opacity = where(opacity >= MIN_ALPHA, v_log_opacity / opacity, 0)
        v_quat = quaternion_gradient(quat, torque)
        store_columns(v_splats.means, first, v_mean)
        store_columns(v_splats.scales, first, v_scale)
        store_columns(v_splats.colors, first, v_color)
        store_columns(v_splats.opacities, first, (v_opacity,))
        w, turning = v_quat[0], v_quat[1:]
        finite = w * w < math.inf  # false for a quaternion of no length
        store_columns(v_splats.quats, first, (where(finite, w, 0), *kept(finite, turning)))

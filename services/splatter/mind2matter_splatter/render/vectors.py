"""Vectors and rotations for kernels, as tuples whose parts are lanes or numbers."""

from typing import TypeAlias

from mind2matter_splatter.render.jit import inlined
from mind2matter_splatter.render.lanes import Lanes

Vector: TypeAlias = tuple[Lanes, Lanes, Lanes]
Matrix: TypeAlias = tuple[Vector, Vector, Vector]  # rows
Quaternion: TypeAlias = tuple[Lanes, Lanes, Lanes, Lanes]  # wxyz


@inlined
def dot(a: Vector, b: Vector) -> Lanes:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inlined
def multiply(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@inlined
def mix(s: Lanes, a: Vector, t: Lanes, b: Vector) -> Vector:
    """s a + t b."""
    return s * a[0] + t * b[0], s * a[1] + t * b[1], s * a[2] + t * b[2]


@inlined
def apply(matrix: Matrix, a: Vector) -> Vector:
    return dot(matrix[0], a), dot(matrix[1], a), dot(matrix[2], a)


@inlined
def transpose(matrix: Matrix) -> Matrix:
    a, b, c = matrix
    return (a[0], b[0], c[0]), (a[1], b[1], c[1]), (a[2], b[2], c[2])


@inlined
def rotation(quat: Quaternion) -> Matrix:
    """The rotation of a quaternion of any length."""
    w, x, y, z = quat
    s = 2 / (w * w + x * x + y * y + z * z)
    return (
        (1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y)),
        (s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x)),
        (s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y)),
    )


@inlined
def quaternion_gradient(quat: Quaternion, torque: Vector) -> Quaternion:
    """The gradient by `quat`, from that by small turns about its own rotated axes."""
    w, x, y, z = quat
    a, b, c = torque
    s = 2 / (w * w + x * x + y * y + z * z)
    return (
        -s * (x * a + y * b + z * c),
        s * (w * a + y * c - z * b),
        s * (w * b + z * a - x * c),
        s * (w * c + x * b - y * a),
    )

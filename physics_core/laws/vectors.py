"""Vector and quaternion maths. Quaternions are (w, x, y, z) and turn body axes into world axes."""

import numpy as np

from ..kernels.primitives import (
    Array,
    Index,
    Quaternion,
    Real,
    Vector,
    any_of,
    compiled_as,
    cos,
    law,
    sin,
    sqrt,
    where,
)

TINY = 1e-150  # added to a divisor that may be zero; its square is still a normal float
_ARRAY = np.ndarray


@law
def _larger(a: float, b: float) -> float:
    return a if a > b else b


@law
def _smaller(a: float, b: float) -> float:
    return a if a < b else b


@compiled_as(_larger)
def larger(a: Real, b: Real) -> Real:
    return np.maximum(a, b) if type(a) is _ARRAY or type(b) is _ARRAY else a if a > b else b


@compiled_as(_smaller)
def smaller(a: Real, b: Real) -> Real:
    return np.minimum(a, b) if type(a) is _ARRAY or type(b) is _ARRAY else a if a < b else b


@law
def clamp(value: Real, most: Real) -> Real:
    return smaller(larger(value, -most), most)


@law
def add(a: Vector, b: Vector) -> Vector:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


@law
def subtract(a: Vector, b: Vector) -> Vector:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


@law
def scale(a: Vector, factor: Real) -> Vector:
    return (a[0] * factor, a[1] * factor, a[2] * factor)


@law
def masked(a: Vector, mask: Vector) -> Vector:
    return (a[0] * mask[0], a[1] * mask[1], a[2] * mask[2])


@law
def dot(a: Vector, b: Vector) -> Real:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@law
def cross(a: Vector, b: Vector) -> Vector:
    (x, y, z), (u, v, w) = a, b
    return (y * w - z * v, z * u - x * w, x * v - y * u)


@law
def norm(a: Vector) -> Real:
    x, y, z = a
    return sqrt(x * x + y * y + z * z)


@law
def has_length(a: Vector) -> bool:
    """Whether it is not zero, for any of the items."""
    return bool(any_of(a[0]) or any_of(a[1]) or any_of(a[2]))


@law
def direction_of(a: Vector) -> Vector:
    """The unit vector along `a`; zero when `a` is zero."""
    return scale(a, 1.0 / (norm(a) + TINY))


@law
def _choose(condition: Real, a: Vector, b: Vector) -> Vector:
    return (
        where(condition, a[0], b[0]),
        where(condition, a[1], b[1]),
        where(condition, a[2], b[2]),
    )


@compiled_as(_choose)
def choose(condition: Real, a: Vector, b: Vector) -> Vector:
    """Where all items choose alike, the result is `a` or `b` itself."""
    if type(condition) is not _ARRAY:
        return a if condition else b
    count = np.count_nonzero(condition)
    return a if count == condition.size else _choose(condition, a, b) if count else b


@law
def vector_part(q: Quaternion) -> Vector:
    return (q[1], q[2], q[3])


@law
def choose_turn(condition: Real, p: Quaternion, q: Quaternion) -> Quaternion:
    x, y, z = choose(condition, vector_part(p), vector_part(q))
    return (where(condition, p[0], q[0]), x, y, z)


@law
def conjugate(q: Quaternion) -> Quaternion:
    return (q[0], -q[1], -q[2], -q[3])


@law
def magnitude(q: Quaternion) -> Real:
    return sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3])


@law
def rescale(q: Quaternion, factor: Real) -> Quaternion:
    return (q[0] * factor, q[1] * factor, q[2] * factor, q[3] * factor)


@law
def normalise(q: Quaternion) -> Quaternion:
    return rescale(q, 1.0 / (magnitude(q) + TINY))


@law
def multiply(p: Quaternion, q: Quaternion) -> Quaternion:
    """The rotation `q` followed by `p`."""
    (a, b, c, d), (w, x, y, z) = p, q
    return (
        a * w - b * x - c * y - d * z,
        a * x + b * w + c * z - d * y,
        a * y - b * z + c * w + d * x,
        a * z + b * y - c * x + d * w,
    )


@law
def rotate(q: Quaternion, a: Vector) -> Vector:
    """a + w·t + u × t, where q = (w, u) and t = 2·u × a. It is spelled out to save calls."""
    (w, i, j, k), (x, y, z) = q, a
    tx, ty, tz = (j * z - k * y) * 2.0, (k * x - i * z) * 2.0, (i * y - j * x) * 2.0
    return (
        x + tx * w + (j * tz - k * ty),
        y + ty * w + (k * tx - i * tz),
        z + tz * w + (i * ty - j * tx),
    )


@law
def turn_about(axis: Vector, angle: Real) -> Quaternion:
    """The quaternion of an angle about a unit vector."""
    half = 0.5 * angle
    sine = sin(half)
    return (cos(half), axis[0] * sine, axis[1] * sine, axis[2] * sine)


@law
def turn_by(rotation: Vector) -> Quaternion:
    """The quaternion of a rotation vector: the axis times the angle."""
    angle = norm(rotation) + TINY
    along = sin(0.5 * angle) / angle
    return (cos(0.5 * angle), rotation[0] * along, rotation[1] * along, rotation[2] * along)


# These four have twins in `backends/compiled.py`.
def put_vector(table: Array, row: int, item: Index, value: Vector) -> None:
    table[row, item], table[row + 1, item], table[row + 2, item] = value


def put_quaternion(table: Array, row: int, item: Index, value: Quaternion) -> None:
    table[row, item], table[row + 1, item], table[row + 2, item], table[row + 3, item] = value


def put_vector_at(flat: Array, start: Index, value: Vector) -> None:
    if type(start) is _ARRAY:
        flat[start], flat[1:][start], flat[2:][start] = value
    else:
        flat[start], flat[start + 1], flat[start + 2] = value


def put_quaternion_at(flat: Array, start: Index, value: Quaternion) -> None:
    if type(start) is _ARRAY:
        flat[start], flat[1:][start], flat[2:][start], flat[3:][start] = value
    else:
        flat[start], flat[start + 1], flat[start + 2], flat[start + 3] = value

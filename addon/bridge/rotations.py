"""Conversions between forms of rotation, for whole arrays at once. Quaternions are (w, x, y, z)."""

import numpy as np

Array = np.ndarray
_IDENTITY = np.eye(3)
_ROUNDED = (
    2e-6  # single precision skews a rotation by less, which one step of Newton's method mends
)


def unit_columns(matrices: Array) -> Array:
    squares = matrices * matrices
    lengths = np.sqrt(squares[..., :1, :] + squares[..., 1:2, :] + squares[..., 2:, :])
    return matrices / np.maximum(lengths, 1e-300)


def rotation_part(matrices: Array) -> Array:
    """The nearest rotation to each 3 × 3 matrix. A mirror is taken to be on all three axes."""
    turn = unit_columns(matrices)
    skew = np.swapaxes(turn, -1, -2) @ turn - _IDENTITY
    skewed = ~(np.abs(skew).max(axis=(-1, -2)) < _ROUNDED)
    turn = np.where(skewed[..., None, None], turn, turn - 0.5 * turn @ skew)
    if skewed.any():
        left, _, right = np.linalg.svd(np.where(np.isfinite(turn), turn, 0.0)[skewed])
        turn[skewed] = left @ right
    return turn * np.sign(np.linalg.det(turn))[..., None, None]


def to_matrices(quaternions: Array) -> Array:
    w, x, y, z = parts = np.ascontiguousarray(np.moveaxis(quaternions, -1, 0))
    w, x, y, z = parts / np.sqrt(w * w + x * x + y * y + z * z)
    halves = [
        0.5 - y * y - z * z, x * y - w * z, x * z + w * y,
        x * y + w * z, 0.5 - x * x - z * z, y * z - w * x,
        x * z - w * y, y * z + w * x, 0.5 - x * x - y * y,
    ]  # fmt: skip
    return 2 * np.stack(halves, axis=-1).reshape(*w.shape, 3, 3)


def to_quaternions(m: Array) -> Array:
    """Each row of 4·q·qᵀ is a multiple of q, and the one with the largest diagonal is safe."""
    outer = np.empty((*m.shape[:-2], 4, 4))
    trace = m[..., 0, 0] + m[..., 1, 1] + m[..., 2, 2]
    outer[..., 1:, 1:] = m + np.swapaxes(m, -1, -2) + (1 - trace)[..., None, None] * np.eye(3)
    outer[..., 0, 0] = 1 + trace
    for i, (j, k) in enumerate(((2, 1), (0, 2), (1, 0)), start=1):
        outer[..., 0, i] = outer[..., i, 0] = m[..., j, k] - m[..., k, j]
    best = np.diagonal(outer, axis1=-2, axis2=-1).argmax(axis=-1)
    q = np.take_along_axis(outer, best[..., None, None], axis=-2)[..., 0, :]
    return q / np.linalg.norm(q, axis=-1, keepdims=True) * np.where(q[..., :1] < 0, -1, 1)


def to_eulers(m: Array, order: str) -> Array:
    """Angles about X, Y and Z, applied in `order`. Right at gimbal lock too."""
    i, j, k = ("XYZ".index(axis) for axis in order)
    sign = 1.0 if (j - i) % 3 == 1 else -1.0
    level = np.hypot(m[..., k, j], m[..., k, k])
    first = np.where(level > 1e-7, np.arctan2(m[..., k, j], m[..., k, k]), 0.0)
    sine, cosine = np.sin(first), np.cos(first)
    angles = np.empty((*m.shape[:-2], 3))
    angles[..., i] = first
    angles[..., j] = np.arctan2(-m[..., k, i], level)
    angles[..., k] = np.arctan2(
        sine * m[..., i, k] - cosine * m[..., i, j], cosine * m[..., j, j] - sine * m[..., j, k]
    )
    return sign * angles


def to_axis_angles(q: Array) -> Array:
    sine = np.linalg.norm(q[..., 1:], axis=-1, keepdims=True)
    axis = np.where(sine > 1e-12, q[..., 1:] / np.maximum(sine, 1e-12), (0.0, 1.0, 0.0))
    return np.concatenate([2 * np.arctan2(sine, q[..., :1]), axis], axis=-1)


def to_channel(matrices: Array, mode: str) -> Array:
    """The values of the rotation channel of an object in this rotation mode."""
    if mode == "AXIS_ANGLE":
        return to_axis_angles(to_quaternions(matrices))
    return to_quaternions(matrices) if mode == "QUATERNION" else to_eulers(matrices, mode)


def multiplied(a: Array, b: Array) -> Array:
    """The turn `b` followed by `a`."""
    (p, q, r, s), (w, x, y, z) = np.moveaxis(a, -1, 0), np.moveaxis(b, -1, 0)
    parts = [
        p * w - q * x - r * y - s * z,
        p * x + q * w + r * z - s * y,
        p * y + r * w + s * x - q * z,
        p * z + s * w + q * y - r * x,
    ]
    return np.stack(parts, axis=-1)


def from_vectors(vectors: Array) -> Array:
    """Quaternions from axes whose lengths are the angles."""
    half = np.linalg.norm(vectors, axis=-1, keepdims=True) / 2
    return np.concatenate([np.cos(half), np.sinc(half / np.pi) / 2 * vectors], axis=-1)


def to_vectors(q: Array) -> Array:
    """The shorter way round."""
    values = to_axis_angles(np.where(q[..., :1] < 0, -q, q))
    return values[..., :1] * values[..., 1:]


def from_channel(values: Array, mode: str) -> Array:
    """Unit quaternions from the values of a rotation channel."""
    if mode == "QUATERNION":
        return values / np.maximum(np.linalg.norm(values, axis=-1, keepdims=True), 1e-300)
    if mode == "AXIS_ANGLE":
        return from_vectors(values[..., :1] * unit_columns(values[..., 1:, None])[..., 0])
    first, middle, last = (from_vectors(values * _IDENTITY["XYZ".index(axis)]) for axis in mode)
    return multiplied(last, multiplied(middle, first))


def affine(rows: Array) -> Array:
    """4 × 4 matrices from their top twelve numbers."""
    matrices = np.zeros((*rows.shape[:-1], 4, 4))
    matrices[..., :3, :] = rows.reshape(*rows.shape[:-1], 3, 4)
    matrices[..., 3, 3] = 1.0
    return matrices


def carry(matrices: Array, point: Array) -> Array:
    return matrices[..., :3, :3] @ point + matrices[..., :3, 3]

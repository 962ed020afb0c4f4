"""Rotations of many bones at once. Each product is a matrix product with a constant table."""

import numpy as np
from numpy.typing import NDArray

from ..laws.vectors import multiply

Floats = NDArray[np.floating]
Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]

IDENTITY = np.eye(3)
CROSS = np.cross(IDENTITY[:, None], IDENTITY).transpose(0, 2, 1)  # [v]× is v · CROSS
CONJUGATE = np.array([1.0, -1.0, -1.0, -1.0])
_CROSS_ROWS = CROSS.reshape(3, 9)
_UNITS = [tuple(row) for row in np.eye(4).tolist()]
_PRODUCT = np.array([multiply(a, b) for a in _UNITS for b in _UNITS])
_PURE = _PRODUCT.reshape(4, 4, 4)
_SANDWICH = np.einsum("ivk,j,kjr->ijrv", _PURE[:, 1:], CONJUGATE, _PURE[..., 1:]).reshape(16, 9)


def _outer(a: Floats, b: Floats) -> Floats:
    """The leading axes stay, since BLAS would share one long product among threads at a loss."""
    return np.einsum("...i,...j->...ij", a, b).reshape(*a.shape[:-1], 16)


def product(a: Floats, b: Floats) -> Floats:
    """Of two arrays of quaternions of one shape."""
    return _outer(a, b) @ _PRODUCT


def matrices_of(quaternions: Floats) -> Floats:
    """q·v·q*/|q|² as matrices."""
    outer = _outer(quaternions / dots(quaternions, quaternions)[..., None], quaternions)
    return (outer @ _SANDWICH).reshape(*quaternions.shape[:-1], 3, 3)


def cross_matrices(vectors: Floats) -> Floats:
    return (vectors @ _CROSS_ROWS).reshape(-1, 3, 3)


def apply(matrices: Floats, vectors: Floats) -> Floats:
    return (matrices @ vectors[..., None])[..., 0]


def dots(a: Floats, b: Floats) -> Floats:
    return np.einsum("...i,...i->...", a, b)


def lengths_of(vectors: Floats) -> Floats:
    return np.sqrt(dots(vectors, vectors))


def exponential(turns: Floats) -> tuple[Floats, Floats]:
    """The matrices of rotation vectors, and their right Jacobians (Rodrigues)."""
    square = (dots(turns, turns) + 1e-12)[:, None, None]
    angle = np.sqrt(square)
    first, second = np.sin(angle) / angle, (1.0 - np.cos(angle)) / square
    once = cross_matrices(turns)
    twice = once @ once
    return (
        IDENTITY + first * once + second * twice,
        IDENTITY - second * once + (1.0 - first) / square * twice,
    )

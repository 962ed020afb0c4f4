"""Vector maths on whole arrays, for the array forms of kernels. Items run along the last axis.

NumPy's time for a small scene is its count of calls, so each of these takes very few. A matrix
product here sums at most two terms that are not zero. So it rounds alike in any order, and an
item's result does not depend on which others are worked out beside it.
"""

import numpy as np

from .primitives import Array

add_up = np.add.reduce

_PERMUTATIONS = np.cross(np.eye(3)[:, None], np.eye(3)).reshape(9, 3).T.copy()
_UNIT = np.eye(3).reshape(9, 1)


def _rotation_terms() -> Array:
    """R − 1 = 2·w·[v]× + 2·[v]×², as multiples of the products of two components."""
    skew, terms = -_PERMUTATIONS.reshape(3, 3, 3), np.zeros((4, 4, 3, 3))
    for i in range(3):
        terms[0, 1 + i] = 2.0 * skew[i]
        for j in range(3):
            terms[1 + i, 1 + j] = 2.0 * skew[i] @ skew[j]
    return terms.reshape(16, 9).T.copy()


_ROTATION = _rotation_terms()


def crossed(a: Array, b: Array) -> Array:
    """Of (3, n), or of several such."""
    products = a[..., :, None, :] * b[..., None, :, :]
    return _PERMUTATIONS @ products.reshape(*products.shape[:-3], 9, products.shape[-1])


def rotations(turn: Array) -> Array:
    """The matrices (3, 3, n) of unit quaternions (4, n)."""
    count = turn.shape[1]
    return (_ROTATION.dot((turn[:, None] * turn).reshape(16, count)) + _UNIT).reshape(3, 3, count)


def along_axes(vectors: Array, axes: Array, gains: Array, mean: Array) -> Array:
    """(mean·1 + Σ gain·axis·axisᵀ)·vector, for `axes` (2, 3, n), as `laws.rotation.Inertia` is."""
    return add_up(axes * (add_up(axes * vectors, 1) * gains)[:, None]) + mean * vectors

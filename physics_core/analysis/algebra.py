"""Dense linear algebra for rigs whose rows may be redundant."""

import numpy as np

from ..kernels.primitives import Array

_REDUNDANT = 1e-7  # a row this near to a mix of the others adds nothing
_ROWS_AT_ONCE = 48


def independent_sets(coupled: Array) -> list[Array]:
    """The connected components of a symmetric pattern. A flat rig has several."""
    packed = np.packbits(coupled, axis=1, bitorder="little")
    neighbours = [int.from_bytes(row.tobytes(), "little") for row in packed]  # as sets of bits
    left, found = (1 << len(coupled)) - 1, []
    while left:
        members, front = [], left & -left
        while front:
            members.append(member := front.bit_length() - 1)
            left ^= 1 << member
            front = (front | neighbours[member]) & left
        found.append(np.array(sorted(members)))
    return found


def coupling(jacobian: Array, *matrices: Array) -> Array:
    """Which coordinates share a row of the Jacobian, or an entry of a matrix."""
    coupled = np.logical_or.reduce([matrix != 0 for matrix in matrices])
    rows, columns = np.nonzero(jacobian)
    same = rows[1:] == rows[:-1]
    coupled[columns[1:][same], columns[:-1][same]] = True
    return coupled | coupled.T


def null_space(rows: Array) -> Array:
    """An orthonormal basis of what rows of unit length leave free.

    Taking a few rows at a time touches only the columns that they reach, which in a long rig is
    several times as quick as one singular value decomposition.
    """
    basis = np.eye(rows.shape[1])  # transposed
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[first : first + _ROWS_AT_ONCE]
        reached = some.any(axis=0)
        seen = some[:, reached] @ basis[:, reached].T
        touched = seen.any(axis=0)
        if touched.any():
            _, sizes, turned = np.linalg.svd(seen[:, touched])
            left = turned[np.count_nonzero(sizes > _REDUNDANT) :] @ basis[touched]
            basis = np.vstack([basis[~touched], left])
    return basis.T


class Freedoms:
    """The motions that the rows J allow, and least-squares solutions with J and its transpose."""

    def __init__(self, jacobian: Array) -> None:
        self._lengths = np.linalg.norm(jacobian, axis=1)
        self._rows = jacobian / self._lengths[:, None]
        self.basis = null_space(self._rows)

    def solve(self, gaps: Array, load: Array) -> tuple[Array, Array]:
        """The least motion that closes the gaps, and the least row forces that bear the load."""
        rows, gaps = self._rows, gaps / self._lengths
        motion, forces = np.zeros(len(load)), np.zeros(len(gaps))
        if len(rows):
            normal = rows.T @ rows + self.basis @ self.basis.T
            for _ in range(2):  # the second pass mends the rounding of the first
                left = np.column_stack([rows.T @ (gaps + rows @ motion), load + rows.T @ forces])
                solved = np.linalg.solve(normal, left)
                motion, forces = motion - solved[:, 0], forces - rows @ solved[:, 1]
        return motion, forces / self._lengths

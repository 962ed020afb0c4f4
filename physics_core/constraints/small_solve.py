"""The direct solve of a small rig, in few NumPy calls: `row_algebra` with a dense Jacobian."""

from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array, bordered
from ..model.row_tables import ROUNDING
from .row_algebra import LOOP_FILTER

_BLOCK = 30  # rows that LAPACK takes at once, at a cost that grows with their cube


class _Block(NamedTuple):
    rows: slice
    columns: slice  # of the Jacobian, outside which these rows are zero
    before: slice  # the earlier rows that they can share a body with
    bordered: Array
    matrix: Array  # a view of that, as is the next
    diagonal: Array


class SmallSolve:
    """Keeps L⁻¹, where L·Lᵀ = J·M⁻¹·Jᵀ is a band matrix. It is built up block by block."""

    def __init__(self, pattern: Array, lightness: Array, reach: int) -> None:
        """`pattern` marks what the Jacobian can fill. Only rows within `reach` share a body."""
        count, self._lightness, self._blocks = len(pattern), lightness, []
        parts = max(round(count / max(_BLOCK, 2 * reach)), 1)
        for k in range(parts):
            top, bottom = k * count // parts, (k + 1) * count // parts
            used, size = np.flatnonzero(pattern[top:bottom].any(0) * lightness), bottom - top
            columns = slice(int(used[0]), int(used[-1]) + 1) if len(used) else slice(0)
            room, before = bordered(size), slice(max(top - reach, 0), top)
            views = room[:size, :size], room.ravel()[:: 2 * size + 1][:size]
            self._blocks.append(_Block(slice(top, bottom), columns, before, room, *views))
        self._inverse, self._gives = np.zeros((count, count)), np.zeros(pattern.shape)
        self._jacobian, self._doubt = self._gives, None

    def factorise(self, jacobian: Array, padding: Array, loop_padding: Array | None) -> None:
        self._jacobian, inverse, left = jacobian, self._inverse, np.empty((0, 0))
        gives = np.multiply(jacobian, self._lightness, self._gives)
        try:
            for rows, columns, before, room, matrix, diagonal in self._blocks:
                own, size, reach = gives[rows, columns], len(diagonal), before.stop - before.start
                np.matmul(own, jacobian[rows, columns].T, matrix)
                diagonal += ROUNDING * diagonal + padding[rows]
                if reach:
                    left = own[:reach] @ jacobian[before, columns].T @ inverse[before, before].T
                    matrix[:reach, :reach] -= left @ left.T
                inverse[rows, rows] = found = np.linalg.cholesky(room)[size:, :size].T
                if reach:
                    earlier = left @ inverse[before, : before.stop]
                    np.matmul(found[:, :reach], -earlier, inverse[rows, : before.stop])
        except np.linalg.LinAlgError:  # only in a step so wild that it will be refused
            self._inverse[np.diag_indices(len(inverse))] = np.nan
        self._doubt = None if loop_padding is None else inverse * np.sqrt(loop_padding)

    def push(self, rates: Array, forces: Array) -> None:
        rates += forces.dot(self._gives)

    def enforce(self, rates: Array, wanted: Array, passes: int) -> Array:
        """Change `rates` so that J·rates = wanted. Returns the multipliers."""
        found = lack = self._inverse.dot(wanted - self._jacobian.dot(rates))
        if (doubt := self._doubt) is not None:
            terms = np.multiply.outer(LOOP_FILTER, lack)
            found = terms[0]
            for term in terms[1:]:
                found = doubt.dot(found.dot(doubt)) + term
        found = found.dot(self._inverse)
        self.push(rates, found)
        return found + self.enforce(rates, wanted, passes - 1) if passes > 1 else found

"""A tree of boxes, which finds overlaps without trying all pairs."""

import numpy as np

from ..kernels.primitives import Array

_FAN = 4
_TOP = 16  # nodes, at most, that every query tries
_BITS = 16


def _curve_order(centres: Array) -> Array:
    """Morton's order, in which boxes that are near in the list are near in space."""
    low = centres.min(axis=1, keepdims=True)
    cells = ((centres - low) * ((2**_BITS - 1) / ((centres - low).max() or 1.0))).astype(np.int64)
    for shift, mask in (
        (16, 0x0000FF0000FF),
        (8, 0x00F00F00F00F),
        (4, 0x0C30C30C30C3),
        (2, 0x249249249249),
    ):
        cells = (cells | cells << shift) & mask
    return np.argsort(cells[0] | cells[1] << 1 | cells[2] << 2, kind="stable")


class Tree:
    """Boxes are given by their corners `low` and `high`, each (3, boxes)."""

    def __init__(self, low: Array, high: Array) -> None:
        self._order = _curve_order(low + high) if low.shape[1] > _TOP else np.arange(low.shape[1])
        level = np.vstack([low, -high])[:, self._order]  # so that every test is a ≤
        self._levels = []  # from the top down, each (6, children, parents)
        while level.shape[1] > _TOP:
            empty = np.full((6, -level.shape[1] % _FAN), np.inf)
            children = np.hstack([level, empty]).reshape(6, -1, _FAN).transpose(0, 2, 1).copy()
            self._levels.insert(0, children)
            level = children.min(axis=1)
        self._top = level

    def overlaps(self, low: Array, high: Array) -> tuple[Array, Array]:
        """Each pair of a given box and a box of the tree that meet, as two arrays of indices."""
        limits = np.vstack([high, -low])
        node, asked = np.nonzero((self._top[:, :, None] <= limits[:, None]).all(axis=0))
        for children in self._levels:
            meet = children.take(node, axis=2) <= limits.take(asked, axis=1)[:, None]
            child, kept = np.divmod(np.flatnonzero(meet.all(axis=0)), len(node))
            asked, node = asked[kept], _FAN * node[kept] + child
        return asked, self._order[node]

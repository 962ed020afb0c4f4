"""Bounding volume hierarchies: trees of boxes, which find overlaps without trying all pairs."""

import numpy as np

from ..kernels.primitives import Array
from ..model.contact_tables import FAN, Geometry
from ..model.contact_tree import morton_order

_FAN = 4
_TOP = 16  # nodes, at most, that every query tries
_CHILDREN = np.arange(FAN)


def with_triangles(
    geometry: Geometry, root: Array, centre: Array, half: Array
) -> tuple[Array, Array]:
    """Each box with each triangle whose box it meets, in the tree that starts at its `root`.

    Boxes are (3, boxes), in the axes of their meshes. One with a root of −1 comes once, with −1.
    """
    plain, asked = (root < 0).nonzero()[0], (root >= 0).nonzero()[0]
    boxes, triangles, branch = [plain], [np.full(len(plain), -1)], root[asked]
    centre, half = centre.T, half.T
    while len(asked):
        box = geometry.box.take(branch, 0)
        apart = np.abs(box[:, :3] - centre.take(asked, 0)) - box[:, 3:] > half.take(asked, 0)
        meet = (~(apart[:, 0] | apart[:, 1] | apart[:, 2])).nonzero()[0]
        asked, (child, triangle) = asked[meet], geometry.branch.take(branch[meet], 0).T
        is_leaf = child < 0
        if is_leaf.any():
            boxes.append(asked[is_leaf])
            triangles.append(triangle[is_leaf])
            asked, child = asked[~is_leaf], child[~is_leaf]
        asked, branch = asked.repeat(FAN), (child[:, None] + _CHILDREN).ravel()
    return np.concatenate(boxes), np.concatenate(triangles)


class Tree:
    """Boxes are given by their corners `low` and `high`, each (3, boxes)."""

    def __init__(self, low: Array, high: Array) -> None:
        self._order = morton_order(low + high) if low.shape[1] > _TOP else np.arange(low.shape[1])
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

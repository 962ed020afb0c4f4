"""Finds where line segments that belong to no body, such as bones, come near some shapes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array
from ..model.contact_packing import shape_tables
from ..model.contact_tables import PLANE, SHAPE, SHAPE_INDEX
from ..scene.shapes import Shape
from .arrays import Placed, axes_of, inwards, least_of, outwards
from .nearest import to_shapes
from .tree import with_triangles

_FACING = np.array([1.0, 8.0, 64.0])  # numbers a normal that is rounded to thirds


class Near(NamedTuple):
    segment: Array
    shape: Array
    along: Array  # 0 at the head and 1 at the tail
    normal: Array  # (rows, 3), out of the shape
    distance: Array  # from the segment to the surface; negative inside a solid


_NONE = Near(np.zeros(0, int), np.zeros(0, int), np.zeros(0), np.zeros((0, 3)), np.zeros(0))


class Obstacles:
    def __init__(self, shapes: Sequence[Shape]) -> None:
        shape, index, self._geometry = shape_tables(shapes)
        self._parts, self._owner = Placed(shape, index), index[SHAPE_INDEX.owner]
        self._own_axes = axes_of(shape[SHAPE.own_turn : SHAPE.own_turn + 4])
        kind = self._parts.kind
        self._root = np.where(kind > PLANE, index[SHAPE_INDEX.root], -1)
        self._has_meshes = bool((kind > PLANE).any())
        self._high = (self._parts.half + self._parts.radius)[:, None]
        self._low = -self._high
        self._high[2, 0, kind == PLANE] = 0.0

    def _place(self, positions: Array, turns: Array) -> None:
        shape, axes = self._parts.shape, turns.T.take(self._owner, 2)
        arm = outwards(axes, shape[SHAPE.offset : SHAPE.offset + 3])
        self._parts.centre[:] = positions.T.take(self._owner, 1) + arm
        self._parts.axes[:] = np.einsum("kin,ijn->kjn", self._own_axes, axes)

    def near(
        self,
        heads: Array,
        tails: Array,
        reach: Array,
        positions: Array,
        turns: Array,
        allowed: Array | None = None,
    ) -> Near:
        """A row for the nearest point of a segment to each part, and one for its tail.

        Segments have `heads`, `tails` (n, 3) and `reach` (n,). The shapes' owners have `positions`
        (k, 3) and rotation matrices (k, 3, 3), and `allowed` is (n, k). A mesh gives the nearest
        of its triangles in each direction.
        """
        self._place(positions, turns)
        parts = self._parts
        tail = inwards(parts.axes, tails.T[:, :, None] - parts.centre[:, None])
        back = inwards(parts.axes, (heads - tails).T[:, :, None])
        middle, extent = tail + 0.5 * back, 0.5 * np.abs(back) + reach[:, None]
        meets = ((middle - extent <= self._high) & (middle + extent >= self._low)).all(axis=0)
        segment, s = (meets if allowed is None else meets & allowed[:, self._owner]).nonzero()
        part = s
        if self._has_meshes:
            boxes = middle[:, segment, s], extent[:, segment, s]
            pair, part = with_triangles(self._geometry, self._root[s], *boxes)
            segment, s = segment[pair], s[pair]
        if not (count := len(s)):
            return _NONE
        segment, s, part = (np.concatenate([rows, rows]) for rows in (segment, s, part))
        others, ways = parts.take(s), back[:, segment, s]
        ways[:, count:] = 0.0
        found = to_shapes(tail[:, segment, s], ways, others, part, self._geometry)
        distance = found.distance - others.radius
        is_near = distance < reach[segment]
        is_near[:count] &= distance[:count] < distance[count:] - 1e-12
        kept = is_near.nonzero()[0]
        if self._has_meshes:
            pairs = 2 * (segment[kept] * len(self._owner) + s[kept]) + (kept < count)
            facing = _FACING.dot(np.rint(3.0 * found.normal[:, kept]))
            kept = kept[least_of(512.0 * pairs + facing, distance[kept])]
        normal = outwards(others.axes, found.normal).T[kept]
        along = 1.0 - found.share[kept] * (kept < count)
        return Near(segment[kept], self._owner[s[kept]], along, normal, distance[kept])

"""How near the bodies are to what they can hit, for the choice of a stepper."""

from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array
from ..laws.vectors import TINY
from ..model.contact_tables import CAPSULE, CYLINDER, HULL, PLANE, SHAPE, SHAPE_INDEX, Shapes
from ..model.packing import Layout
from .arrays import Placed, cross, direction_of, dot, inwards, norm, outwards, runs
from .broad_phase import Candidates
from .nearest import corners_of, to_shapes

_UP = np.array([[0.0], [0.0], [1.0]])
_MOST_HEIGHTS = 500_000  # points times directions: with more, boxes stand in for hulls


class Gaps(NamedTuple):
    """A pair of nodes has a row for each pair of their convex parts or triangles."""

    a: Array
    b: Array
    gap: Array  # along the normal, and so no more than the distance
    normal: Array  # (3, pairs), from A to B


_NONE = Gaps(np.zeros(0, int), np.zeros(0, int), np.zeros(0), np.zeros((3, 0)))


class Proximity:
    """`radius` and `thickness` have an entry for each node, and are 0 and ∞ without a shape.

    `radius` is how far turning moves the surface, for each radian. `thickness` is half of the
    least width.
    """

    def __init__(self, layout: Layout, shapes: Shapes) -> None:
        self._all = Placed(shapes.shape.copy(), shapes.index)
        self._geometry, self._node = shapes.geometry, shapes.index[SHAPE_INDEX.node]
        self._candidates, shape = Candidates(layout, shapes), self._all.shape
        self._sensed = shape[SHAPE.sensing].max(initial=0.0) * shape[SHAPE.girth]
        nodes, arm = len(layout.node_island), norm(shape[SHAPE.offset : SHAPE.offset + 3])
        self.radius, self.thickness = np.zeros(nodes), np.full(nodes, np.inf)
        np.maximum.at(self.radius, self._node, arm + shape[SHAPE.corner])
        np.minimum.at(self.thickness, self._node, shape[SHAPE.inner])

    def _reach_along(self, shapes: Placed, part: Array, directions: Array) -> Array:
        """How far each reaches from its centre along some unit vectors (3, vectors, shapes)."""
        own, kind, points = inwards(shapes.axes, directions), shapes.kind, self._geometry.point
        reach = dot(np.abs(own), shapes.half[:, None]) + shapes.radius
        if (kind == CYLINDER).any():
            rim = np.hypot(own[0], own[1]) * shapes.half[0] + np.abs(own[2]) * shapes.half[2]
            reach = np.where(kind == CYLINDER, rim, reach)
        first, stop = shapes.index[[SHAPE_INDEX.first_point, SHAPE_INDEX.stop_point]]
        clouds = np.flatnonzero((kind >= HULL) & (part < 0))
        counts = stop[clouds] - first[clouds]
        if 0 < counts.sum() * own.shape[1] < _MOST_HEIGHTS:
            item, k = runs(first[clouds], stop[clouds])
            heights = dot(own[:, :, clouds[item]], points[:, None, k])
            reach[:, clouds] = np.maximum.reduceat(heights, counts.cumsum() - counts, axis=1)
        if len(flat := np.flatnonzero(part >= 0)):
            corners = corners_of(self._geometry, part[flat])
            reach[:, flat] = dot(own[:, None, :, flat], corners[:, :, None]).max(axis=0)
        return reach

    def _of_rounded(self, a: Placed, b: Placed, part: Array) -> tuple[Array, Array]:
        axis = inwards(b.axes, a.axes[2]) * a.half[2]
        start = inwards(b.axes, a.centre - b.centre) - axis
        found = to_shapes(start, 2.0 * axis, b, part, self._geometry)
        return found.distance - a.radius - b.radius, -outwards(b.axes, found.normal)

    def _to_planes(self, a: Placed, b: Placed, part: Array) -> tuple[Array, Array]:
        normal = -b.axes[2]
        reach = self._reach_along(a, part, normal[:, None])[0]
        return dot(b.centre - a.centre, normal) - reach, normal

    def _along_axes(self, a: Placed, b: Placed, part: Array) -> tuple[Array, Array]:
        """The best of their own axes, of the cross products of those, and of the line between."""
        offset, of_a, of_b = b.centre - a.centre, a.axes.swapaxes(0, 1), b.axes.swapaxes(0, 1)
        between, edges = offset.copy(), of_b.copy()
        if len(flat := np.flatnonzero(part >= 0)):
            corners = outwards(b.axes[:, :, flat], corners_of(self._geometry, part[flat]))
            edges[:, :, flat] = corners - np.roll(corners, 1, axis=1)
            between[:, flat] += corners.mean(axis=1)
        across = [between - z * dot(between, z) for z in (a.axes[2], b.axes[2])]
        crossed = cross(of_a[:, :, None], edges[:, None]).reshape(3, 9, -1)
        faces = cross(edges, np.roll(edges, 1, axis=1))
        axes = np.hstack([of_a, faces, crossed, np.stack([between, *across], axis=1)])
        axes = direction_of(np.where(norm(axes) > TINY, axes, _UP[:, None]))
        axes *= np.copysign(1.0, dot(axes, between[:, None]))
        gaps = dot(axes, offset[:, None]) - self._reach_along(b, part, -axes)
        gaps -= self._reach_along(a, np.full(len(part), -1), axes)
        best, pairs = gaps.argmax(axis=0), np.arange(len(part))
        return gaps[best, pairs], axes[:, best, pairs]

    def gaps(self, pose: Array, reach: Array, asked: Array) -> Gaps:
        """The pairs that can collide, have an asked body, and are within the sum of their reach.

        Each has a column or an entry for each node: `pose` is like `Work.node`, `reach` in metres,
        and `asked` true or false. What steers by a soft contact meets it as far off as it senses.
        """
        shapes, node = self._all, self._node
        shapes.move_to(pose[:7].take(node, 1))
        reach = reach[node] + self._sensed
        a, b, part = self._candidates.within(shapes, reach, asked[node])
        if not len(a):
            return _NONE
        swaps = (shapes.kind[b] <= CAPSULE) & (shapes.kind[a] <= HULL)
        a, b = np.where(swaps, b, a), np.where(swaps, a, b)
        ways = np.where(shapes.kind[a] <= CAPSULE, 0, np.where(shapes.kind[b] == PLANE, 1, 2))
        gap, normal = np.empty(len(a)), np.empty((3, len(a)))
        for way, measure in enumerate((self._of_rounded, self._to_planes, self._along_axes)):
            if len(own := np.flatnonzero(ways == way)):
                found = measure(shapes.take(a[own]), shapes.take(b[own]), part[own])
                gap[own], normal[:, own] = found
        near = np.flatnonzero(gap <= reach[a] + reach[b])
        a, b = a[near], b[near]
        return Gaps(
            node[a], node[b], gap[near] - self._sensed[a] - self._sensed[b], normal[:, near]
        )

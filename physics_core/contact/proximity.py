"""How near the bodies are to what they can hit, for the choice of a stepper."""

from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array
from ..model.contact_tables import (
    CAPSULE,
    CYLINDER,
    HULL,
    PLANE,
    SHAPE,
    SHAPE_INDEX,
    TRIANGLES,
    WALLS,
    Shapes,
)
from ..model.packing import Layout
from .arrays import Placed, axes_of, cross, dot, inwards, norm, outwards
from .broad_phase import Candidates
from .nearest import to_shapes
from .separation import reaches, widest_gap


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
    least width. `axis` (3, nodes) is the one that its shapes are round about, in its own axes, or
    zero.
    """

    def __init__(self, layout: Layout, shapes: Shapes) -> None:
        self._all = Placed(shapes.shape.copy(), shapes.index)
        self._geometry, self._node = shapes.geometry, shapes.index[SHAPE_INDEX.node]
        self._candidates, shape = Candidates(layout, shapes), self._all.shape
        self._sensed = shape[SHAPE.sensing].max(initial=0.0) * shape[SHAPE.girth]
        nodes, arm = len(layout.node_island), norm(shape[SHAPE.offset : SHAPE.offset + 3])
        self.radius, self.thickness = np.zeros(nodes), np.full(nodes, np.inf)
        np.maximum.at(self.radius, self._node, arm + shape[SHAPE.corner])
        is_sheet = np.isin(self._all.kind, (TRIANGLES, WALLS))
        np.minimum.at(self.thickness, self._node, np.where(is_sheet, 0.0, shape[SHAPE.inner]))
        self.axis = self._axes_of_symmetry(nodes)

    def _axes_of_symmetry(self, nodes: int) -> Array:
        shape, kind, axis = self._all.shape, self._all.kind, np.zeros((3, nodes))
        own = axes_of(shape[SHAPE.own_turn : SHAPE.own_turn + 4])[2]
        axis[:, self._node] = own
        askew = norm(cross(own, shape[SHAPE.offset : SHAPE.offset + 3])) / self._all.bound
        askew += norm(cross(own, axis[:, self._node]))
        axis[:, self._node[(askew > 1e-6) | ((kind != CAPSULE) & (kind != CYLINDER))]] = 0.0
        return axis

    def _of_rounded(self, a: Placed, b: Placed, part: Array) -> tuple[Array, Array]:
        axis = inwards(b.axes, a.axes[2]) * a.half[2]
        start = inwards(b.axes, a.centre - b.centre) - axis
        found = to_shapes(start, 2.0 * axis, b, part, self._geometry)
        return found.distance - a.radius - b.radius, -outwards(b.axes, found.normal)

    def _to_planes(self, a: Placed, b: Placed, part: Array) -> tuple[Array, Array]:
        normal = -b.axes[2]
        reach = reaches(a, part, normal[:, None], self._geometry)[0]
        return dot(b.centre - a.centre, normal) - reach, normal

    def _along_axes(self, a: Placed, b: Placed, part: Array) -> tuple[Array, Array]:
        return widest_gap(a, b, part, self._geometry)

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

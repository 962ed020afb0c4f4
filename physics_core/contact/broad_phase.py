"""The broad phase: lists the pairs of shapes that may touch.

Each shape is listed with a skin around it, and the list serves until one reaches out of its skin.
The list is sorted, and holds all pairs that matter, so the motion does not depend on its age.
"""

import numpy as np

from ..kernels.calls import handle_of
from ..kernels.primitives import Array
from ..model.contact_tables import (
    FOUND_ROWS,
    MOST_POINTS,
    NEAR,
    NEAR_ROWS,
    PLANE,
    ROUND,
    SHAPE,
    SHAPE_INDEX,
    WALLS,
    Shapes,
)
from ..model.packing import Layout
from ..model.tables import BODY, Model
from ..scene.description import group_mask
from .arrays import Placed, dot, inwards, norm
from .concave import Concave, is_whole
from .pair_search import Search, pairs_in_reach
from .reduction import MOST_CONCAVE_POINTS
from .sweep_and_prune import meeting_balls
from .tree import Tree, with_triangles

_SKIN = 0.25  # of a body's bounding radius
_STEPS_AHEAD = 12.0
_RESOLVED = 0.25  # the greatest (h·ω)² of a soft contact that is applied as a plain force
_FEW_PAIRS = 3000  # are quicker to try than to sort


class Candidates:
    """The pairs that are allowed to collide. A is a body's shape, and the smaller if both are."""

    def __init__(self, layout: Layout, shapes: Shapes, search: Search | None = None) -> None:
        self._search = search
        island, self._geometry = layout.islands[shapes.island], shapes.geometry
        kind, node, self._owner = shapes.index[: SHAPE_INDEX.owner + 1]
        number = {owner: s for s, owner in enumerate(island.colliders)}
        self._masks = np.array([group_mask(owner) for owner in number], np.int64)[self._owner]
        apart = [(number[a], number[b]) for a, b in island.apart if a in number and b in number]
        self._apart = np.array([a * len(kind) + b for a, b in apart], dtype=np.int64)
        is_body = node < len(layout.bodies)
        self._bodies, anchors = np.flatnonzero(is_body), np.flatnonzero(~is_body)
        self._solids, self._endless = (
            anchors[kind[anchors] < PLANE],
            anchors[kind[anchors] >= PLANE],
        )
        self._rank = np.argsort(np.lexsort((shapes.shape[SHAPE.bound], kind > PLANE, ~is_body)))
        self._has_meshes, self._all_pairs = bool((kind > PLANE).any()), None
        if len(self._bodies) * len(kind) <= _FEW_PAIRS:
            self._all_pairs = self._allowed(*self._with_bodies(np.arange(len(kind))))

    def _with_bodies(self, others: Array) -> tuple[Array, Array]:
        return np.repeat(self._bodies, len(others)), np.tile(others, len(self._bodies))

    def _allowed(self, a: Array, b: Array) -> tuple[Array, Array]:
        once = np.flatnonzero(self._rank[a] < self._rank[b])
        a, b = a[once], b[once]
        one, other = self._owner[a], self._owner[b]
        allowed = (one != other) & (self._masks[a] & self._masks[b] != 0)
        if len(self._apart):
            allowed &= ~np.isin(one * len(self._owner) + other, self._apart)
        return a[allowed], b[allowed]

    def _ranked(self, a: Array, b: Array) -> tuple[Array, Array]:
        """Of pairs that come once, in either order."""
        is_ranked = self._rank[a] < self._rank[b]
        return self._allowed(np.where(is_ranked, a, b), np.where(is_ranked, b, a))

    def _with_any(self, asked: Array) -> tuple[Array, Array]:
        """`asked` marks shapes of bodies."""
        own = np.flatnonzero(asked)
        k, other = (~asked | (np.arange(len(asked)) > own[:, None])).nonzero()
        return self._ranked(own[k], other)

    def _by_place(self, centre: Array, reach: Array) -> tuple[Array, Array]:
        low, high, bodies, solids = centre - reach, centre + reach, self._bodies, self._solids
        a, b = meeting_balls(centre.take(bodies, 1), reach[bodies])
        pairs = [(bodies[a], bodies[b]), self._with_bodies(self._endless)]
        if len(solids):
            a, b = Tree(low[:, solids], high[:, solids]).overlaps(low[:, bodies], high[:, bodies])
            pairs.append((bodies[a], solids[b]))
        return self._ranked(*np.hstack(pairs))

    def _in_reach(self, shapes: Placed, skin: Array, asked: Array | None) -> tuple[Array, Array]:
        if self._search and asked is None and not self._all_pairs:
            return self._allowed(*pairs_in_reach(self._search, shapes, skin, self._rank))
        centre, reach = shapes.centre, shapes.bound + skin
        if self._all_pairs:
            a, b = self._all_pairs
        elif asked is not None and np.count_nonzero(asked) * len(asked) <= _FEW_PAIRS:
            a, b = self._with_any(asked)
        else:
            a, b = self._by_place(centre, reach)
        offset = centre.take(a, 1) - centre.take(b, 1)
        near = dot(offset, offset) <= (reach[a] + reach[b]) ** 2
        kept = (near if asked is None else near & (asked[a] | asked[b])).nonzero()[0]
        a, b = a[kept], b[kept]
        own = inwards(shapes.axes.take(b, 2), offset.take(kept, 1))
        outside = norm(np.maximum(np.abs(own) - shapes.half.take(b, 1), 0.0)) - shapes.radius[b]
        gap = np.where(shapes.kind[b] == PLANE, own[2], outside)
        kept = (gap <= reach[a] + skin[b]).nonzero()[0]
        return a[kept], b[kept]

    def within(
        self, shapes: Placed, skin: Array, asked: Array | None = None
    ) -> tuple[Array, Array, Array]:
        """A, B and B's triangle or −1, wherever the ball around A comes within both skins of B.

        With `asked`, one of the two must be, and B's mesh is split into triangles for any A.
        """
        a, b = self._in_reach(shapes, skin, asked)
        if not self._has_meshes:
            return a, b, np.full(len(a), -1)
        splits = (shapes.kind[b] > PLANE) & ~(
            is_whole(shapes.kind[a], shapes.kind[b]) & (asked is None)
        )
        root = np.where(splits, shapes.index[SHAPE_INDEX.root, b], -1)
        own = inwards(shapes.axes.take(b, 2), shapes.centre.take(a, 1) - shapes.centre.take(b, 1))
        reach = shapes.bound[a] + skin[a] + skin[b]
        pair, part = with_triangles(self._geometry, root, own, reach[None])
        return a[pair], b[pair], part


def _in_order(a: Array, b: Array, part: Array) -> Array:
    """As columns of `Shapes.near`. One number holds each, as those are much quicker to sort."""
    for_b, for_part = (int(x.max(initial=0) + 1).bit_length() for x in (b, part))
    keys = np.sort((((a << for_b) | b) << for_part) | (part + 1))
    pairs = np.zeros((NEAR_ROWS, len(keys)), np.int64)
    pairs[NEAR.a] = keys >> (for_b + for_part)
    pairs[NEAR.b] = (keys >> for_part) & (2**for_b - 1)
    pairs[NEAR.part] = (keys & (2**for_part - 1)) - 1
    return pairs


class PairFinder:
    def __init__(
        self,
        model: Model,
        layout: Layout,
        shapes: Shapes,
        step: float,
        search: Search | None = None,
    ) -> None:
        node, self._step = shapes.index[SHAPE_INDEX.node], step
        self._candidates, is_body = Candidates(layout, shapes, search), node < len(layout.bodies)
        self._concave = Concave()
        self._lightness = np.zeros(len(node))
        self._lightness[is_body] = 1.0 / model.body[BODY.mass, node[is_body]]

    def _with_springs(self, shapes: Placed, pairs: Array) -> tuple[Array, Array]:
        """Mark the soft pairs that the step resolves. Those of two balls are returned apart."""
        own, kind = shapes.shape[SHAPE.stiffness], shapes.kind
        if own.min() == np.inf:
            return pairs, pairs[:, :0].copy()
        a, b, part = pairs[: NEAR.springy]
        stiffness = np.minimum(own[a], own[b])
        springy = self._step**2 * stiffness * (self._lightness[a] + self._lightness[b]) <= _RESOLVED
        pairs[NEAR.springy], of_ball = springy, springy & (kind[a] == ROUND)
        on_wall, balls = of_ball & (kind[b] == WALLS), of_ball & (kind[b] == ROUND)
        # A ball needs only one triangle of each wall.
        spare = on_wall & ((part - shapes.index[SHAPE_INDEX.first_triangle][b]) % 2 == 1)
        return pairs.compress(~(balls | spare), axis=1), pairs.compress(balls, axis=1)

    def listed(self, shapes: Shapes) -> Shapes:
        """The same shapes with a new list of pairs."""
        placed, shape = Placed(shapes.shape, shapes.index), shapes.shape
        placed.find_axes()
        needed, kind = norm(placed.travel) + shape[SHAPE.margin], placed.kind
        ahead, size = _STEPS_AHEAD * needed, placed.bound * (self._lightness > 0)
        shape[SHAPE.skin] = (
            2 * needed + _SKIN * size + np.where(size, np.minimum(ahead, size), ahead)
        )
        shape[SHAPE.listed_centre : SHAPE.skin] = pose = shape[SHAPE.centre : SHAPE.axes]
        shape[SHAPE.last_centre : SHAPE.odometer], shape[SHAPE.odometer] = pose, 0.0

        sensed = shape[SHAPE.sensing].max() * shape[SHAPE.girth]
        pairs = _in_order(*self._candidates.within(placed, shape[SHAPE.skin] + sensed))
        near, near_balls = self._with_springs(placed, pairs)
        whole = is_whole(kind[near[NEAR.a]], kind[near[NEAR.b]])
        room = np.bincount(near[NEAR.a], np.where(whole, MOST_CONCAVE_POINTS, MOST_POINTS))
        shapes = shapes._replace(
            near=near,
            clear=np.zeros(near.shape[1]),
            due=np.zeros(near.shape[1], np.int64),
            near_balls=near_balls,
            concave=np.zeros((FOUND_ROWS, MOST_CONCAVE_POINTS * whole.sum())),
            call=handle_of(self._concave) if whole.any() else 0,
            found=np.zeros((FOUND_ROWS, int(room.max(initial=0)))),
        )
        self._concave.serve(shapes, whole.nonzero()[0])
        return shapes

"""The broad phase: lists the pairs of shapes that may touch.

Each shape is listed with a skin around it, and the list serves until one reaches out of its skin.
The list is sorted, and holds all pairs that matter, so the motion does not depend on its age.
"""

import numpy as np

from ..kernels.primitives import Array
from ..laws.vectors import conjugate, rotate
from ..model.contact_packing import tree_of
from ..model.contact_tables import NEAR, PLANE, ROUND, SHAPE, SHAPE_INDEX, WALLS, Shapes
from ..model.packing import Layout
from ..model.tables import BODY, Model
from ..scene.description import group_mask
from .tree import Tree

_SKIN = 0.25  # of a body's bounding radius
_STEPS_AHEAD = 12.0
_RESOLVED = 0.25  # the greatest (h·ω)² of a soft contact that is applied as a plain force


class PairFinder:
    def __init__(self, model: Model, layout: Layout, shapes: Shapes, step: float) -> None:
        island, (kind, node) = layout.islands[shapes.island], shapes.index[:2]
        number = {owner: s for s, owner in enumerate(island.colliders)}
        self._count, self._step = len(number), step
        self._masks = np.array([group_mask(owner) for owner in number], dtype=np.int64)
        apart = [(number[a], number[b]) for a, b in island.apart if a in number and b in number]
        self._apart = np.array(
            [a * self._count + b for pair in apart for a, b in (pair, pair[::-1])]
        )
        is_body = node < len(layout.bodies)
        self._bodies, self._solids = np.flatnonzero(is_body), np.flatnonzero(kind < PLANE)
        self._planes = np.flatnonzero(kind == PLANE)
        self._trees = {s: tree_of(shapes, s) for s in np.flatnonzero(kind > PLANE).tolist()}
        self._rank = np.argsort(np.lexsort((shapes.shape[SHAPE.bound], ~is_body)))
        self._lightness = np.zeros(self._count)
        self._lightness[is_body] = 1.0 / model.body[BODY.mass, node[is_body]]

    def _among_solids(self, centre: Array, reach: Array) -> tuple[Array, Array]:
        low, high = centre - reach, centre + reach
        tree = Tree(low[:, self._solids], high[:, self._solids])
        a, b = tree.overlaps(low[:, self._bodies], high[:, self._bodies])
        a, b = self._bodies[a], self._solids[b]
        once = np.flatnonzero(self._rank[a] < self._rank[b])
        a, b = a[once], b[once]
        squares = ((centre.take(a, axis=1) - centre.take(b, axis=1)) ** 2).sum(axis=0)
        near = np.flatnonzero(squares <= (reach[a] + reach[b]) ** 2)
        return a[near], b[near]

    def _candidates(self, shapes: Shapes) -> Array:
        shape, bodies = shapes.shape, self._bodies
        centre, skin = shape[SHAPE.centre : SHAPE.centre + 3], shape[SHAPE.skin]
        reach = shape[SHAPE.bound] + skin + shape[SHAPE.sensing].max() * shape[SHAPE.girth]
        a, b = self._among_solids(centre, reach)
        found = [(a, b, 0 * a)]
        found += [(bodies, 0 * bodies + s, 0 * bodies) for s in self._planes.tolist()]
        for s, tree in self._trees.items():
            inwards = conjugate(tuple(shape[SHAPE.turn : SHAPE.turn + 4, s]))
            inside = np.array(rotate(inwards, tuple(centre[:, bodies] - centre[:, s, None])))
            a, part = tree.overlaps(*(inside + way * (reach[bodies] + skin[s]) for way in (-1, 1)))
            found.append((bodies[a], 0 * a + s, part + shapes.index[SHAPE_INDEX.first_face, s]))
        return np.hstack(found)

    def listed(self, shapes: Shapes) -> Shapes:
        """The same shapes with a new list of pairs."""
        shape, kind = shapes.shape, shapes.index[SHAPE_INDEX.kind]
        travel = np.linalg.norm(shape[SHAPE.travel : SHAPE.travel + 3], axis=0)
        needed, size = travel + shape[SHAPE.margin], shape[SHAPE.bound] * (self._lightness > 0)
        ahead = _STEPS_AHEAD * needed
        shape[SHAPE.skin] = (
            2 * needed + _SKIN * size + np.where(size, np.minimum(ahead, size), ahead)
        )
        shape[SHAPE.listed_centre : SHAPE.skin] = shape[SHAPE.centre : SHAPE.travel]

        a, b, part = self._candidates(shapes)
        allowed = (self._masks[a] & self._masks[b]) != 0
        if len(self._apart):
            allowed &= ~np.isin(a * self._count + b, self._apart)
        stiffness = np.minimum(shape[SHAPE.stiffness][a], shape[SHAPE.stiffness][b])
        springy = self._step**2 * stiffness * (self._lightness[a] + self._lightness[b]) <= _RESOLVED
        soft_ball = springy & (kind[a] == ROUND)
        on_wall = soft_ball & (kind[b] == WALLS)  # which needs one triangle of each wall
        allowed &= ~on_wall | ((part - shapes.index[SHAPE_INDEX.first_face][b]) % 2 == 0)
        order = np.argsort((a * self._count + b) * (part.max(initial=0) + 1) + part)
        table = np.array([a, b, part, springy], dtype=np.int64).take(order[allowed[order]], 1)
        balls = (table[NEAR.springy] > 0) & (kind[table[NEAR.a]] + kind[table[NEAR.b]] == 2 * ROUND)
        near, near_balls = (table.compress(chosen, axis=1) for chosen in (~balls, balls))
        return shapes._replace(near=near, near_balls=near_balls)

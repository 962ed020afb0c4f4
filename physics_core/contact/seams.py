"""Leaves out the contacts with edges that lie flush in a surface, as between tiles.

A body is kept in front of the plane of each of its contacts. So it cannot hit a shape whose top
lies in that plane, though by itself that shape would show it an edge or a side.

Only a ball rests on one point, though. Other shapes keep the contacts that face nearly the same
way, as these may carry their other end. Where the shape is round, they get the plane's normal.
"""

import numpy as np

from ..kernels.primitives import Array, any_of, kernel, law, vector
from ..laws import vectors
from ..model.contact_tables import CYLINDER, FOUND, NEAR, PLANE, ROUND, SHAPE, SHAPE_INDEX, Shapes
from .arrays import Placed, dot, firsts_of, least_of
from .convex import convex_of, inwards, outwards, reach_along
from .separation import reaches

_FLUSH = 1e-3  # of the body's size
_PARALLEL = 1.0 - 1e-12  # the cosine between normals that are the same
_CARRIES = 0.995  # likewise, that are nearly so
_MOST_PLANES = 3  # for each body's shape: a floor and two walls
_OPEN, _SETTLED, _HIDDEN = 0.0, 1.0, 2.0


@law
def _top(shapes: Shapes, p: int, up: vectors.Vector) -> float:
    """How far B, or its triangle, reaches along a unit vector."""
    b, t = convex_of(shapes.shape, shapes.index, shapes.near[NEAR.b, p]), shapes.near[NEAR.part, p]
    points, reach = shapes.geometry.point, -np.inf
    if t >= 0:
        for k in range(3):
            corner = outwards(b, vector(points, 0, shapes.geometry.triangle[k, t]))
            reach = max(reach, vectors.dot(corner, up))
    elif b.kind < PLANE:
        reach = reach_along(b, points, up)
    else:
        x, y, z = inwards(b, up)
        reach = vectors.dot((abs(x), abs(y), abs(z)), b.half)
    return vectors.dot(b.centre, up) + reach


@law
def _meets_one_mover_twice(shapes: Shapes, count: int) -> bool:
    """Pairs are sorted by B, so the parts of a body are neighbours, and so are all anchors."""
    last, before, twice = -1, -2, False
    for k in range(count):
        p = int(shapes.found[FOUND.pair, k])
        mover = shapes.index[SHAPE_INDEX.mover, shapes.near[NEAR.b, p]]
        last, before, twice = p, mover, twice or (p != last and mover == before)
    return twice


@kernel
def hide_seams(shapes: Shapes, count: int) -> int:
    """Among the first columns of `Shapes.found`, which are of one A. Returns how many are left."""
    found, near, shape, mover = shapes.found, shapes.near, shapes.shape, SHAPE_INDEX.mover
    if not _meets_one_mover_twice(shapes, count):
        return count
    for k in range(count):
        found[FOUND.state, k] = _OPEN if found[FOUND.hard, k] else _SETTLED
    for _ in range(_MOST_PLANES):
        j = -1
        for k in range(count):
            if found[FOUND.state, k] == _OPEN and (
                j < 0 or found[FOUND.gap, k] < found[FOUND.gap, j]
            ):
                j = k
        if j < 0:
            break
        own, up = int(found[FOUND.pair, j]), vectors.scale(vector(found, FOUND.normal, j), -1.0)
        floor, level = near[NEAR.b, own], vectors.dot(vector(found, FOUND.on_b, j), up)
        flush = _FLUSH * shape[SHAPE.bound, near[NEAR.a, own]]
        kind = shapes.index[SHAPE_INDEX.kind, near[NEAR.a, own]]
        for k in range(count):
            p = int(found[FOUND.pair, k])
            b, cosine = near[NEAR.b, p], -vectors.dot(vector(found, FOUND.normal, k), up)
            if p == own or cosine > (_CARRIES if kind > CYLINDER else _PARALLEL):
                found[FOUND.state, k] = max(found[FOUND.state, k], _SETTLED)
            elif shapes.index[mover, b] == shapes.index[mover, floor]:
                way = vectors.subtract(
                    vector(shape, SHAPE.travel, b), vector(shape, SHAPE.travel, floor)
                )
                if abs(_top(shapes, p, up) - level) + abs(vectors.dot(way, up)) < flush:
                    state = _SETTLED if kind != ROUND and cosine > _CARRIES else _HIDDEN
                    found[FOUND.state, k] = max(found[FOUND.state, k], state)
                    vectors.put_vector(found, FOUND.normal, k, vectors.scale(up, -1.0))
    left = 0
    for k in range(count):
        if found[FOUND.state, k] != _HIDDEN:
            for row in range(len(found) if left < k else 0):
                found[row, left] = found[row, k]
            left += 1
    return left


def without_seams(shapes: Shapes, found: Array) -> Array:
    """`hide_seams` for a table of the points of all pairs, which is sorted by pair."""
    movers, placed = shapes.index[SHAPE_INDEX.mover], Placed(shapes.shape, shapes.index)
    if not (any_of(movers[1:] == movers[:-1]) or any_of(placed.kind > PLANE)):
        return found  # no two shapes move as one, and none has triangles
    pair = found[FOUND.pair].astype(np.int64)
    (a, b, part), up = shapes.near[: NEAR.springy].take(pair, 1), -found[FOUND.normal : FOUND.gap]
    mover, starts = movers[b], firsts_of(pair)
    met = np.sort(a[starts] * (len(placed.kind) + 1) + mover[starts])
    if not any_of(met[1:] == met[:-1]):
        return found
    is_open, is_left = found[FOUND.hard] > 0.0, np.ones(len(pair), dtype=bool)
    alike = np.where(placed.kind[a] > CYLINDER, _CARRIES, _PARALLEL)
    for _ in range(_MOST_PLANES):
        if not len(own := is_open.nonzero()[0]):
            break
        nearest, own = np.full(len(placed.kind), -1), own[least_of(a[own], found[FOUND.gap, own])]
        nearest[a[own]] = own
        j = nearest[a]
        cosine = dot(up, up.take(j, 1))
        differs = (j >= 0) & (pair != pair[j]) & (cosine <= alike)
        is_open &= differs
        k = (differs & is_left & (mover == mover[j]) & (placed.kind[b] != PLANE)).nonzero()[0]
        if len(k):
            j, others = j[k], placed.take(b[k])
            top = reaches(others, part[k], up[:, None, j], shapes.geometry)[0]
            top += dot(others.centre - found[FOUND.on_b : FOUND.normal, j], up[:, j])
            rise = dot(others.travel - placed.travel[:, b[j]], up[:, j])
            is_flush = np.abs(top) + np.abs(rise) < _FLUSH * placed.bound[a[k]]
            j, k = j[is_flush], k[is_flush]
            is_open[k], is_left[k] = False, (placed.kind[a[k]] != ROUND) & (cosine[k] > _CARRIES)
            up[:, k] = up[:, j]
    found[FOUND.normal : FOUND.gap] = -up
    return found[:, is_left]

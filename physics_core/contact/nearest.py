"""The nearest points of line segments and of shapes, for whole arrays of pairs.

A segment is a `start` and a `way` to its end, in the shape's own axes. A ball's has no length.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array
from ..laws.vectors import TINY
from ..model.contact_tables import BOX, CAPSULE, CYLINDER, HULL, PLANE, SHAPE_INDEX, Geometry
from .arrays import Placed, cross, direction_of, dot, least_of, norm, runs, within

_SAMPLES = np.linspace(0.0, 1.0, 9)[:, None]
_ROUNDS = 4  # each narrows the search along a segment to an eighth
_UP = np.array([[0.0], [0.0], [1.0]])
_NEXT = [1, 2, 0]


class Nearest(NamedTuple):
    share: Array  # of the way along the segment
    distance: Array  # from the shape's core; negative inside it
    normal: Array  # out of the shape


Field = Callable[[Array], tuple[Array, Array]]  # the distance and the normal at some points


def from_box(point: Array, half: Array) -> tuple[Array, Array]:
    """A box may have no width, and so be the core of a ball or a capsule."""
    over = np.abs(point) - half
    out = np.maximum(over, 0.0)
    distance = norm(out)
    if not distance.all():
        side = len(over) - 1 - over[::-1].argmax(axis=0)
        out = np.where(distance > 0.0, out, np.equal.outer(np.arange(len(over)), side))
        return distance + np.minimum(over.max(axis=0), 0.0), np.copysign(direction_of(out), point)
    return distance, np.copysign(out / distance, point)


def from_cylinder(point: Array, half: Array) -> tuple[Array, Array]:
    x = point[0] + TINY
    radial = np.hypot(x, point[1])
    distance, (out, up) = from_box(np.array([radial, point[2]]), half[1:])
    return distance, np.array([out * x / radial, out * point[1] / radial, up])


def between_segments(offset: Array, way: Array, other: Array) -> tuple[Array, Array]:
    """The shares of two ways at which they are nearest. The other starts at `offset`."""
    own, mixed, others = dot(way, way) + TINY, dot(way, other), dot(other, other) + TINY
    ahead, behind = dot(offset, way), dot(offset, other)
    s = within(
        (ahead * others - behind * mixed) / (np.abs(own * others - mixed**2) + TINY), 0.0, 1.0
    )
    t = within((s * mixed - behind) / others, 0.0, 1.0)
    return within((t * mixed + ahead) / own, 0.0, 1.0), t


def way_from_triangle(point: Array, corners: Array) -> Array:
    """The shortest way to a point. `corners` is (3, 3 corners, items)."""
    edges, arms = corners.take(_NEXT, 1) - corners, point[:, None] - corners
    face = cross(edges[:, 0], edges[:, 1])
    is_over = (dot(cross(edges, arms), face[:, None]) >= 0.0).all(axis=0)
    ways = arms - edges * within(dot(arms, edges) / (dot(edges, edges) + TINY), 0.0, 1.0)
    to_rim = ways[:, dot(ways, ways).argmin(axis=0), np.arange(point.shape[1])]
    return np.where(is_over, face * (dot(arms[:, 0], face) / (dot(face, face) + TINY)), to_rim)


def corners_of(geometry: Geometry, triangle: Array) -> Array:
    return geometry.point.take(geometry.triangle[:3].take(triangle, 1), 1)


def to_triangles(start: Array, way: Array, corners: Array) -> Nearest:
    """A segment that passes through is pushed out on the side on which most of it is."""
    edges, count = corners.take(_NEXT, 1) - corners, start.shape[1]
    face, share = direction_of(cross(edges[:, 0], edges[:, 1])), np.zeros(count)
    height, rise = dot(start - corners[:, 0], face), dot(way, face)
    if way.any():
        to_edges = between_segments(corners - start[:, None], way[:, None], edges)[0]
        through = within(-height / (rise + np.copysign(TINY, rise)), 0.0, 1.0)
        shares = np.vstack([share, share + 1.0, through, to_edges])
        points = (start[:, None] + shares * way[:, None]).reshape(3, -1)
        outs = way_from_triangle(points, np.tile(corners, 6)).reshape(3, 6, count)
        best = dot(outs, outs).argmin(axis=0), np.arange(count)
        share, out = shares[best], outs[:, best[0], best[1]]
    else:
        out = way_from_triangle(start, corners)
    distance = norm(out)
    crosses = distance <= 1e-9 * norm(edges[:, 0])
    if not crosses.any():
        return Nearest(share, distance, out / distance)
    side = np.copysign(1.0, height + 0.5 * rise)
    share = np.where(crosses, side * rise < 0.0, share)
    distance = np.where(crosses, side * (height + share * rise), distance)
    return Nearest(share, distance, np.where(crosses, side * face, direction_of(out)))


def _share_to_box(start: Array, way: Array, half: Array) -> Array:
    """The slope of the squared distance is linear between the planes of the faces.

    Where it is zero over a stretch, as inside the box, the middle of that is taken.
    """
    count, per_way = start.shape[1], 1.0 / (way + np.copysign(TINY, way))
    ends = _SAMPLES[[0, -1]].repeat(count, 1)
    shares = within(np.vstack([ends, (half - start) * per_way, (-half - start) * per_way]), 0, 1)
    shares.sort(axis=0)
    points = start[:, None] + shares * way[:, None]
    slopes = dot(points - within(points, -half[:, None], half[:, None]), way[:, None])
    noise, items = 1e-12 * dot(way, way), np.arange(count)
    after = np.array([(slopes < -noise).sum(axis=0), (slopes <= noise).sum(axis=0)])
    low, high = (np.maximum(after - 1, 0), items), (np.minimum(after, 7), items)
    part = within(-slopes[low] / (slopes[high] - slopes[low] + TINY), 0.0, 1.0)
    return 0.5 * (shares[low] + part * (shares[high] - shares[low])).sum(axis=0)


def _share_by_search(start: Array, way: Array, field: Field) -> Array:
    """The distance from a convex shape falls, and then rises."""
    low, width = np.zeros(start.shape[1]), 1.0
    for _ in range(_ROUNDS):
        middles = low + width * _SAMPLES[1:-1]
        slopes = dot(field(start[:, None] + middles * way[:, None])[1], way[:, None])
        width /= len(_SAMPLES) - 1
        low = low + width * (slopes < 0.0).sum(axis=0)
    return np.where(low == 0.0, 0.0, low + width)


def _to_hulls(start: Array, way: Array, hulls: Placed, geometry: Geometry) -> Nearest:
    """Only a face that one of the ends is in front of can be nearest."""
    item, t = runs(*hulls.index[[SHAPE_INDEX.first_triangle, SHAPE_INDEX.stop_triangle]])
    corners = corners_of(geometry, t)
    face = direction_of(cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    height, rise = dot(start[:, item] - corners[:, 0], face), dot(way[:, item], face)
    lowest = height + np.minimum(rise, 0.0)
    best = least_of(item, -lowest)
    found = Nearest(1.0 * (rise[best] < 0.0), lowest[best], face[:, best])
    seen = np.flatnonzero(height + np.maximum(rise, 0.0) > 0.0)
    if len(seen):
        item = item[seen]
        outside = to_triangles(start[:, item], way[:, item], corners[:, :, seen])
        best = least_of(item, outside.distance)
        best = best[outside.distance[best] > 0.0]
        for whole, part in zip(found, outside, strict=True):
            whole[..., item[best]] = part[..., best]
    return found


def _to_kind(
    kind: int, start: Array, way: Array, others: Placed, part: Array, geometry: Geometry
) -> Nearest:
    half, share = others.half, np.zeros(start.shape[1])
    if kind > PLANE:
        return to_triangles(start, way, corners_of(geometry, part))
    if kind == HULL:
        return _to_hulls(start, way, others, geometry)
    if kind == PLANE:
        return Nearest(1.0 * (way[2] < 0.0), start[2] + np.minimum(way[2], 0.0), _UP + share)
    if kind == CYLINDER:
        if way.any():
            share = _share_by_search(start, way, lambda at: from_cylinder(at, half[:, None]))
        return Nearest(share, *from_cylinder(start + share * way, half))
    if way.any():
        if kind == BOX:
            share = _share_to_box(start, way, half)
        else:
            share = between_segments(-half - start, way, 2.0 * half)[0]
    return Nearest(share, *from_box(start + share * way, half))


def to_shapes(start: Array, way: Array, others: Placed, part: Array, geometry: Geometry) -> Nearest:
    """`part` is the triangle, where a shape is a mesh. There must be one pair at least."""
    kinds = within(others.kind, CAPSULE, PLANE + 1)
    present = set(kinds.tolist())
    if len(present) == 1:
        return _to_kind(present.pop(), start, way, others, part, geometry)
    found = Nearest(np.empty(len(kinds)), np.empty(len(kinds)), np.empty_like(start))
    for kind in present:
        own = (kinds == kind).nonzero()[0]
        some = _to_kind(kind, start[:, own], way[:, own], others.take(own), part[own], geometry)
        for whole, piece in zip(found, some, strict=True):
            whole[..., own] = piece
    return found

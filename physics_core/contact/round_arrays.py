"""The narrow phase for balls and capsules, over whole arrays of pairs."""

import numpy as np

from ..kernels.primitives import Array
from ..laws.vectors import TINY
from ..model.contact_tables import BOX, CAPSULE, PLANE, TRIANGLE, Geometry
from .arrays import Pairs, Points, cross, direction_of, dot, inwards, norm, outwards, runs, within
from .clipping import SAME_POINT
from .narrow_phase import CREEPING, LEVEL, MOST_ADVANCES, SLOP
from .nearest import Nearest, corners_of, to_shapes

_AXES = np.arange(3)[:, None]


def _rises(edge: Array, up: Array) -> Array:
    return dot(edge, up) > LEVEL * norm(edge)


def is_top(geometry: Geometry, point: Array, up: Array, tilt: float) -> Array:
    """Whether no edge from a point of a mesh rises by more than `tilt`."""
    item, k = runs(geometry.fan_start[point], geometry.fan_start[point + 1])
    edges = geometry.point.take(geometry.fan[k], 1) - geometry.point.take(point[item], 1)
    rises = dot(edges, up.take(item, 1)) > tilt * norm(edges)
    return np.bincount(item, rises, len(point)) == 0


def _are_exposed(geometry: Geometry, t: Array, up: Array) -> Array:
    """Whether each triangle's topmost edge or corner is also the top of the mesh around it."""
    corners, items = corners_of(geometry, t), np.arange(len(t))
    top = dot(corners, up[:, None]).argmax(axis=0)
    peak = corners[:, top, items]
    below = _rises(peak[:, None] - corners, up[:, None])
    count = below.sum(axis=0)
    beyond = geometry.triangle[TRIANGLE.beyond + below.argmax(axis=0), t]
    exposed = (count != 1) | (beyond < 0) | ~_rises(geometry.point.take(beyond, 1) - peak, up)
    if len(own := (count == 2).nonzero()[0]):
        exposed[own] = is_top(geometry, geometry.triangle[top[own], t[own]], up[:, own], LEVEL)
    return exposed


def _are_in_front(geometry: Geometry, t: Array, normal: Array, first: Array) -> Array:
    """Whether the ends of capsules lie over triangles, or along the edge that is nearest."""
    p, q, r = corners_of(geometry, t).swapaxes(0, 1)
    squareness = np.abs(dot(normal, direction_of(cross(q - p, r - p))))
    return np.maximum(squareness, dot(normal, first)) > 1.0 - 1e-6


def _advanced(
    pairs: Pairs, start: Array, way: Array, geometry: Geometry
) -> tuple[Nearest, Array, Array]:
    """The nearest points where shapes will meet, the share of the step until then, and the
    way of B in that time, in its own axes."""
    b, part, rounding = pairs.b, pairs.part, pairs.a.radius + pairs.b.radius
    found, share = to_shapes(start, way, b, part, geometry), np.zeros(len(part))
    travel = inwards(b.axes, pairs.travel)
    own = np.arange(len(part))
    for _ in range(MOST_ADVANCES):
        gap, closing = found.distance[own] - rounding[own], dot(travel, found.normal)[own]
        meets = (SLOP * pairs.size[own] < gap) & (gap < closing * (1.0 - share[own]))
        meets &= closing >= CREEPING * pairs.size[own]
        if not len(own := own[meets]):
            break
        share[own] += gap[meets] / closing[meets]
        there = start[:, own] - share[own] * travel[:, own]
        nearer = to_shapes(there, way[:, own], b.take(own), part[own], geometry)
        for whole, some in zip(found, nearer, strict=True):
            whole[..., own] = some
    return found, share, travel * share


def _ends_over(pairs: Pairs, start: Array, way: Array, normal: Array) -> Array:
    """The shares (2, pairs) of a capsule's axis between which it lies over B."""
    kind, half = pairs.b.kind, pairs.b.half
    bounds = np.where(kind == BOX, np.abs(normal).argmax(axis=0) != _AXES, _AXES == 2)
    bounds &= ((kind == BOX) | (kind == CAPSULE)) & (np.abs(way) > TINY)
    per_way = 1.0 / np.where(bounds, way, 1.0)
    middle, reach = -start * per_way, np.where(bounds, half * np.abs(per_way), np.inf)
    return within(np.array([(middle - reach).max(axis=0), (middle + reach).min(axis=0)]), 0.0, 1.0)


def touch_rounded(pairs: Pairs, geometry: Geometry) -> Points:
    """A is a ball or a capsule. A capsule touches with up to three of the balls along its axis."""
    a, b, count = pairs.a, pairs.b, len(pairs.part)
    axis = inwards(b.axes, a.axes[2]) * a.half[2]
    start, way = inwards(b.axes, a.centre - b.centre) - axis, 2.0 * axis
    (along, distance, normal), share, ahead = _advanced(pairs, start, way, geometry)
    pair, is_new = np.arange(count), np.ones(count, dtype=bool)
    if way.any():
        there, slop = start - ahead, SLOP * pairs.size
        ends, twice = _ends_over(pairs, there, way, normal), np.concatenate([pair, pair])
        at = (there[:, None] + ends * way[:, None]).reshape(3, -1)
        more = to_shapes(at, 0.0 * at, b.take(twice), pairs.part[twice], geometry)
        spans = (ends[1] - ends[0]) * 2.0 * a.half[2] > SAME_POINT * slop
        is_new = ~spans | (distance < more.distance.reshape(2, -1).min(axis=0) - slop)
        spans = spans[twice]
        if len(own := (b.kind[twice] > PLANE).nonzero()[0]):
            first = normal[:, twice[own]]
            spans[own] &= _are_in_front(
                geometry, pairs.part[twice[own]], more.normal[:, own], first
            )
        pair, is_new = np.concatenate([pair, twice]), np.concatenate([is_new, spans])
        along, distance = np.append(along, ends), np.append(distance, more.distance)
        normal, ahead = np.hstack([normal, more.normal]), ahead.take(pair, 1)
    there = distance - (a.radius + b.radius)[pair]
    gap = there + dot(ahead, normal)
    is_new &= (there < pairs.margin[pair]) & ((share[pair] == 0.0) | (gap >= 0.0))
    if len(own := (is_new & (b.kind[pair] > PLANE)).nonzero()[0]):
        is_new[own] = _are_exposed(geometry, pairs.part[pair[own]], normal[:, own])
    kept = is_new.nonzero()[0]
    pair, normal, axes = pair[kept], normal.take(kept, 1), b.axes.take(pair[kept], 2)
    centre = start.take(pair, 1) + along[kept] * way.take(pair, 1)
    on_a = centre - normal * a.radius[pair]
    on_b = on_a - normal * there[kept] - ahead.take(kept, 1)
    on_a, on_b, normal = outwards(axes, np.stack([on_a, on_b, -normal], axis=1)).swapaxes(0, 1)
    origin = b.centre.take(pair, 1)
    return Points(pair, origin + on_a, origin + on_b, normal, gap[kept])

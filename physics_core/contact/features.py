"""Where two surfaces of triangles touch: a corner on a face, or an edge across an edge.

Either way two vectors span the plane of contact, and the offset between the features is
s·first + t·second + gap·normal. All is in B's axes, unless it says otherwise.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array
from ..laws.vectors import TINY
from ..model.contact_tables import SHAPE_INDEX, TRIANGLE, Geometry
from .arrays import Pairs, Points, cross, direction_of, dot, inwards, norm, outwards, runs, within
from .narrow_phase import SLOP
from .nearest import between_segments, corners_of, way_from_triangle
from .tree import with_triangles

CORNER, EDGE, FACE = range(3)  # what A touches with. B's kind is `FACE` less A's
_TILT = 0.1  # rad: a feature that hides behind its neighbours by less may come to touch in a step
_RIM = 10.0  # slops around a feature that count as on it
_PARALLEL = 1e-6  # the sine between edges that span no plane to speak of
_BITS = np.arange(3)[:, None]


class Features(NamedTuple):
    """Pairs of features. Those of A are in A's axes."""

    kind: Array
    of_a: Array  # (4, pairs) indices of points: two ends and two wings, or three corners
    of_b: Array
    span_a: Array  # (3, 3, pairs): its first point, and what it adds to the two vectors
    span_b: Array
    outward: Array  # from A, or zero if A is not closed


class Relation(NamedTuple):
    """A's centre and axes."""

    centre: Array
    axes: Array


def relation_of(pairs: Pairs) -> Relation:
    a, b = pairs.a, pairs.b
    return Relation(inwards(b.axes, a.centre - b.centre), np.einsum("ikn,jkn->ijn", a.axes, b.axes))


def _of_kind(geometry: Geometry, t: Array, kind: int, k: Array) -> Array:
    """`Features.of_a` for corner k of each triangle, the edge opposite it, or the triangle."""
    table = geometry.triangle
    if kind == EDGE:
        beyond, corner = table[TRIANGLE.beyond + k, t], table[k, t]
        wing = np.where(beyond < 0, corner, beyond)
        return np.array([table[(k + 1) % 3, t], table[(k + 2) % 3, t], corner, wing])
    return table[k, t][None].repeat(4, 0) if kind == CORNER else table[:, t][[0, 1, 2, 2]]


def _owned(geometry: Geometry, t: Array, kind: int) -> Array:
    """(3, triangles). Each sharp corner and edge belongs to one of its triangles."""
    if kind == FACE:
        return np.broadcast_to(_BITS == 0, (3, len(t)))
    return geometry.triangle[TRIANGLE.owns, t] >> (_BITS + 3 * kind) & 1 > 0


def _spans(points: Array, kind: int, of_a: bool) -> Array:
    start, first, second = points[:, 0], points[:, 1] - points[:, 0], points[:, 2] - points[:, 0]
    if kind == EDGE:
        first, second = (first, 0.0 * first) if of_a else (0.0 * first, first)
    return np.stack([start, first, second], axis=1)


def _near_triangles(
    pairs: Pairs, relation: Relation, reach: Array, geometry: Geometry
) -> tuple[Array, Array, Array]:
    """The number of the pair of shapes, a triangle of A, and one of B."""
    (centre, axes), root = relation, SHAPE_INDEX.root
    around = inwards(np.abs(axes), pairs.b.half + reach)
    pair, ours = with_triangles(geometry, pairs.a.index[root], -inwards(axes, centre), around)
    corners = _carried(relation, pair, corners_of(geometry, ours))
    low, high = corners.min(axis=1), corners.max(axis=1)
    own, theirs = with_triangles(
        geometry, pairs.b.index[root][pair], (low + high) / 2, (high - low) / 2 + reach[pair]
    )
    pair, ours, corners = pair[own], ours[own], corners.take(own, 2)
    others = corners_of(geometry, theirs)
    apart = np.maximum(_height_over(corners, others), _height_over(others, corners))
    near = (apart <= reach[pair]).nonzero()[0]
    return pair[near], ours[near], theirs[near]


def _carried(relation: Relation, pair: Array, points: Array) -> Array:
    """From A's axes to B's."""
    return outwards(relation.axes.take(pair, 2), points) + relation.centre.take(pair, 1)[:, None]


def _height_over(corners: Array, others: Array) -> Array:
    """How far the other triangles stay from the planes of some."""
    start = corners[:, :1]
    normal = direction_of(cross(corners[:, 1:2] - start, corners[:, 2:] - start))
    heights = dot(others - start, normal)
    return np.maximum(heights.min(axis=0), -heights.max(axis=0))


def list_features(pairs: Pairs, reach: Array, geometry: Geometry) -> list[Features]:
    """For each pair of shapes, those within its `reach`, in an order that never changes."""
    relation, found, numbers = relation_of(pairs), [], []
    pair, ours, theirs = _near_triangles(pairs, relation, reach, geometry)
    for kind in (CORNER, EDGE, FACE):
        owned = _owned(geometry, ours, kind).T[:, :, None]
        n, i, j = (owned & _owned(geometry, theirs, FACE - kind).T[:, None]).nonzero()
        of_a = _of_kind(geometry, ours[n], kind, i)
        of_b = _of_kind(geometry, theirs[n], FACE - kind, j)
        own_a, b = geometry.point.take(of_a[:3], 1), geometry.point.take(of_b[:3], 1)
        a = _carried(relation, own := pair[n], own_a)
        if kind == EDGE:
            offset, way, other = b[:, 0] - a[:, 0], a[:, 1] - a[:, 0], b[:, 1] - b[:, 0]
            s, t = between_segments(offset, way, other)
            apart = offset + t * other - s * way
        elif kind == CORNER:
            apart = way_from_triangle(a[:, 0], b)
        else:
            apart = way_from_triangle(b[:, 0], a)
        near = (dot(apart, apart) <= reach[own] ** 2).nonzero()[0]
        own, of_a, of_b = own[near], of_a.take(near, 1), of_b.take(near, 1)
        span_a = _spans(own_a.take(near, 2), kind, True)
        span_b = _spans(b.take(near, 2), FACE - kind, False)
        if kind == FACE:
            outward = pairs.a.index[SHAPE_INDEX.winding][own] * cross(span_a[:, 1], span_a[:, 2])
        else:
            outward = geometry.outward.take(of_a[:2], 1).sum(axis=1)
        found.append(Features(np.full(len(near), kind), of_a, of_b, span_a, span_b, outward))
        numbers.append(own)
    order = (numbers := np.concatenate(numbers)).argsort(kind="stable")
    whole = [rows.take(order, -1) for rows in joined_features(found)]
    starts = np.searchsorted(numbers[order], np.arange(len(reach) + 1)).tolist()
    return [Features(*(rows[..., i:j] for rows in whole)) for i, j in pairwise(starts)]


def joined_features(lists: list[Features]) -> Features:
    return Features(*(np.concatenate(rows, axis=-1) for rows in zip(*lists, strict=True)))


def _rises(geometry: Geometry, kind: Array, feature: Array, up: Array) -> tuple[Array, Array]:
    """Whether the surface around each feature rises above it, and whether it falls below."""
    corners, edges = (kind == CORNER).nonzero()[0], (kind == EDGE).nonzero()[0]
    at, points = feature[0], geometry.point
    item, k = runs(geometry.fan_start[at[corners]], geometry.fan_start[at[corners] + 1])
    item = np.concatenate([corners[item], edges, edges])
    ways = points.take(np.append(geometry.fan[k], feature[2:, edges]), 1) - points.take(at[item], 1)
    along = direction_of(points.take(feature[1, item], 1) - points.take(at[item], 1))
    slopes = dot(direction_of(ways - along * dot(ways, along)), up.take(item, 1))
    return np.bincount(item, slopes > _TILT, len(at)) > 0, np.bincount(
        item, slopes < -_TILT, len(at)
    ) > 0


def touch_features(
    pairs: Pairs, features: Features, pair: Array, depth: Array, geometry: Geometry
) -> Points:
    """`pair` is the number of each one's pair of shapes. An overlap counts up to `depth`."""
    relation = relation_of(pairs)
    axes, kind = relation.axes.take(pair, 2), features.kind
    a, b = outwards(axes, features.span_a), features.span_b
    start = a[:, 0] + relation.centre.take(pair, 1)
    offset, first, second = b[:, 0] - start, a[:, 1] - b[:, 1], a[:, 2] - b[:, 2]
    across = cross(first, second)
    area = norm(across) + TINY
    normal = across / area
    readers = np.array([cross(second, normal), cross(normal, first), across]) / area
    now, change = (
        inwards(readers, offset),
        inwards(readers, inwards(pairs.b.axes, pairs.travel)[:, pair]),
    )
    then = now + change * within(-now[2] / (change[2] + np.copysign(TINY, change[2])), 0.0, 1.0)
    rim, margin, depth = _RIM * SLOP * pairs.size[pair], pairs.margin[pair], depth[pair]
    width = area / (np.array([norm(second), norm(first), norm(first - second)]) + TINY)

    def beyond(s: Array, t: Array) -> Array:
        """How far outside the features a place in their plane is."""
        far = np.maximum((s - 1.0) * width[0], (t - 1.0) * width[1])
        far = np.where(kind == EDGE, far, (s + t - 1.0) * width[2])
        return np.maximum(far, np.maximum(-s * width[0], -t * width[1]))

    outside, height = beyond(now[0], now[1]), np.abs(now[2])
    will_meet = beyond(then[0], then[1]) < rim
    may_touch = (will_meet | (outside < rim + 0.5 * height)) & (height < np.maximum(margin, depth))
    is_askew = area > _PARALLEL * norm(first) * norm(second) + TINY
    own = (may_touch & is_askew).nonzero()[0]

    kind, normal, height, axes = kind[own], normal[:, own], now[2, own], axes[:, :, own]
    own_normal = inwards(axes, normal)
    a_rises, a_falls = _rises(geometry, kind, features.of_a[:, own], own_normal)
    b_rises, b_falls = _rises(geometry, FACE - kind, features.of_b[:, own], normal)
    lean = dot(features.outward[:, own], own_normal)
    ahead, behind = ~(a_rises | b_falls) & (lean >= 0.0), ~(a_falls | b_rises) & (lean <= 0.0)
    from_centre = dot(features.span_a[:, 0, own], own_normal)
    guess = np.where(np.abs(height) > 0.1 * depth[own], height, from_centre)
    side = np.where(ahead & behind, np.copysign(1.0, guess), 1.0 * ahead - behind)
    gap = side * height
    is_over = outside[own] < rim[own] - 0.5 * np.minimum(gap, 0.0)
    is_kept = (side != 0.0) & (gap > -depth[own]) & (is_over | (will_meet[own] & (gap > 0.0)))
    kept, own = is_kept.nonzero()[0], own[is_kept]
    s, t, _ = np.where(is_over[kept], now[:, own], then[:, own])
    on_a = start[:, own] + s * a[:, 1, own] + t * a[:, 2, own]
    on_b = b[:, 0, own] + s * b[:, 1, own] + t * b[:, 2, own]
    pair, rows = pair[own], np.stack([on_a, on_b, (side * normal)[:, kept]], axis=1)
    on_a, on_b, normal = outwards(pairs.b.axes.take(pair, 2), rows).swapaxes(0, 1)
    origin = pairs.b.centre.take(pair, 1)
    return Points(pair, origin + on_a, origin + on_b, normal, gap[kept])

"""The narrow phase for boxes over whole arrays of pairs. `boxes.py` has it as a loop."""

from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array, einsum
from ..laws.vectors import TINY
from ..model.contact_tables import SHAPE, Geometry
from .arrays import Pairs, Placed, Points, cross, direction_of, dot, inwards, joined, outwards
from .clipping import SAME_POINT
from .narrow_phase import DEEPEST, FAST, SLOP
from .nearest import between_segments, corners_of

_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])
_EDGE_AXES = np.array(np.divmod(np.arange(9), 3))
_PREFERRED = 0.1 * np.array([4.0, 5.0, 3.0, 1.0, 2.0, 0.0])[:, None]  # slops: B first, and Z first
_PARALLEL = 1e-12  # the squared sine between two edges that have no cross product to speak of
_RIM = 10.0  # slops around a face that count as on it
_SQUARE = np.array([[1.0, -1.0, -1.0, 1.0], [1.0, 1.0, -1.0, -1.0]])[:, :, None]
_SIDES = np.roll(_SQUARE, -1, axis=1) - _SQUARE
_AROUND = np.array([np.arange(3), _NEXT, _LAST])
_FROM_AXIS = np.vstack([SHAPE.axes + 3 * k + np.arange(3)[:, None] for k in _AROUND])
_FROM_AXIS = np.vstack([_FROM_AXIS, SHAPE.half + _AROUND])
"""A column for each of a box's axes: the rows of it and the next two, and of their half extents."""


class _Faces(NamedTuple):
    normal: Array  # out of the box
    middle: Array
    sides: Array  # (2, 3, faces): from the middle to two sides

    def take(self, chosen: Array) -> "_Faces":
        return _Faces(*[rows.take(chosen, -1) for rows in self])


def _facing(box: Placed, direction: Array) -> tuple[_Faces, Array]:
    """The faces that look most in a direction, and the cosines by which they do."""
    own, count = inwards(box.axes, direction), direction.shape[1]
    k, items = np.abs(own).argmax(axis=0), np.arange(count)
    rows = box.shape.take((count * _FROM_AXIS).take(k, 1) + items).reshape(4, 3, count)
    cosine, half = own[k, items], rows[3]
    normal = rows[0] * np.copysign(1.0, cosine)
    return _Faces(normal, box.centre + normal * half[0], rows[1:3] * half[1:, None]), np.abs(cosine)


def _around(steps: Array, sides: Array) -> Array:
    """(3, 4, faces): four sums of a face's two `sides`."""
    return steps[:, :, 0].T @ sides.swapaxes(0, 1)


def _corners(face: _Faces) -> Array:
    return face.middle[:, None] + _around(_SQUARE, face.sides)


def _pressed(pairs: Pairs, normal: Array, on_b: Array) -> tuple[Array, Array]:
    """The corners (3, 4, pairs) of the face that A shows to a plane, and their gaps."""
    corners = _corners(_facing(pairs.a, normal)[0])
    return corners, dot(on_b[:, None] - corners, normal[:, None])


def _chosen(points: Array, gaps: Array, normal: Array, kept: Array) -> Points:
    pair, k = kept.T.nonzero()
    k = k * gaps.shape[1] + pair
    point, gap, normal = points.reshape(3, -1).take(k, 1), gaps.ravel()[k], normal.take(pair, 1)
    return Points(pair, point, point + normal * gap, normal, gap)


def touch_planes(pairs: Pairs, geometry: Geometry) -> Points:
    normal = -pairs.b.axes[2]
    corners, gaps = _pressed(pairs, normal, pairs.b.centre)
    return _chosen(corners, gaps, normal, gaps < pairs.margin)


def touch_flat_triangles(pairs: Pairs, geometry: Geometry) -> Points:
    """Where a mesh is flat all around a triangle, only corners of the box can touch it."""
    b = pairs.b
    triangle = b.centre[:, None] + outwards(b.axes, corners_of(geometry, pairs.part))
    edges = triangle.take(_NEXT, 1) - triangle
    face = direction_of(cross(edges[:, 0], edges[:, 1]))
    normal = face * np.copysign(1.0, dot(face, triangle[:, 0] - pairs.a.centre))
    corners, gaps = _pressed(pairs, normal, triangle[:, 0])
    inward = direction_of(cross(face[:, None], edges))
    insets = dot(corners[:, :, None] - triangle[:, None], inward[:, None]).min(axis=1)
    return _chosen(corners, gaps, normal, (gaps < pairs.margin) & (insets > -SLOP * pairs.size))


def _face_axis(pairs: Pairs, axes: Array, gaps: Array) -> tuple[Array, Array, Array]:
    """The gap and the normal of `narrow_phase.chosen_axis`, and whether the boxes only pass."""
    slop, items = SLOP * pairs.size, np.arange(len(pairs.size))
    ranked = gaps - _PREFERRED * slop
    stays_apart = gaps + np.minimum(inwards(axes, pairs.travel), 0.0) > -2.0 * slop
    best, clear = ranked.argmax(axis=0), np.where(stays_apart, ranked, DEEPEST).argmax(axis=0)
    passes = stays_apart[clear, items] & (gaps[clear, items] < gaps[best, items] - slop)
    best = np.where(passes, clear, best)
    return gaps[best, items], axes[best, :, items].T, passes


def _edge_gaps(mixed: Array, own: Array, half_a: Array, half_b: Array) -> Array:
    """Along the nine cross products. `mixed` has the dot products of A's axes with B's."""
    p, q, sizes = mixed.take(_NEXT, 0), mixed.take(_LAST, 0), np.abs(mixed)
    own, half_a = own[:, None], half_a[:, None]
    gaps = np.abs(own.take(_LAST, 0) * p - own.take(_NEXT, 0) * q)
    gaps -= half_a.take(_NEXT, 0) * np.abs(q) + half_a.take(_LAST, 0) * np.abs(p)
    gaps -= half_b.take(_NEXT, 0) * sizes.take(_LAST, 1)
    gaps -= half_b.take(_LAST, 0) * sizes.take(_NEXT, 1)
    squares = p * p + q * q
    return np.where(squares > _PARALLEL, gaps / np.sqrt(squares + TINY), DEEPEST).reshape(9, -1)


def _crossing(both: Placed, chosen: Array, edge: Array, offset: Array) -> tuple[Array, ...]:
    """Of some pairs of edges: the normal, the nearest point on A, and whether an end is nearest.

    `both` has all the boxes A, and then all B.
    """
    count, k = len(chosen), _EDGE_AXES.take(edge[chosen], 1).ravel()
    ends = np.concatenate([chosen, chosen + len(edge)])
    boxes, items = Placed(both.shape.take(ends, 1), both.index), np.arange(2 * count)
    along = boxes.axes[k, :, items].T
    across = direction_of(cross(along[:, :count], along[:, count:]))
    across *= np.copysign(1.0, dot(across, offset.take(chosen, 1)))
    own = np.copysign(boxes.half, inwards(boxes.axes, np.concatenate([across, -across], 1)))
    starts, ways = boxes.centre + outwards(boxes.axes, own), -2.0 * own[k, items] * along
    start, way = starts[:, :count], ways[:, :count]
    s, t = between_segments(starts[:, count:] - start, way, ways[:, count:])
    return across, start + s * way, np.maximum(np.abs(s - 0.5), np.abs(t - 0.5)) == 0.5


def _overlap(middle: Array, sides: Array, rim: Array) -> tuple[Array, Array]:
    """Twelve points (3, 12, pairs), and which are corners of the part of a parallelogram that lies
    over the square from −1 to 1. Each is two coordinates and a gap."""
    corner, way = _around(_SQUARE, sides) + middle[:, None], _around(_SIDES, sides)
    per_way = 1.0 / (way[:2] + np.copysign(TINY, way[:2]))
    centre, half = -corner[:2] * per_way, (1.0 + rim[:, None]) * np.abs(per_way)
    enters = np.maximum((centre - half).max(axis=0), 0.0)
    leaves = np.minimum((centre + half).min(axis=0), 1.0)
    least = (rim[:, None] * np.abs(per_way)).min(axis=0)  # the share of an edge that a rim is wide
    (ux, uy, uz), (vx, vy, vz), (x, y) = *sides, _SQUARE - middle[:2, None]
    per_area = 1.0 / (ux * vy - uy * vx + TINY)
    s, t = (x * vy - y * vx) * per_area, (y * ux - x * uy) * per_area
    reach = np.abs(per_area) * rim[::-1, None]
    inset_s, inset_t = 1.0 - dot(np.abs(sides[::-1, :2].swapaxes(0, 1)), reach)
    points = np.empty((3, 12, middle.shape[1]))
    points[:, :4], points[:, 4:8] = corner + way * enters, corner + way * leaves
    points[:2, 8:], points[2, 8:] = _SQUARE, middle[2] + s * uz + t * vz
    ends = (leaves < 1.0) & (leaves - enters > least)
    covered = (np.abs(s) < inset_s) & (np.abs(t) < inset_t)
    return points, np.concatenate([enters <= leaves, ends, covered])


def _clip(pairs: Pairs, both: Placed, normal: Array) -> tuple[Array, Array, Array]:
    """Points on A (3, 12, pairs), their gaps, and which of them there are."""
    count = len(pairs.size)
    faces, cosine = _facing(both, np.concatenate([normal, -normal], 1))
    # The frame is the face that lies more squarely to the normal.
    on_b = cosine[count:] >= cosine[:count] - 1e-6
    items, out = np.arange(count), normal * np.where(on_b, -1.0, 1.0)
    frame, face = faces.take(items + count * on_b), faces.take(items + count * ~on_b)
    rise = frame.normal / dot(frame.normal, out)
    squares = einsum("sin,sin->sn", frame.sides, frame.sides)
    readers = (frame.sides - rise * inwards(frame.sides, out)[:, None]) / squares[:, None]
    readers = np.concatenate([readers, rise[None]])
    sides = einsum("ijn,sjn->sin", readers, face.sides)
    rim = _RIM * SLOP * pairs.size / np.sqrt(squares)
    points, kept = _overlap(inwards(readers, face.middle - frame.middle), sides, rim)
    gaps = points[2]
    on_frame = frame.middle[:, None] + outwards(frame.sides, points[:2])
    return on_frame - (normal * on_b)[:, None] * gaps, gaps, kept & (gaps < pairs.margin)


def touch_boxes(pairs: Pairs, geometry: Geometry) -> tuple[Points, Array]:
    """Also returns the pairs that it leaves open: edges and corners that are about to meet."""
    a, b = pairs.a, pairs.b
    axes, mixed = np.concatenate([a.axes, b.axes]), einsum("ikn,jkn->ijn", a.axes, b.axes)
    offset, sizes = b.centre - a.centre, np.abs(mixed)
    own = inwards(axes, offset)
    reach = np.concatenate([a.half + inwards(sizes, b.half), b.half + outwards(sizes, a.half)])
    gaps, edges = np.abs(own) - reach, _edge_gaps(mixed, own, a.half, b.half)
    gap, normal, passes = _face_axis(pairs, axes * np.copysign(1.0, own)[:, None], gaps)
    edge, edge_gap = edges.argmax(axis=0), np.where(passes, DEEPEST, edges.max(axis=0))
    near = (np.maximum(gaps.max(axis=0), edge_gap) <= pairs.margin).nonzero()[0]
    if len(near) < len(gap):
        pairs, offset, normal = pairs.take(near), offset.take(near, 1), normal.take(near, 1)
        gap, passes, edge, edge_gap = gap[near], passes[near], edge[near], edge_gap[near]
    a, b, slop, deepest = pairs.a, pairs.b, SLOP * pairs.size, np.full(len(near), DEEPEST)
    both = Placed(np.concatenate([a.shape, b.shape], 1), a.index)
    is_open, single = np.zeros(len(near), dtype=bool), None
    if len(own := (edge_gap > gap + slop).nonzero()[0]):
        normal[:, own], single, is_at_end = _crossing(both, own, edge, offset)
        gap[own] = edge_gap[own]
        deepest[own] = edge_gap[own] - SAME_POINT * slop[own]
        is_fast = (dot(pairs.travel, pairs.travel) >= (FAST * pairs.size) ** 2) & (gap > slop)
        is_open[own] = is_at_end | is_fast[own]
    points, gaps, kept = _clip(pairs, both, normal)
    kept &= gaps >= deepest
    lacks = ~passes & ~(kept & (gaps <= gap + slop)).any(axis=0)
    is_open |= lacks & (deepest == DEEPEST)
    is_open &= gap + np.minimum(dot(pairs.travel, normal), 0.0) < slop
    found = [_chosen(points, gaps, normal, kept & ~is_open)]
    if len(lone := (lacks & ~is_open).nonzero()[0]):  # one point keeps them apart along the axis
        point = _lone_points(pairs, normal)
        if single is not None:
            point[:, own] = single
        point, way = point[:, lone], normal[:, lone]
        found.append(Points(lone, point, point + way * gap[lone], way, gap[lone]))
    found = joined(found)
    return Points(near[found.pair], *found[1:]), near[is_open]


def _lone_points(pairs: Pairs, normal: Array) -> Array:
    """On A, near to the corner of one box that a face of the other is nearest to."""
    a, b = pairs.a, pairs.b
    own = inwards(a.axes, normal)
    tip = b.centre - outwards(b.axes, np.copysign(b.half, inwards(b.axes, normal)))
    beside = np.minimum(np.maximum(inwards(a.axes, tip - a.centre), -a.half), a.half)
    return a.centre + outwards(
        a.axes, np.where(np.abs(own) > 1e-6, np.copysign(a.half, own), beside)
    )

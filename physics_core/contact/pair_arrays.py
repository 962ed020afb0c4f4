"""The narrow phase over whole arrays: sorts the listed pairs by kind, for the forms that exist."""

import numpy as np

from ..kernels.primitives import Array
from ..kernels.reductions import greatest
from ..model.contact_tables import (
    BOX,
    CAPSULE,
    CYLINDER,
    HULL,
    NEAR,
    PLANE,
    SHAPE,
    TRIANGLE,
    Geometry,
    Shapes,
)
from .arrays import Pairs, Placed, Points, cross, direction_of, dot, inwards, norm, outwards
from .box_arrays import touch_boxes, touch_flat_triangles, touch_planes
from .concave import is_whole, known_points
from .motion import can_meet
from .nearest import corners_of
from .reduction import outstanding
from .round_arrays import touch_rounded
from .separation import widest_gap

_ALONE, _ROUNDED, _SWAPPED, _BOXES, _ON_PLANE, _ON_FLAT, _ON_MESH, _KNOWN, _SIFTED = range(9)
_FEWEST = (0, 2, 2, 4, 1, 2, 3, 1, 4)  # pairs for which arrays are quicker than a loop
_MANY_TRIANGLES = 16  # under one box
_FACING_BINS = 2.0


def _form_of(a: int, b: int) -> int:
    if is_whole(np.array(a), np.array(b)):
        return _KNOWN
    if a > PLANE:
        return _ALONE
    if a <= CAPSULE and b not in (CYLINDER, HULL):
        return _ROUNDED
    if a == BOX and b <= CAPSULE:
        return _SWAPPED
    if b > PLANE:
        return _ON_MESH
    if b == PLANE:
        return _ON_PLANE if a == BOX else _ALONE
    return _BOXES if a == b == BOX else _SIFTED


_FORMS = np.array([[_form_of(a, b) for b in range(9)] for a in range(9)])


def _within_reach(shapes: Shapes) -> tuple[Array, Array]:
    """The listed pairs that this step must look at, and their margins.

    Whatever passes is in every list that serves, so nothing hangs on the age of the list.
    """
    shape, (a, b, part) = shapes.shape, shapes.near[: NEAR.springy]
    placed = Placed(shape, shapes.index)
    travel, centre, bound = placed.travel, placed.centre, placed.bound
    margin = norm(travel.take(b, 1) - travel.take(a, 1))
    margin += shape[SHAPE.margin][a] + shape[SHAPE.margin][b]
    sensed = greatest(shape[SHAPE.sensing]) * shape[SHAPE.girth]
    reach = (bound + sensed)[a] + margin
    own = inwards(placed.axes.take(b, 2), centre.take(a, 1) - centre.take(b, 1))
    outside = norm(np.maximum(np.abs(own) - placed.half.take(b, 1), 0.0)) - placed.radius[b]
    outside = np.where(placed.kind[b] == PLANE, own[2], outside)
    is_near = np.maximum(outside, norm(own) - bound[b]) <= reach + sensed[b]
    is_near &= can_meet(shape, a, b)
    if len(own_part := (part >= 0).nonzero()[0]):
        corners = corners_of(shapes.geometry, part[own_part]) - own[:, None, own_part]
        away = np.maximum(np.maximum(corners.min(axis=1), -corners.max(axis=1)), 0.0)
        is_near[own_part] &= dot(away, away) <= reach[own_part] ** 2
    kept = is_near.nonzero()[0]
    return kept, margin[kept]


def _foremost(pairs: Pairs, gap: Array, first: Array, geometry: Geometry) -> Array:
    """The few triangles that stand for all under a box. `first` is the same for each box's."""
    a, b = pairs.a, pairs.b
    ahead = Placed(b.shape.copy(), b.index)
    ahead.centre[:] += pairs.travel
    gap = np.minimum(gap, widest_gap(a, ahead, pairs.part, geometry)[0])
    p, q, r = (b.centre[:, None] + outwards(b.axes, corners_of(geometry, pairs.part))).swapaxes(
        0, 1
    )
    middle, normal = (p + q + r) / 3.0, direction_of(cross(q - p, r - p))
    normal *= np.copysign(1.0, dot(normal, middle - a.centre))
    return outstanding(Points(first, middle, middle, normal, gap), pairs, _FACING_BINS)


def _on_mesh(pairs: Pairs, geometry: Geometry) -> tuple[None, Array]:
    """Only sorts out the triangles that do not matter. The gap of a box is exact enough to rank."""
    gap = widest_gap(pairs.a, pairs.b, pairs.part, geometry)[0]
    near = (gap <= pairs.margin).nonzero()[0]
    if len(near) <= _MANY_TRIANGLES:
        return None, near
    ends = np.vstack([pairs.a.index, pairs.b.index, pairs.a.centre])[:, near]
    firsts = np.append(0, (ends[:, 1:] != ends[:, :-1]).any(axis=0).nonzero()[0] + 1)
    counts = np.diff(firsts, append=len(near))
    is_crowded = (counts > _MANY_TRIANGLES).repeat(counts) & (pairs.a.kind[near] == BOX)
    if not len(own := near[is_crowded]):
        return None, near
    first = np.searchsorted(own, near[firsts].repeat(counts)[is_crowded])
    kept = own[_foremost(pairs.take(own), gap[own], first, geometry)]
    return None, np.append(near[~is_crowded], kept)


def _sifted(pairs: Pairs, geometry: Geometry) -> tuple[None, Array]:
    """Only sorts out the convex pairs that some axis shows to be clear."""
    gap = widest_gap(pairs.a, pairs.b, pairs.part, geometry)[0]
    return None, (gap <= pairs.margin).nonzero()[0]


def _touch(form: int, pairs: Pairs, geometry: Geometry) -> tuple[Points | None, Array | None]:
    if form == _SWAPPED:
        swapped = pairs._replace(a=pairs.b, b=pairs.a, travel=-pairs.travel)
        return touch_rounded(swapped, geometry).swapped(), None
    if leaves_some := {_BOXES: touch_boxes, _ON_MESH: _on_mesh, _SIFTED: _sifted}.get(form):
        return leaves_some(pairs, geometry)
    touch = {_ROUNDED: touch_rounded, _ON_PLANE: touch_planes, _ON_FLAT: touch_flat_triangles}[form]
    return touch(pairs, geometry), None


def touch_pairs(shapes: Shapes) -> tuple[list[Points], list[int]]:
    """The points of hard pairs, by column of `Shapes.near`, and the columns that need the loop."""
    placed, geometry = Placed(shapes.shape[: SHAPE.allowance], shapes.index), shapes.geometry
    placed.find_axes()
    listed, margin = _within_reach(shapes)
    a, b, part = shapes.near[: NEAR.springy].take(listed, 1)
    kind, stiffness = placed.kind, shapes.shape[SHAPE.stiffness]
    forms = _FORMS[kind[a], kind[b]] * np.isinf(np.minimum(stiffness[a], stiffness[b]))
    if len(own := ((forms == _ON_MESH) & (kind[a] == BOX)).nonzero()[0]):
        forms[own[geometry.triangle[TRIANGLE.is_flat, part[own]] > 0]] = _ON_FLAT
    found, alone = [], []
    for form, count in enumerate(np.bincount(forms).tolist()):
        if not count:
            continue
        own = (forms == form).nonzero()[0]
        if form == _KNOWN:
            found.append(known_points(shapes, listed[own]))
            continue
        if form != _ALONE and count >= _FEWEST[form]:
            pairs = Pairs.of(placed, a[own], b[own], part[own], margin[own])
            points, left = _touch(form, pairs, geometry)
            if points is not None:
                found.append(Points(listed[own][points.pair], *points[1:]))
            own = own[:0] if left is None else own[left]
        alone += listed[own].tolist()
    return found, alone

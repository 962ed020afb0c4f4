"""The narrow phase: the normal and the points of contact of one pair of shapes.

Points that are still apart are found too, as far as a step may carry them. That is what keeps a
fast body from passing through a thin one.
"""

from typing import NamedTuple

from ..kernels.primitives import Array, Vector, kernel, law, vector
from ..laws.contacts import across
from ..laws.vectors import direction_of, dot, norm, put_vector, scale, subtract
from ..model.contact_tables import BOX, CYLINDER, HULL, PATCH, PLANE, TRIANGLE, Geometry
from .clipping import SAME_POINT, clip
from .convex import Convex, inwards, moved, support, triangle_normal, triangle_of
from .gjk import closest, separation

SLOP = 2e-5  # of the smaller shape's size: an overlap that is let be
FAST = 0.05  # of that size, in a step
CREEPING = 2e-4  # likewise: shapes that close by less meet with the normal that they have now
MOST_ADVANCES = 8
LEVEL = 1e-4  # rad
DEEPEST = -1e300


class Approach(NamedTuple):
    travel: Vector  # of B against A in one step
    margin: float  # the widest gap that matters
    size: float


class Axis(NamedTuple):
    gap: float
    normal: Vector


@law
def _face_axes(c: Convex) -> int:
    return 3 if c.kind in (BOX, HULL) else 2 if c.kind == CYLINDER else int(c.kind > PLANE)


@law
def _face_axis(c: Convex, k: int, offset: Vector) -> Vector:
    if c.kind == CYLINDER and k == 1 and norm(across(offset, c.z)) > 1e-9 * c.half[0]:
        return direction_of(across(offset, c.z))
    axis = triangle_normal(c) if c.kind > PLANE else c.z if k == 0 else c.x if k == 1 else c.y
    return axis if dot(axis, offset) >= 0.0 else scale(axis, -1.0)


@law
def rank_axis(axis: Axis, best: Axis, clear: Axis, approach: Approach) -> tuple[Axis, Axis]:
    """Update the axis that parts the shapes best, and the best along which they stay apart."""
    slop = SLOP * approach.size
    stays_apart = axis.gap + min(dot(approach.travel, axis.normal), 0.0) > -2.0 * slop
    return (
        axis if axis.gap > best.gap + 0.1 * slop else best,
        axis if stays_apart and axis.gap > clear.gap + 0.1 * slop else clear,
    )


@law
def chosen_axis(best: Axis, clear: Axis, approach: Approach) -> tuple[Axis, bool]:
    """The axis to use, and whether it is taken only to let the shapes pass.

    A box that slides from one tile to the next is nearest to its side, but clears its top.
    """
    passes = DEEPEST < clear.gap < best.gap - SLOP * approach.size
    return clear if passes else best, passes


@kernel
def _first_axis(a: Convex, b: Convex, points: Array, approach: Approach) -> tuple[Axis, bool]:
    """The `chosen_axis` among the normals of the faces."""
    offset, slop = subtract(b.centre, a.centre), SLOP * approach.size
    best = clear = Axis(DEEPEST, direction_of(offset) if norm(offset) > slop else b.z)
    of_b = _face_axes(b)
    for k in range(of_b + _face_axes(a)):
        normal = _face_axis(b, k, offset) if k < of_b else _face_axis(a, k - of_b, offset)
        axis = Axis(separation(a, b, points, normal), normal)
        if axis.gap > approach.margin:
            return axis, False
        best, clear = rank_axis(axis, best, clear, approach)
    return chosen_axis(best, clear, approach)


@kernel
def _at_first_touch(
    a: Convex, b: Convex, geometry: Geometry, guess: Vector, approach: Approach, patch: Array
) -> tuple[int, Vector, float]:
    """Any two shapes. They are brought to where they will meet, to get the normal there."""
    slop, travel, share = SLOP * approach.size, approach.travel, 0.0
    gap, normal, point, there = 0.0, guess, a.centre, b
    for advances in range(MOST_ADVANCES + 1):
        gap, normal, point = closest(a, there, geometry.point, normal, approach.size)
        closing = -dot(travel, normal)
        meets = slop < gap < closing * (1.0 - share)
        if not meets or closing < CREEPING * approach.size or advances == MOST_ADVANCES:
            break
        share += gap / closing
        there = moved(b, scale(travel, share))
    since = -share * dot(travel, normal)
    if gap > approach.margin or (share > 0.0 and gap + since < 0.0):
        return 0, normal, gap
    count, least = clip(
        a, there, geometry, normal, patch, (gap - SAME_POINT * slop, approach.margin), slop
    )
    if count == 0 or least > gap + slop:
        put_vector(patch, PATCH.point, count, point)
        patch[PATCH.gap, count] = gap
        count += 1
    for k in range(count):
        patch[PATCH.gap, k] += since
    put_vector(patch, PATCH.slide, 0, across(scale(travel, share), normal))
    return count, normal, gap


@kernel
def touch(
    a: Convex, b: Convex, geometry: Geometry, approach: Approach, patch: Array
) -> tuple[int, Vector, float]:
    """Write the points into `patch`. Returns their count, the normal from A to B, and the gap."""
    slop, gaps = SLOP * approach.size, (DEEPEST, approach.margin)
    if b.kind == PLANE:
        normal = scale(b.z, -1.0)
        axis, is_final = Axis(separation(a, b, geometry.point, normal), normal), True
    else:
        axis, is_final = _first_axis(a, b, geometry.point, approach)
    if axis.gap > approach.margin:
        return 0, axis.normal, axis.gap
    if axis.gap > DEEPEST:
        count, least = clip(a, b, geometry, axis.normal, patch, gaps, slop)
        if b.kind == PLANE and least > axis.gap + slop:  # a hull's lowest corner, on another face
            put_vector(patch, PATCH.point, count, support(a, geometry.point, axis.normal))
            patch[PATCH.gap, count] = axis.gap
            count += 1
        # A point as near as the shapes are along an axis proves that no other axis is better.
        if is_final or (count > 0 and least <= axis.gap + slop):
            return count, axis.normal, axis.gap
    return _at_first_touch(a, b, geometry, axis.normal, approach, patch)


@law
def _rises(points: Array, start: int, end: int, up: Vector) -> bool:
    edge = subtract(vector(points, 0, end), vector(points, 0, start))
    return dot(edge, up) > LEVEL * norm(edge)


@kernel
def _is_exposed(geometry: Geometry, t: int, up: Vector) -> bool:
    """Whether a triangle's topmost edge or corner is also the top of the mesh around it."""
    points, triangle, top = geometry.point, geometry.triangle, 0
    for k in (1, 2):
        if (
            dot(
                subtract(vector(points, 0, triangle[k, t]), vector(points, 0, triangle[top, t])), up
            )
            > 0.0
        ):
            top = k
    peak = triangle[top, t]
    below_next = _rises(points, triangle[(top + 1) % 3, t], peak, up)
    below_last = _rises(points, triangle[(top + 2) % 3, t], peak, up)
    if below_next and below_last:
        for k in range(geometry.fan_start[peak], geometry.fan_start[peak + 1]):
            if _rises(points, peak, geometry.fan[k], up):
                return False
    elif below_next or below_last:
        beyond = triangle[TRIANGLE.beyond + (top + 1 if below_next else top + 2) % 3, t]
        return beyond < 0 or not _rises(points, peak, beyond, up)
    return True


@kernel
def touch_triangle(
    a: Convex, mesh: Convex, t: int, geometry: Geometry, approach: Approach, patch: Array
) -> tuple[int, Vector]:
    """Like `touch`. An edge or a corner that its neighbours hide gives only the face's normal."""
    points, triangle, slop = geometry.point, geometry.triangle, SLOP * approach.size
    b = triangle_of(
        mesh,
        vector(points, 0, triangle[0, t]),
        vector(points, 0, triangle[1, t]),
        vector(points, 0, triangle[2, t]),
    )
    face = _face_axis(b, 0, subtract(b.centre, a.centre))
    gap = separation(a, b, points, face)
    if gap > approach.margin:
        return 0, face
    if not triangle[TRIANGLE.is_flat, t] or a.kind == HULL or gap < -FAST * approach.size:
        count, normal, gap = touch(a, b, geometry, approach, patch)
        if gap > approach.margin or _is_exposed(geometry, t, inwards(mesh, scale(normal, -1.0))):
            return count, normal
    return clip(
        a, b, geometry, face, patch, (min(gap, 0.0) - SAME_POINT * slop, approach.margin), slop
    )[0], face

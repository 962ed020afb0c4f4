"""The separating axis of two boxes: a face of one, or the cross product of an edge of each.

These laws have no loops and write to no table, so that `box_lanes.py` can take many pairs at once.
"""

import math
from typing import NamedTuple

from ..kernels.primitives import Vector, law
from ..laws.vectors import add, cross, direction_of, dot, scale, subtract
from .clipping import SAME_POINT
from .convex import Convex, inwards, outwards, signed
from .narrow_phase import DEEPEST, FAST, SLOP, Approach, Axis, chosen_axis, rank_axis

_PARALLEL = 1e-12  # the squared sine between two edges that have no cross product to speak of
_ZERO = (0.0, 0.0, 0.0)


class Parting(NamedTuple):
    """The axis along which two boxes are kept apart."""

    gap: float
    normal: Vector
    deepest: float  # the least gap that a point may have
    is_final: bool  # it is taken only to let the boxes pass
    is_unsure: bool
    crosses: bool  # it is that of two edges, which cross
    point: Vector  # on A, where they do


@law
def _towards(axis: Vector, offset: Vector) -> Vector:
    return scale(axis, signed(1.0, dot(axis, offset)))


@law
def sizes_of(a: Vector) -> Vector:
    return abs(a[0]), abs(a[1]), abs(a[2])


@law
def _rank_faces(
    c: Convex, gaps: Vector, offset: Vector, best: Axis, clear: Axis, approach: Approach
) -> tuple[Axis, Axis]:
    best, clear = rank_axis(Axis(gaps[2], _towards(c.z, offset)), best, clear, approach)
    best, clear = rank_axis(Axis(gaps[0], _towards(c.x, offset)), best, clear, approach)
    return rank_axis(Axis(gaps[1], _towards(c.y, offset)), best, clear, approach)


@law
def _face_axis(a: Convex, b: Convex, approach: Approach) -> tuple[Axis, bool]:
    offset = subtract(b.centre, a.centre)
    x, y, z = sizes_of(inwards(b, a.x)), sizes_of(inwards(b, a.y)), sizes_of(inwards(b, a.z))
    reach_a = add(add(scale(x, a.half[0]), scale(y, a.half[1])), scale(z, a.half[2]))
    reach_b = (dot(x, b.half), dot(y, b.half), dot(z, b.half))
    of_a = subtract(sizes_of(inwards(a, offset)), add(a.half, reach_b))
    of_b = subtract(sizes_of(inwards(b, offset)), add(b.half, reach_a))
    widest = max(of_a[0], of_a[1], of_a[2], of_b[0], of_b[1], of_b[2])
    if widest > approach.margin:
        return Axis(widest, b.z), False
    best = clear = Axis(DEEPEST, b.z)
    best, clear = _rank_faces(b, of_b, offset, best, clear, approach)
    best, clear = _rank_faces(a, of_a, offset, best, clear, approach)
    return chosen_axis(best, clear, approach)


@law
def _squared_gap(
    p: float, q: float, reach: float, to: tuple[float, float], half: tuple[float, float]
) -> float:
    """Along the cross product of two edges. It keeps its sign.

    Across the edge of A, that of B has the components `p` and `q`, B's centre is at `to`, and A
    reaches as far as `half`.
    """
    gap = abs(to[1] * p - to[0] * q) - half[0] * abs(q) - half[1] * abs(p) - reach
    square = p * p + q * q
    return gap * abs(gap) / square if square > _PARALLEL else DEEPEST


@law
def _best_across(
    b: Convex,
    own: tuple[Vector, Vector, Vector],
    to: tuple[float, float],
    half: tuple[float, float],
) -> tuple[float, Vector]:
    """The best squared gap for one edge of A, and the edge of B that gives it.

    `own` has that edge and A's other two axes, in B's axes.
    """
    (x, y, z), u, v = sizes_of(own[0]), own[1], own[2]
    on_x = _squared_gap(u[0], v[0], b.half[1] * z + b.half[2] * y, to, half)
    on_y = _squared_gap(u[1], v[1], b.half[2] * x + b.half[0] * z, to, half)
    on_z = _squared_gap(u[2], v[2], b.half[0] * y + b.half[1] * x, to, half)
    best, edge = (on_y, b.y) if on_y > on_x else (on_x, b.x)
    return (on_z, b.z) if on_z > best else (best, edge)


@law
def _edge_axis(a: Convex, b: Convex, least: float) -> tuple[Axis, Vector, Vector]:
    """The cross product that parts the boxes best, and the directions of its two edges.

    The gap is `DEEPEST` if none parts them by more than `least`.
    """
    offset, half = subtract(b.centre, a.centre), a.half
    x, y, z, to = inwards(b, a.x), inwards(b, a.y), inwards(b, a.z), inwards(a, offset)
    on_x, with_x = _best_across(b, (x, y, z), (to[1], to[2]), (half[1], half[2]))
    on_y, with_y = _best_across(b, (y, z, x), (to[2], to[0]), (half[2], half[0]))
    on_z, with_z = _best_across(b, (z, x, y), (to[0], to[1]), (half[0], half[1]))
    best, of_a, of_b = (on_y, a.y, with_y) if on_y > on_x else (on_x, a.x, with_x)
    best, of_a, of_b = (on_z, a.z, with_z) if on_z > best else (best, of_a, of_b)
    if not best > least * abs(least):
        return Axis(DEEPEST, of_a), of_a, of_b
    normal = _towards(direction_of(cross(of_a, of_b)), offset)
    return Axis(signed(math.sqrt(abs(best)), best), normal), of_a, of_b


@law
def _edge_towards(c: Convex, edge: Vector, direction: Vector) -> tuple[Vector, float]:
    """The middle and half length of the edge along one of a box's axes that lies farthest out."""
    own, along = inwards(c, direction), inwards(c, edge)
    length = abs(dot(along, c.half))
    corner = outwards(
        c, (signed(c.half[0], own[0]), signed(c.half[1], own[1]), signed(c.half[2], own[2]))
    )
    return add(c.centre, subtract(corner, scale(edge, dot(corner, edge)))), length


@law
def _crossing(
    a: Convex, b: Convex, of_a: Vector, of_b: Vector, normal: Vector
) -> tuple[bool, Vector]:
    """Whether two edges cross as seen along their normal, and the point on A at which they do."""
    start, reach_a = _edge_towards(a, of_a, normal)
    end, reach_b = _edge_towards(b, of_b, scale(normal, -1.0))
    way, area = subtract(end, start), dot(cross(of_a, of_b), normal)
    s, t = dot(cross(way, of_b), normal) / area, dot(cross(way, of_a), normal) / area
    return abs(s) <= reach_a and abs(t) <= reach_b, add(start, scale(of_a, s))


@law
def parting_of(a: Convex, b: Convex, approach: Approach) -> Parting:
    """It is unsure where a corner is nearest to an edge or to a corner, and where fast edges are
    about to meet. The normal is then a guess.
    """
    slop, travel = SLOP * approach.size, approach.travel
    (gap, normal), is_final = _face_axis(a, b, approach)
    if not (is_final or gap > approach.margin):
        edges, of_a, of_b = _edge_axis(a, b, min(gap + slop, approach.margin))
        if edges.gap > DEEPEST:
            gap, normal = edges
            crosses, point = _crossing(a, b, of_a, of_b, normal)
            is_fast = dot(travel, travel) >= (FAST * approach.size) ** 2
            is_unsure = not crosses or (is_fast and slop < gap < -dot(travel, normal))
            return Parting(gap, normal, gap - SAME_POINT * slop, False, is_unsure, crosses, point)
    return Parting(gap, normal, DEEPEST, is_final, False, False, _ZERO)

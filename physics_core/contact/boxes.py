"""The narrow phase for two boxes, in closed form. `touching` does what it leaves open.

Two boxes are parted by a face of one, or by the cross product of an edge of each. The laws
have no loops and write to no table, so that `box_lanes.py` can take many pairs at once.
"""

import math
from typing import NamedTuple

from ..kernels.primitives import Array, Vector, law, summing_kernel, vector
from ..laws.vectors import TINY, add, cross, direction_of, dot, put_vector, scale, subtract
from ..model.contact_tables import PATCH
from .clipping import SAME_POINT
from .convex import Convex, Face, box_face, inwards, outwards, signed
from .narrow_phase import DEEPEST, FAST, SLOP, Approach, Axis, chosen_axis, rank_axis

UNSURE = -1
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


class Facing(NamedTuple):
    """One box's face as seen along the normal from the other's, which is the `frame`.

    A place in that view is two coordinates, which run from −1 to 1 across the frame, and a gap.
    """

    frame: Face
    on_a: Vector  # the way from the frame to A, for each unit of gap
    middle: Vector
    u: Vector
    v: Vector
    limits: tuple[float, float]  # where the frame's sides are taken to lie


@law
def _towards(axis: Vector, offset: Vector) -> Vector:
    return scale(axis, signed(1.0, dot(axis, offset)))


@law
def _unsigned(a: Vector) -> Vector:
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
    x, y, z = _unsigned(inwards(b, a.x)), _unsigned(inwards(b, a.y)), _unsigned(inwards(b, a.z))
    reach_a = add(add(scale(x, a.half[0]), scale(y, a.half[1])), scale(z, a.half[2]))
    reach_b = (dot(x, b.half), dot(y, b.half), dot(z, b.half))
    of_a = subtract(_unsigned(inwards(a, offset)), add(a.half, reach_b))
    of_b = subtract(_unsigned(inwards(b, offset)), add(b.half, reach_a))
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
    (x, y, z), u, v = _unsigned(own[0]), own[1], own[2]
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


@law
def _reader(edge: Vector, normal: Vector, rise: Vector) -> Vector:
    """Its dot product with a vector is the multiple of `edge` in it, as seen along `normal`."""
    return scale(subtract(edge, scale(rise, dot(edge, normal))), 1.0 / dot(edge, edge))


@law
def facing_of(a: Convex, b: Convex, normal: Vector, slop: float) -> Facing:
    face = box_face(a, inwards(a, normal))
    frame = box_face(b, inwards(b, scale(normal, -1.0)))
    on_b = abs(dot(frame.normal, normal)) >= abs(dot(face.normal, normal)) - 1e-6
    if not on_b:
        frame, face = face, frame
    rise = scale(frame.normal, 1.0 / dot(frame.normal, normal))
    x, y = _reader(frame.u, normal, rise), _reader(frame.v, normal, rise)
    z, offset = scale(rise, -1.0 if on_b else 1.0), subtract(face.middle, frame.middle)
    return Facing(
        frame,
        scale(normal, -1.0 if on_b else 0.0),
        (dot(offset, x), dot(offset, y), dot(offset, z)),
        (dot(face.u, x), dot(face.u, y), dot(face.u, z)),
        (dot(face.v, x), dot(face.v, y), dot(face.v, z)),
        (1.0 + slop * math.sqrt(dot(x, x)), 1.0 + slop * math.sqrt(dot(y, y))),
    )


@law
def _within(start: float, way: float, limit: float) -> tuple[float, float]:
    """The shares of a way between which it is no farther than `limit` from 0."""
    per_way = 1.0 / (way + signed(TINY, way))
    middle, half = -start * per_way, limit * abs(per_way)
    return middle - half, middle + half


@law
def _or_nowhere(place: Vector, exists: bool) -> Vector:
    return place[0], place[1], place[2] if exists else math.inf


@law
def side_over_frame(facing: Facing, u: Vector, v: Vector) -> tuple[Vector, Vector]:
    """Where the side from middle + u + v to middle − u + v comes over the frame, and where it
    leaves it before its end. A place that does not exist has an endless gap.
    """
    corner, way, limits = add(add(facing.middle, u), v), scale(u, -2.0), facing.limits
    across, along = _within(corner[0], way[0], limits[0]), _within(corner[1], way[1], limits[1])
    enters, leaves = max(across[0], along[0], 0.0), min(across[1], along[1], 1.0)
    return (
        _or_nowhere(add(corner, scale(way, enters)), enters <= leaves),
        _or_nowhere(add(corner, scale(way, leaves)), enters <= leaves < 1.0),
    )


@law
def corner_under_face(facing: Facing, x: float, y: float) -> Vector:
    """One of the frame's, likewise."""
    middle, u, v = facing.middle, facing.u, facing.v
    per_area = 1.0 / (u[0] * v[1] - u[1] * v[0])
    s = ((x - middle[0]) * v[1] - (y - middle[1]) * v[0]) * per_area
    t = ((y - middle[1]) * u[0] - (x - middle[0]) * u[1]) * per_area
    return _or_nowhere((x, y, middle[2] + s * u[2] + t * v[2]), max(abs(s), abs(t)) < 1.0)


@law
def point_on_a(facing: Facing, place: Vector) -> Vector:
    frame = facing.frame
    point = add(frame.middle, add(scale(frame.u, place[0]), scale(frame.v, place[1])))
    return add(point, scale(facing.on_a, place[2]))


@law
def is_new(table: Array, row: int, columns: tuple[int, int], point: Vector, slop: float) -> bool:
    """Whether a point is none of those in some columns of a table."""
    nearest = math.inf
    for k in range(columns[0], columns[1]):
        apart = subtract(point, vector(table, row, k))
        nearest = min(nearest, dot(apart, apart))
    return nearest > (SAME_POINT * slop) ** 2


@law
def _note(patch: Array, count: int, place: Vector, gaps: tuple[float, float]) -> int:
    if not gaps[0] <= place[2] < gaps[1]:
        return count
    put_vector(patch, PATCH.spare, count, place)
    return count + 1


@law
def _overlap(facing: Facing, gaps: tuple[float, float], patch: Array) -> int:
    """List the corners of the part of the face that lies over the frame."""
    count, u, v, x, y = 0, facing.u, facing.v, 1.0, 1.0
    reach = add(_unsigned(facing.middle), add(_unsigned(u), _unsigned(v)))
    is_inside = max(reach[0], reach[1]) < 1.0  # as on a floor
    for _ in range(4):
        if is_inside:
            count = _note(patch, count, add(add(facing.middle, u), v), gaps)
        else:
            enters, leaves = side_over_frame(facing, u, v)
            count = _note(patch, _note(patch, count, enters, gaps), leaves, gaps)
        u, v = v, scale(u, -1.0)
    for _ in range(0 if is_inside else 4):
        count, x, y = _note(patch, count, corner_under_face(facing, x, y), gaps), -y, x
    return count


@summing_kernel
def touch_boxes(
    a: Convex, b: Convex, approach: Approach, patch: Array
) -> tuple[int, Vector, float]:
    """Like `touch`. The count is `UNSURE` where `touch` has to find the points."""
    parting, slop = parting_of(a, b, approach), SLOP * approach.size
    gap, normal, count, least = parting.gap, parting.normal, 0, math.inf
    if gap > approach.margin:
        return 0, normal, gap
    if parting.is_unsure:
        return UNSURE, normal, gap
    facing = facing_of(a, b, normal, slop)
    for k in range(_overlap(facing, (parting.deepest, approach.margin), patch)):
        place = vector(patch, PATCH.spare, k)
        point = point_on_a(facing, place)
        if is_new(patch, PATCH.point, (0, count), point, slop):
            put_vector(patch, PATCH.point, count, point)
            patch[PATCH.gap, count] = place[2]
            count, least = count + 1, min(least, place[2])
    put_vector(patch, PATCH.slide, 0, _ZERO)
    if parting.is_final or least <= gap + slop:
        return count, normal, gap
    if not parting.crosses:
        return UNSURE, normal, gap
    put_vector(patch, PATCH.point, count, parting.point)
    patch[PATCH.gap, count] = gap
    return count + 1, normal, gap

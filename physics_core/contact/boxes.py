"""The narrow phase for two boxes, in closed form. `touch` does what it leaves open.

Along their separating axis, a face of one is cut to the outline of a face of the other.
"""

import math
from typing import NamedTuple

from ..kernels.primitives import Array, Vector, law, summing_kernel, vector
from ..laws.vectors import TINY, add, dot, put_vector, scale, subtract
from ..model.contact_tables import PATCH
from .box_axes import parting_of, sizes_of
from .clipping import SAME_POINT
from .convex import Convex, Face, box_face, inwards, signed
from .narrow_phase import SLOP, Approach

UNSURE = -1
_ZERO = (0.0, 0.0, 0.0)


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
    reach = add(sizes_of(facing.middle), add(sizes_of(u), sizes_of(v)))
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

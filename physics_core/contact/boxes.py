"""The narrow phase for two boxes, in closed form. `touching` does what it leaves open.

Two boxes are parted by a face of one, or by the cross product of an edge of each.
"""

import math

from ..kernels.primitives import Array, Vector, law, summing_kernel, vector
from ..laws.vectors import TINY, add, cross, direction_of, dot, put_vector, scale, subtract
from ..model.contact_tables import PATCH
from .clipping import SAME_POINT
from .convex import Convex, Face, box_face, inwards, outwards, signed
from .narrow_phase import DEEPEST, FAST, SLOP, Approach, Axis, chosen_axis, rank_axis

UNSURE = -1
_PARALLEL = 1e-12  # the squared sine between two edges that have no cross product to speak of
_ZERO = (0.0, 0.0, 0.0)


@law
def _towards(axis: Vector, offset: Vector) -> Vector:
    return scale(axis, signed(1.0, dot(axis, offset)))


@law
def _unsigned(a: Vector) -> Vector:
    return abs(a[0]), abs(a[1]), abs(a[2])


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
    for c, gaps in ((b, of_b), (a, of_a)):
        best, clear = rank_axis(Axis(gaps[2], _towards(c.z, offset)), best, clear, approach)
        best, clear = rank_axis(Axis(gaps[0], _towards(c.x, offset)), best, clear, approach)
        best, clear = rank_axis(Axis(gaps[1], _towards(c.y, offset)), best, clear, approach)
    return chosen_axis(best, clear, approach)


@law
def _edge_axis(a: Convex, b: Convex, least: float) -> tuple[Axis, Vector, Vector]:
    """The cross product that parts the boxes best, and the directions of its two edges.

    The gap is `DEEPEST` if none parts them by more than `least`.
    """
    offset = subtract(b.centre, a.centre)
    best, of_a, of_b = least * abs(least), _ZERO, _ZERO  # a gap is squared, but keeps its sign
    edge, u, v, (along, wide, high) = a.x, a.y, a.z, a.half
    on_edge, on_u, on_v = inwards(b, edge), inwards(b, u), inwards(b, v)
    for _ in range(3):
        to_u, to_v, (x, y, z) = dot(offset, u), dot(offset, v), _unsigned(on_edge)
        for other, p, q, reach in (
            (b.x, on_u[0], on_v[0], b.half[1] * z + b.half[2] * y),
            (b.y, on_u[1], on_v[1], b.half[2] * x + b.half[0] * z),
            (b.z, on_u[2], on_v[2], b.half[0] * y + b.half[1] * x),
        ):
            gap = abs(to_v * p - to_u * q) - wide * abs(q) - high * abs(p) - reach
            square = p * p + q * q
            if gap * abs(gap) > best * square and square > _PARALLEL:
                best, of_a, of_b = gap * abs(gap) / square, edge, other
        edge, u, v, along, wide, high = u, v, edge, wide, high, along
        on_edge, on_u, on_v = on_u, on_v, on_edge
    if dot(of_a, of_a) == 0.0:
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
def _within(start: float, way: float, limit: float) -> tuple[float, float]:
    """The shares of a way between which it is no farther than `limit` from 0."""
    per_way = 1.0 / (way + signed(TINY, way))
    middle, half = -start * per_way, limit * abs(per_way)
    return middle - half, middle + half


@law
def _note(patch: Array, count: int, corner: Vector, gaps: tuple[float, float]) -> int:
    if not gaps[0] <= corner[2] < gaps[1]:
        return count
    put_vector(patch, PATCH.spare, count, corner)
    return count + 1


@law
def _overlap(
    middle: Vector,
    u: Vector,
    v: Vector,
    limits: tuple[float, float],
    gaps: tuple[float, float],
    patch: Array,
) -> int:
    """List the corners of the part of a parallelogram that lies over the square from −1 to 1.

    Each is two coordinates and a gap. The square's sides are taken to lie at `limits`.
    """
    count, corner = 0, add(add(middle, u), v)
    way, then = scale(u, -2.0), scale(v, -2.0)
    reach = add(_unsigned(middle), add(_unsigned(u), _unsigned(v)))
    if max(reach[0], reach[1]) < 1.0:  # as on a floor
        for _ in range(4):
            count = _note(patch, count, corner, gaps)
            corner, way, then = add(corner, way), then, scale(way, -1.0)
        return count
    for _ in range(4):
        across, along = _within(corner[0], way[0], limits[0]), _within(corner[1], way[1], limits[1])
        enters, leaves = max(across[0], along[0], 0.0), min(across[1], along[1], 1.0)
        if enters <= leaves:
            count = _note(patch, count, add(corner, scale(way, enters)), gaps)
            if leaves < 1.0:
                count = _note(patch, count, add(corner, scale(way, leaves)), gaps)
        corner, way, then = add(corner, way), then, scale(way, -1.0)
    x, y, per_area = 1.0, 1.0, 1.0 / (u[0] * v[1] - u[1] * v[0])
    for _ in range(4):
        s = ((x - middle[0]) * v[1] - (y - middle[1]) * v[0]) * per_area
        t = ((y - middle[1]) * u[0] - (x - middle[0]) * u[1]) * per_area
        if max(abs(s), abs(t)) < 1.0:
            count = _note(patch, count, (x, y, middle[2] + s * u[2] + t * v[2]), gaps)
        x, y = -y, x
    return count


@law
def _reader(edge: Vector, normal: Vector, rise: Vector) -> Vector:
    """Its dot product with a vector is the multiple of `edge` in it, as seen along `normal`."""
    return scale(subtract(edge, scale(rise, dot(edge, normal))), 1.0 / dot(edge, edge))


@law
def _clip(
    frame: Face,
    face: Face,
    normal: Vector,
    on_b: bool,
    gaps: tuple[float, float],
    slop: float,
    patch: Array,
) -> tuple[int, float]:
    """Like `clipping.clip`, for a face that is cut to the outline of `frame`."""
    rise = scale(frame.normal, 1.0 / dot(frame.normal, normal))
    x, y = _reader(frame.u, normal, rise), _reader(frame.v, normal, rise)
    z, offset = scale(rise, -1.0 if on_b else 1.0), subtract(face.middle, frame.middle)
    count = _overlap(
        (dot(offset, x), dot(offset, y), dot(offset, z)),
        (dot(face.u, x), dot(face.u, y), dot(face.u, z)),
        (dot(face.v, x), dot(face.v, y), dot(face.v, z)),
        (1.0 + slop * math.sqrt(dot(x, x)), 1.0 + slop * math.sqrt(dot(y, y))),
        gaps,
        patch,
    )
    kept, least = 0, gaps[1]
    for k in range(count):
        s, t, gap = vector(patch, PATCH.spare, k)
        point = add(frame.middle, add(scale(frame.u, s), scale(frame.v, t)))
        point, is_new = subtract(point, scale(normal, gap if on_b else 0.0)), True
        for other in range(kept):
            apart = subtract(point, vector(patch, PATCH.point, other))
            is_new &= dot(apart, apart) > (SAME_POINT * slop) ** 2
        if is_new:
            put_vector(patch, PATCH.point, kept, point)
            patch[PATCH.gap, kept] = gap
            kept, least = kept + 1, min(least, gap)
    return kept, least


@summing_kernel
def touch_boxes(
    a: Convex, b: Convex, approach: Approach, patch: Array
) -> tuple[int, Vector, float]:
    """Like `touch`. The count is `UNSURE` where a corner is nearest to an edge or to a corner,
    and where fast edges are about to meet. The normal is then a guess.
    """
    slop, travel = SLOP * approach.size, approach.travel
    (gap, normal), is_final = _face_axis(a, b, approach)
    if gap > approach.margin:
        return 0, normal, gap
    deepest, point, crosses = DEEPEST, a.centre, False
    if not is_final:
        edges, of_a, of_b = _edge_axis(a, b, min(gap + slop, approach.margin))
        if edges.gap > approach.margin:
            return 0, normal, edges.gap
        if edges.gap > DEEPEST:
            (gap, normal), deepest = edges, edges.gap - SAME_POINT * slop
            crosses, point = _crossing(a, b, of_a, of_b, normal)
            is_fast = dot(travel, travel) >= (FAST * approach.size) ** 2
            if not crosses or (is_fast and slop < gap < -dot(travel, normal)):
                return UNSURE, normal, gap
    face = box_face(a, inwards(a, normal))
    frame = box_face(b, inwards(b, scale(normal, -1.0)))
    on_b = abs(dot(frame.normal, normal)) >= abs(dot(face.normal, normal)) - 1e-6
    if not on_b:
        frame, face = face, frame
    count, least = _clip(frame, face, normal, on_b, (deepest, approach.margin), slop, patch)
    put_vector(patch, PATCH.slide, 0, _ZERO)
    if is_final or (count > 0 and least <= gap + slop):
        return count, normal, gap
    if not crosses:
        return UNSURE, normal, gap
    put_vector(patch, PATCH.point, count, point)
    patch[PATCH.gap, count] = gap
    return count + 1, normal, gap

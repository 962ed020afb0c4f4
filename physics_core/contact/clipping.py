"""The points at which two facing shapes meet: one's face, cut down to the other's outline."""

from ..kernels.primitives import Array, Vector, kernel, law, vector
from ..laws.vectors import add, cross, direction_of, dot, norm, put_vector, scale, subtract
from ..model.contact_tables import PATCH, PATCH_COLUMNS, Geometry
from .convex import Convex, face_of

SAME_POINT = 50  # slops: points that are nearer count as one
_ASKEW = 0.3  # the cosine below which a face no longer faces the other shape
_PARALLEL = 0.05  # rad, between two lines


@kernel
def _cut(
    patch: Array, source: int, target: int, count: int, at: Vector, out: Vector, slop: float
) -> int:
    """Keep what of a polygon, line or point is behind a plane. Returns the count of corners."""
    kept, last = 0, vector(patch, source, count - 1)
    last_over = dot(subtract(last, at), out) - slop
    for k in range(count):
        corner = vector(patch, source, k)
        over = dot(subtract(corner, at), out) - slop
        if over * last_over < 0.0 and (k > 0 or count > 2) and kept < PATCH_COLUMNS - 1:
            share = last_over / (last_over - over)
            put_vector(patch, target, kept, add(last, scale(subtract(corner, last), share)))
            kept += 1
        if over <= 0.0 and kept < PATCH_COLUMNS:
            put_vector(patch, target, kept, corner)
            kept += 1
        last, last_over = corner, over
    return kept


@law
def _cut_to_outline(
    patch: Array, row: int, count: int, frame: int, sides: int, normal: Vector, slop: float
) -> tuple[int, int]:
    """Cut the corners in `row` to those in `frame`, seen along `normal`. Returns row and count."""
    spare = PATCH.spare
    for k in range(sides):
        if count == 0:
            break
        at, to = vector(patch, frame, k), vector(patch, frame, (k + 1) % sides)
        out = subtract(at, to)
        if sides > 2:
            out = cross(out, normal)
            if dot(out, subtract(vector(patch, frame, (k + 2) % sides), at)) > 0.0:
                out = scale(out, -1.0)
        count = _cut(patch, row, spare, count, at, out, slop * norm(out))
        row, spare = spare, row
    return row, count


@law
def _squareness(count: int, face_normal: Vector, normal: Vector) -> float:
    return 2.0 if count == 0 else abs(dot(face_normal, normal)) if count > 2 else 0.0


@kernel
def clip(
    a: Convex,
    b: Convex,
    geometry: Geometry,
    normal: Vector,
    patch: Array,
    gaps: tuple[float, float],
    slop: float,
) -> tuple[int, float]:
    """Write the points whose gap along `normal` lies between `gaps`. Returns count and least."""
    put_vector(patch, PATCH.slide, 0, (0.0, 0.0, 0.0))
    count_a, normal_a = face_of(a, geometry, normal, patch, PATCH.face_a)
    count_b, normal_b = face_of(b, geometry, scale(normal, -1.0), patch, PATCH.face_b)
    square_a, square_b = (
        _squareness(count_a, normal_a, normal),
        _squareness(count_b, normal_b, normal),
    )
    if count_a == 2 and count_b == 2:
        line_a = direction_of(
            subtract(vector(patch, PATCH.face_a, 1), vector(patch, PATCH.face_a, 0))
        )
        line_b = direction_of(
            subtract(vector(patch, PATCH.face_b, 1), vector(patch, PATCH.face_b, 0))
        )
        if abs(dot(line_a, line_b)) > 0.5 and abs(dot(cross(line_a, line_b), normal)) < _PARALLEL:
            normal_b = subtract(normal, scale(line_b, dot(normal, line_b)))
            square_b = norm(normal_b)
    on_b = square_b >= square_a - 1e-6
    if max(square_a, square_b) < _ASKEW:
        return 0, gaps[1]
    if on_b:
        row, count, frame, sides, face = PATCH.face_a, count_a, PATCH.face_b, count_b, normal_b
    else:
        row, count, frame, sides, face = PATCH.face_b, count_b, PATCH.face_a, count_a, normal_a
    row, count = _cut_to_outline(patch, row, count, frame, sides, normal, slop)

    kept, least, origin = 0, gaps[1], vector(patch, frame, 0)
    first = last = origin
    for k in range(count):
        corner = vector(patch, row, k)
        ahead = dot(subtract(origin, corner), face) / dot(normal, face)
        gap = (ahead if on_b else -ahead) - a.radius - b.radius
        point = add(corner, scale(normal, a.radius if on_b else a.radius + ahead))
        is_new = (
            kept == 0
            or min(norm(subtract(point, first)), norm(subtract(point, last))) > SAME_POINT * slop
        )
        if gaps[0] <= gap < gaps[1] and is_new and kept < PATCH_COLUMNS - 1:
            put_vector(patch, PATCH.point, kept, point)
            patch[PATCH.gap, kept] = gap
            first, last = point if kept == 0 else first, point
            kept, least = kept + 1, min(least, gap)
    return kept, least

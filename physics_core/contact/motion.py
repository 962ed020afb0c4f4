"""Where the shapes are, and how far they may get within a step."""

from ..kernels.primitives import (
    Array,
    Index,
    Quaternion,
    Real,
    Vector,
    any_of,
    each,
    kernel,
    law,
    number,
    quaternion,
    sqrt,
    vector,
    where,
)
from ..laws.vectors import (
    add,
    cross,
    has_length,
    multiply,
    norm,
    put_quaternion,
    put_vector,
    rotate,
    scale,
    subtract,
    vector_part,
)
from ..model.contact_tables import CONCAVE, NEAR, PLANE, SHAPE, SHAPE_INDEX, Shapes
from ..model.tables import MOTION
from .narrow_phase import SLOP, Approach

_LEAST_MARGIN = 0.01  # of a body's half width
_TOLERATED = 0.1  # likewise: how far a body may be thrown beyond what was looked at
_DOUBT = 10.0  # slops: a point that is found may be so much nearer than its shapes are
FEW_PAIRS = 40  # are not worth boxing or skipping


@law
def _sweep(shape: Array, s: Index, spin: Real, step: float) -> Real:
    return step * spin * number(shape, SHAPE.corner, s)


@law
def _extent(shape: Array, s: Index, turn: Quaternion) -> Vector:
    (x, y, z), radius = vector(shape, SHAPE.half, s), number(shape, SHAPE.radius, s)
    a, b, c = rotate(turn, (x, 0.0, 0.0)), rotate(turn, (0.0, y, 0.0)), rotate(turn, (0.0, 0.0, z))
    return (
        abs(a[0]) + abs(b[0]) + abs(c[0]) + radius,
        abs(a[1]) + abs(b[1]) + abs(c[1]) + radius,
        abs(a[2]) + abs(b[2]) + abs(c[2]) + radius,
    )


@law
def _chord(p: Quaternion, q: Quaternion) -> Real:
    """A bound on how far a unit vector moves from one turn to another.

    It is exactly zero for equal turns, as it must be: an anchor that lies still has no skin.
    """
    w, x, y, z = p[0] - q[0], p[1] - q[1], p[2] - q[2], p[3] - q[3]
    return 2.0 * sqrt(w * w + x * x + y * y + z * z)


@law
def can_meet(shape: Array, a: Index, b: Index) -> Real:
    """Whether both are present, and one at least moves."""
    return number(shape, SHAPE.presence, a) * number(shape, SHAPE.presence, b) >= 2.0


@law
def gap_of_balls(shape: Array, a: int, b: int) -> float:
    """Between the balls around two shapes."""
    offset = subtract(vector(shape, SHAPE.centre, b), vector(shape, SHAPE.centre, a))
    return norm(offset) - number(shape, SHAPE.bound, a) - number(shape, SHAPE.bound, b)


@law
def gap_of_bounds(shapes: Shapes, a: int, b: int) -> float:
    """Between the balls or the boxes around two shapes, once the odometers are wound."""
    shape = shapes.shape
    u, v, w = subtract(vector(shape, SHAPE.centre, b), vector(shape, SHAPE.centre, a))
    x, y, z = add(vector(shape, SHAPE.extent, a), vector(shape, SHAPE.extent, b))
    return max(gap_of_balls(shape, a, b), abs(u) - x, abs(v) - y, abs(w) - z)


@law
def approach_of(shapes: Shapes, a: int, b: int) -> tuple[Approach, float]:
    """Also returns the part of its margin that is only for sensing."""
    shape = shapes.shape
    travel = subtract(vector(shape, SHAPE.travel, b), vector(shape, SHAPE.travel, a))
    margin = norm(travel) + number(shape, SHAPE.margin, a) + number(shape, SHAPE.margin, b)
    sensing = max(number(shape, SHAPE.sensing, a), number(shape, SHAPE.sensing, b))
    sensed = sensing * (number(shape, SHAPE.girth, a) + number(shape, SHAPE.girth, b))
    size, other = number(shape, SHAPE.bound, a), number(shape, SHAPE.bound, b)
    size = min(size, other) if number(shapes.index, SHAPE_INDEX.kind, b) < PLANE else size
    return Approach(travel, margin + sensed, size), sensed


@law
def note_gap(shapes: Shapes, p: int, gap: float, size: float) -> None:
    """A listed pair has at least this gap."""
    a, b, shape = shapes.near[NEAR.a, p], shapes.near[NEAR.b, p], shapes.shape
    gone = number(shape, SHAPE.odometer, a) + number(shape, SHAPE.odometer, b)
    shapes.clear[p] = gone + gap - _DOUBT * SLOP * size


@kernel
def wind_odometers(shape: Array) -> None:
    """A pair that was seen apart need not be looked at until its shapes have gone that far."""
    for s in range(shape.shape[1]):
        centre, turn = vector(shape, SHAPE.centre, s), quaternion(shape, SHAPE.turn, s)
        swing = _chord(turn, quaternion(shape, SHAPE.last_turn, s)) * number(shape, SHAPE.bound, s)
        gone = norm(subtract(centre, vector(shape, SHAPE.last_centre, s))) + swing
        put_vector(shape, SHAPE.last_centre, s, centre)
        put_quaternion(shape, SHAPE.last_turn, s, turn)
        put_vector(shape, SHAPE.extent, s, _extent(shape, s, turn))
        shape[SHAPE.odometer, s] += gone
        ahead = norm(vector(shape, SHAPE.travel, s)) + number(shape, SHAPE.margin, s)
        shape[SHAPE.horizon, s] = shape[SHAPE.odometer, s] + ahead


@kernel
def place_shapes(
    shapes: Shapes, node: Array, speeds: Array, step: float, sag: float, afresh: bool
) -> bool:
    """True if the list of pairs still serves. `sag` is how far gravity moves a body in a step."""
    shape, serves = shapes.shape, True
    for s in each(0, shape.shape[1]):
        n, kind = shapes.index[SHAPE_INDEX.node, s], shapes.index[SHAPE_INDEX.kind, s]
        turn, spin = quaternion(node, MOTION.orientation, n), vector(speeds, 3, n)
        centre, velocity = vector(node, MOTION.position, n), vector(speeds, 0, n)
        offset, own_turn = vector(shape, SHAPE.offset, s), quaternion(shape, SHAPE.own_turn, s)
        if has_length(offset):
            arm = rotate(turn, offset)
            centre, velocity = add(centre, arm), add(velocity, cross(spin, arm))
        if has_length(vector_part(own_turn)):
            turn = multiply(turn, own_turn)
        travel = scale(velocity, step)
        if afresh:
            least = sag + _LEAST_MARGIN * number(shape, SHAPE.inner, s)
            shape[SHAPE.allowance, s] = where((kind < PLANE) | (kind == CONCAVE), least, 0.0)
        margin = number(shape, SHAPE.allowance, s) + _sweep(shape, s, norm(spin), step)
        put_vector(shape, SHAPE.centre, s, centre)
        put_quaternion(shape, SHAPE.turn, s, turn)
        put_vector(shape, SHAPE.travel, s, travel)
        shape[SHAPE.margin, s] = margin

        reach = norm(subtract(centre, vector(shape, SHAPE.listed_centre, s)))
        if any_of(kind > PLANE):
            turned = _chord(turn, quaternion(shape, SHAPE.listed_turn, s))
            reach = reach + where(kind > PLANE, turned * number(shape, SHAPE.corner, s), 0.0)
        reach = reach + norm(travel) + margin
        is_present = number(shape, SHAPE.presence, s) > 0.0
        serves = serves and not any_of(is_present & (reach > number(shape, SHAPE.skin, s)))
    return serves


@kernel
def widen_margins(shapes: Shapes, before: Array, after: Array, step: float) -> bool:
    """True if a body was thrown so hard that the step must look farther around it."""
    shape, thrown = shapes.shape, False
    for s in each(0, shape.shape[1]):
        n, allowance = shapes.index[SHAPE_INDEX.node, s], number(shape, SHAPE.allowance, s)
        speed = norm(subtract(vector(after, 0, n), vector(before, 0, n)))
        spin = norm(subtract(vector(after, 3, n), vector(before, 3, n)))
        change = step * speed + _sweep(shape, s, spin, step)
        too_far = change > allowance + _TOLERATED * number(shape, SHAPE.inner, s)
        shape[SHAPE.allowance, s] = where(too_far, 1.5 * change, allowance)
        thrown = thrown or any_of(too_far)
    return thrown

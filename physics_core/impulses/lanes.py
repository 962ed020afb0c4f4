"""The mechanics of one lane of a batch: a manifold's two bodies, and one of its points."""

from ..kernels.primitives import Array, Vector, law, vector_at
from ..laws.vectors import add, cross, dot, masked, put_vector_at, scale, subtract
from ..model.crowd_tables import LANE, RESPONSE, RESPONSE_ROWS
from ..model.impulse_tables import ITEM
from .items import frame_of

_A, _B = LANE.speeds, LANE.speeds + 6


@law
def _response(lane: Array, point: Array, end: int, impulse: Vector) -> tuple[Vector, Vector]:
    """What an impulse at the point adds to the velocity and the spin of one end."""
    at, torque = (
        LANE.response + RESPONSE_ROWS * end,
        cross(vector_at(point, ITEM.arm + 3 * end), impulse),
    )
    xx, yy, zz = vector_at(lane, at + RESPONSE.diagonal)
    xy, xz, yz = vector_at(lane, at + RESPONSE.mixed)
    spin = (dot((xx, xy, xz), torque), dot((xy, yy, yz), torque), dot((xz, yz, zz), torque))
    return masked(impulse, vector_at(lane, at + RESPONSE.linear)), spin


@law
def _at_point(point: Array, end: int, velocity: Vector, spin: Vector) -> Vector:
    return add(velocity, cross(spin, vector_at(point, ITEM.arm + 3 * end)))


@law
def _in_frame(point: Array, velocity: Vector) -> Vector:
    normal, x, y = frame_of(point)
    return dot(normal, velocity), dot(x, velocity), dot(y, velocity)


@law
def point_rates(lane: Array, point: Array, row: int) -> Vector:
    """From the speeds of both ends, which begin at `row`."""
    of_a = _at_point(point, 0, vector_at(lane, row), vector_at(lane, row + 3))
    of_b = _at_point(point, 1, vector_at(lane, row + 6), vector_at(lane, row + 9))
    return _in_frame(point, subtract(of_b, of_a))


@law
def point_mobility(lane: Array, point: Array, impulse: Vector) -> Vector:
    of_a, of_b = _response(lane, point, 0, impulse), _response(lane, point, 1, impulse)
    return _in_frame(
        point, add(_at_point(point, 0, of_a[0], of_a[1]), _at_point(point, 1, of_b[0], of_b[1]))
    )


@law
def push_point(lane: Array, point: Array, amounts: Vector) -> None:
    normal, x, y = frame_of(point)
    impulse = add(scale(normal, amounts[0]), add(scale(x, amounts[1]), scale(y, amounts[2])))
    of_a, of_b = _response(lane, point, 0, impulse), _response(lane, point, 1, impulse)
    put_vector_at(lane, _A, subtract(vector_at(lane, _A), of_a[0]))
    put_vector_at(lane, _A + 3, subtract(vector_at(lane, _A + 3), of_a[1]))
    put_vector_at(lane, _B, add(vector_at(lane, _B), of_b[0]))
    put_vector_at(lane, _B + 3, add(vector_at(lane, _B + 3), of_b[1]))

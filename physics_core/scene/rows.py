"""How joints, couplings and ropes say what they ask of bodies.

A projection is a number read off two bodies. A coordinate is a function of a few projections, such
as an angle or a distance. A row is a weighted sum of coordinates, which may touch any number of
bodies, and a role that says what force it gives.
"""

from collections.abc import Callable
from typing import NamedTuple

from ..kernels.primitives import Quaternion, Vector
from .description import ZERO, Anchor, Body

Part = Body | Anchor
StartPose = Callable[[Part], tuple[Vector, Quaternion]]

LOCK, LIMIT, MOTOR, SERVO, SPRING, CORD = range(6)
"""A row's gap stays zero; or not below zero; or has a rate; or seeks zero with a bounded force;
or is drawn to zero by a spring and a damper; or is so only while it is below zero."""

PLAIN, ANGLE, SPAN, ROTATION = range(4)
"""A coordinate is its one projection; or atan2 of the sums of its even and of its odd ones, with
whole turns; or the length of a rope's span, from three; or a component of a rotation vector."""


class Projection(NamedTuple):
    """Of a vector on `normal`, which is fixed in A. Each field is in its own body's axes.

    The vector runs from `point_a` to `point_b`. Without a `point_a`, `point_b` is a direction.
    """

    a: Part
    b: Part
    normal: Vector
    point_b: Vector
    point_a: Vector | None = None


class Coordinate(NamedTuple):
    """An angle is zero in the start pose."""

    law: int
    projections: tuple[Projection, ...]
    constants: tuple[float, ...] = ()  # a span's step in radius, or a rotation's start quaternion


class Row(NamedTuple):
    """gap = Σ weight·coordinate − offset − driven·target. Its force widens the gap."""

    role: int
    terms: tuple[tuple[float, Coordinate], ...]
    offset: float = 0.0
    driven: float = 0.0


class Conditions(NamedTuple):
    """All that one joint, coupling or rope asks."""

    rows: list[Row]
    travel: Coordinate | None = None
    points: tuple[Vector, Vector] = (ZERO, ZERO)  # where it holds its first two parts


def plain(projection: Projection) -> Coordinate:
    return Coordinate(PLAIN, (projection,))


def lock(coordinate: Coordinate, at: float = 0.0) -> Row:
    return Row(LOCK, ((1.0, coordinate),), at)


def limit(coordinate: Coordinate, limits: tuple[float, float] | None) -> list[Row]:
    """The rows that keep a coordinate in a range."""
    if limits is None:
        return []
    least, greatest = limits
    if least == greatest:
        return [lock(coordinate, least)]
    return [Row(LIMIT, ((1.0, coordinate),), least), Row(LIMIT, ((-1.0, coordinate),), -greatest)]

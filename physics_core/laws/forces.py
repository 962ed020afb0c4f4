"""Forces that need no link: damping, drag, thrust, following and attraction."""

import math

from ..kernels.primitives import Real, Vector, law, sqrt
from .vectors import add, direction_of, norm, scale, subtract

_NEAREST_SQUARED = 1e-120  # keeps 1/r³ finite, so that bodies at one spot feel no pull


@law
def damping(momentum: Vector, coefficient: Real) -> Vector:
    """−d·m·v from linear momentum, or −d·J·ω from angular momentum."""
    return scale(momentum, -coefficient)


@law
def drag(velocity: Vector, wind: Vector, coefficient: Real) -> Vector:
    """−C·|u|·u, where u is the velocity through the air."""
    through_air = subtract(velocity, wind)
    return scale(through_air, -coefficient * norm(through_air))


@law
def thrust(size: Real, direction: Vector) -> Vector:
    return scale(direction_of(direction), size)


@law
def following(way: Vector, lag: Vector, frequency: Real, damping_ratio: Real) -> Vector:
    """The acceleration ω²·(target − x) + 2ζω·(target′ − x′), from those two differences."""
    pace = math.tau * frequency
    return add(scale(way, pace * pace), scale(lag, 2.0 * damping_ratio * pace))


@law
def inverse_distance(distance_squared: Real, softening: Real) -> Real:
    """1/√(r² + ε²). A pair's energy is −G·m₁·m₂ times this; its pull is the gradient of that."""
    return 1.0 / sqrt(distance_squared + (softening * softening + _NEAREST_SQUARED))

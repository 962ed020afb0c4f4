"""How two touching bodies act on each other, and how a thrust is steered by what it senses."""

from ..kernels.primitives import Real, Vector, law, sqrt
from .vectors import add, cross, direction_of, dot, larger, scale, subtract


@law
def mixed_friction(a: Real, b: Real) -> Real:
    return sqrt(a * b)


@law
def mixed_restitution(a: Real, b: Real) -> Real:
    return larger(a, b)


@law
def mixed_rolling_friction(a: Real, b: Real) -> Real:
    return larger(a, b)


@law
def soft_push(gap: Real, stiffness: Real) -> Real:
    """K × overlap."""
    return stiffness * larger(-gap, 0.0)


@law
def sensed_push(gap: Real, stiffness: Real, radii: Real, sensing: Real) -> Real:
    """The push if the radii were 1 + `sensing` times as large."""
    return soft_push(gap - sensing * radii, stiffness)


@law
def rebound(speed: Real, restitution: Real, gained: Real) -> Real:
    """The parting speed at mid-step, from the closing `speed` at mid-step.

    At the moment of the impact, the closing speed is greater by `gained`.
    """
    return restitution * speed + (1.0 + restitution) * gained


@law
def impact_work(impulse: Real, before: Real, after: Real) -> Real:
    """The energy that an impulse adds, from the parting speeds along it."""
    return 0.5 * impulse * (before + after)


@law
def across(vector: Vector, axis: Vector) -> Vector:
    return subtract(vector, scale(axis, dot(vector, axis)))


@law
def steered(sensed: Vector, axis: Vector, cosine: Real, sine: Real) -> Vector:
    """The direction of a force across `axis`, turned counter-clockwise about it."""
    ahead = direction_of(sensed)
    return add(scale(ahead, cosine), scale(cross(axis, ahead), sine))

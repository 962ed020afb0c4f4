"""How force fields push and fade. Distances are multiples of a field's own length."""

from ..kernels.primitives import Real, Vector, law
from .noise import turbulence
from .vectors import add, cross, larger, norm, scale, smaller

# A field ends over this distance. At a sharp edge, or at the very centre of an attractor, a body
# that comes to rest would cross back and forth without end.
EDGE = 1e-3


@law
def inside(margin: Real) -> Real:
    """1 within a boundary, and 0 from just beyond it."""
    return smaller(larger(1.0 + margin / EDGE, 0.0), 1.0)


@law
def fade(distance: Real, least: Real, power: Real) -> Real:
    """1 up to the least distance, and (1 + the rest)^−power beyond it."""
    return (1.0 + larger(distance - least, 0.0)) ** -power


@law
def radial(offset: Vector, inverse_square: bool) -> Vector:
    """Away from the source."""
    nearness = 1.0 / larger(norm(offset), EDGE)
    return scale(offset, nearness * nearness * nearness if inverse_square else nearness)


@law
def vortex(axis: Vector, offset: Vector) -> Vector:
    """Round the axis, and as great as the distance from the source."""
    return scale(radial(cross(axis, offset), False), norm(offset))


@law
def whirlpool(axis: Vector, offset: Vector, inflow: Real) -> Vector:
    """Round the axis and towards it, both in proportion to the distance from it."""
    swirl = cross(axis, offset)
    return add(swirl, scale(cross(axis, swirl), inflow))


@law
def gust(point: Vector) -> Vector:
    x, y, z = point
    return (turbulence((x, y, z)), turbulence((y, z, x)), turbulence((z, x, y)))

"""What a link measures and how hard it pulls. Tension is positive when it draws the ends in."""

import math
from typing import NamedTuple

from ..kernels.primitives import Quaternion, Real, Vector, arctan2, law, where
from .vectors import TINY, add, cross, dot, larger, scale, smaller, vector_part

_OVERTURNED = 1e-12  # twist has no meaning once the axis itself is turned end over end


class Spring(NamedTuple):
    linear: Real
    quadratic: Real
    cubic: Real
    preload: Real


@law
def secant(stretch: Real, spring: Spring) -> Real:
    return spring.linear + spring.quadratic * abs(stretch) + spring.cubic * stretch * stretch


@law
def spring_tension(stretch: Real, spring: Spring) -> Real:
    """k·e + k₂·e·|e| + k₃·e³ − preload."""
    return secant(stretch, spring) * stretch - spring.preload


@law
def tangent(stretch: Real, spring: Spring) -> Real:
    return (
        spring.linear + 2 * spring.quadratic * abs(stretch) + 3 * spring.cubic * stretch * stretch
    )


@law
def spring_energy(stretch: Real, spring: Spring) -> Real:
    square = stretch * stretch
    mean = spring.linear / 2 + spring.quadratic * abs(stretch) / 3 + spring.cubic * square / 4
    return mean * square - spring.preload * stretch


@law
def damping_at(rate: Real, compression: Real, rebound: Real) -> Real:
    """One c while the link shortens, and another while it lengthens."""
    return where(rate > 0.0, rebound, compression)


@law
def damper_tension(rate: Real, compression: Real, rebound: Real) -> Real:
    """c·de/dt."""
    return damping_at(rate, compression, rebound) * rate


@law
def cord_tension(stretch: Real, tension: Real) -> Real:
    """A cord carries nothing while slack, and never pushes."""
    return where(stretch > 0.0, larger(tension, 0.0), 0.0)


@law
def overtravel(length: Real, least: Real, greatest: Real) -> Real:
    """How far a link is into a bump stop: negative below `least`, positive above `greatest`."""
    return smaller(length - least, 0.0) + larger(length - greatest, 0.0)


@law
def stop_tension(depth: Real, rate: Real, stiffness: Real, damping: Real) -> Real:
    """A bump stop resists overtravel, and does not hold on as the link leaves it."""
    tension = stiffness * depth + damping * rate
    return where(tension * depth > 0.0, tension, 0.0)


@law
def series_tension(stretch: Real, creep: Real, stiffness: Real) -> Real:
    """A Maxwell arm: the spring takes the stretch that its damper has not crept away."""
    return stiffness * (stretch - creep)


@law
def creep_rate(tension: Real, damping: Real) -> Real:
    return tension / (damping + TINY)


@law
def twist_angle(relative: Quaternion, axis: Vector, near: Real) -> Real:
    """The turn of a rotation about `axis`, with as many whole turns as bring it next to `near`."""
    angle = 2.0 * arctan2(dot(vector_part(relative), axis), relative[0])
    return angle + math.tau * ((near - angle + math.pi) // math.tau)


@law
def twist_gradient(relative: Quaternion, axis: Vector) -> Vector:
    """g such that d(twist)/dt = g·ω. Torque along g stores energy exactly, also when tilted.

    With the rotation (w, v) and p = v·axis: g = (w²·axis + w·v×axis + p·v) / (w² + p²).
    """
    w, v = relative[0], vector_part(relative)
    p = dot(v, axis)
    upper = add(add(scale(axis, w * w), scale(cross(v, axis), w)), scale(v, p))
    return scale(upper, 1.0 / larger(w * w + p * p, _OVERTURNED))

"""What joints, couplings and ropes measure, and what servos and springs make of it.

Everything is built from one projection: that of a point of B on a normal of A. With the bodies'
positions taken as zero, the same law gives the cosine between a direction of each.
"""

import math
from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Real, Vector, arctan2, law, sqrt, where
from .vectors import TINY, add, cross, dot, larger, smaller


class Side(NamedTuple):
    """A vector that is fixed in a body, and the body's spin, in world axes."""

    vector: Vector
    spin: Vector


@law
def projection_rates(normal: Side, arm: Side, reach: Vector, drift: Vector) -> tuple[Real, Real]:
    """Two derivatives of normal·reach, when neither body accelerates.

    `reach` runs from A's centre to the end of B's arm. `drift` is the velocity of B less A's.
    """
    turning, swinging = cross(normal.spin, normal.vector), cross(arm.spin, arm.vector)
    parting = add(drift, swinging)
    curving = dot(cross(normal.spin, turning), reach)
    curving = curving + dot(normal.vector, cross(arm.spin, swinging))
    return dot(turning, reach) + dot(normal.vector, parting), curving + 2.0 * dot(turning, parting)


@law
def whole_angle(x: Real, y: Real, near: Real) -> Real:
    """The angle of (x, y), with as many whole turns as bring it next to `near`."""
    angle = arctan2(y, x)
    return angle + math.tau * ((near - angle + math.pi) // math.tau)


@law
def span_slope(distance: Real, step: Real) -> Real:
    """Of `span_length` by the distance."""
    sine = step / (distance + TINY)
    return sqrt(larger(1.0 - sine * sine, 0.0))


@law
def span_length(distance: Real, step: Real) -> Real:
    """Of a rope between two wheels whose radii differ by `step`, from the line of their centres.

    It is the common tangent, and the arcs by which that tangent's ends are turned.
    """
    turned = np.arcsin(smaller(step / (distance + TINY), 1.0))
    return distance * span_slope(distance, step) + step * turned


@law
def catch_up(lag: Real, quickness: Real, acceleration: Real) -> tuple[Real, Real]:
    """The speed at which a servo makes up its lag, and the slope of that speed by the lag.

    A small lag decays at the rate `quickness`. A large one is closed no faster than half of
    `acceleration` can brake, so the servo does not overshoot.
    """
    root = sqrt(1.0 + 4.0 * quickness * quickness * abs(lag) / (acceleration + TINY))
    return 2.0 * quickness * lag / (1.0 + root), quickness / root


@law
def spring_force(gap: Real, rate: Real, stiffness: Real, damping: Real, one_sided: Real) -> Real:
    """It widens the gap. A one-sided spring acts only on a gap below zero, and never holds on."""
    force = -stiffness * gap - damping * rate
    return where(one_sided & ((gap >= 0.0) | (force < 0.0)), 0.0, force)

"""The one condition that every joint is built from: a point of B stays in a plane of A.

With the bodies' positions taken as zero, the same law keeps a direction of B square to one of A.
"""

from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Real, Vector, law, where
from .vectors import add, cross, dot, subtract


class Side(NamedTuple):
    """One end of a condition, in world axes. `arm` is fixed in the body."""

    position: Vector
    velocity: Vector
    spin: Vector
    arm: Vector


class Row(NamedTuple):
    """d(gap)/dt = linear·(v_B − v_A) + angular_a·ω_A + angular_b·ω_B."""

    gap: Real
    linear: Vector
    angular_a: Vector
    angular_b: Vector


@law
def in_plane(normal: Vector, a: Side, b: Side) -> Row:
    """B's point stays in the plane through A's point whose normal is fixed in A."""
    reach = subtract(add(b.position, b.arm), a.position)
    return Row(
        dot(normal, subtract(reach, a.arm)), normal, cross(normal, reach), cross(b.arm, normal)
    )


@law
def in_plane_bias(normal: Vector, a: Side, b: Side) -> Real:
    """The gap's second derivative when neither body accelerates."""
    reach = subtract(add(b.position, b.arm), a.position)
    turning, swinging = cross(a.spin, normal), cross(b.spin, b.arm)
    parting = subtract(add(b.velocity, swinging), a.velocity)
    curving = dot(cross(a.spin, turning), reach) + dot(normal, cross(b.spin, swinging))
    return curving + 2.0 * dot(turning, parting)


@law
def clearance_angle(gap: Real, facing: Vector, arm: Vector, behind: Real) -> Real:
    """The angle from a limit to B's arm. It is negative only in the near half of what is barred."""
    angle = np.arctan2(gap, dot(facing, arm))
    return where(angle < -behind, angle + 2.0 * np.pi, angle)

"""Measures projections, and from them the angles, spans and rotations that rows are sums of."""

import numpy as np

from ..kernels.arrays import add_up, crossed
from ..kernels.primitives import (
    Array,
    Index,
    Real,
    Vector,
    each,
    kernel,
    law,
    number,
    quaternion,
    vector,
)
from ..laws import joints
from ..laws.rotation import spin_between
from ..laws.vectors import (
    TINY,
    add,
    cross,
    dot,
    multiply,
    norm,
    put_vector,
    rotate,
    scale,
    subtract,
)
from ..model.row_tables import CURVED, PROJECTED, PROJECTION, PROJECTION_INDEX
from ..model.tables import BOUNDS, MOTION, Model, Work
from .runs import Run


@kernel
def project_loops(model: Model, work: Work, first: int, stop: int, node: Array) -> None:
    table, index, found = model.projection, model.projection_index, work.projected
    for k in range(model.bounds[BOUNDS.projection, first], model.bounds[BOUNDS.projection, stop]):
        a, b = index[PROJECTION_INDEX.a, k], index[PROJECTION_INDEX.b, k]
        normal = rotate(
            quaternion(node, MOTION.orientation, a), vector(table, PROJECTION.normal, k)
        )
        arm = rotate(quaternion(node, MOTION.orientation, b), vector(table, PROJECTION.point, k))
        way = subtract(vector(node, MOTION.position, b), vector(node, MOTION.position, a))
        reach = add(scale(way, number(table, PROJECTION.placed, k)), arm)
        put_vector(found, PROJECTED.normal, k, normal)
        put_vector(found, PROJECTED.arm, k, arm)
        put_vector(found, PROJECTED.reach, k, reach)
        put_vector(found, PROJECTED.angular_a, k, cross(normal, reach))
        put_vector(found, PROJECTED.angular_b, k, cross(arm, normal))
        found[PROJECTED.raw, k] = raw = dot(normal, reach) - number(table, PROJECTION.offset, k)
        found[PROJECTED.value, k] = raw * number(table, PROJECTION.plain, k)


def project_arrays(run: Run, work: Work, node: Array, frames: Array) -> None:
    """`frames` are the rotations of the run's nodes."""
    found, places = work.projected[:, run.projections], node[:3].take(run.sides, 1)
    both = found[: PROJECTED.reach].reshape(2, 3, found.shape[1])
    add_up(frames.take(run.frames) * run.vectors, 2, out=both)
    normal, reach = both[0], found[PROJECTED.reach : PROJECTED.angular_a]
    np.add((places[:, 1] - places[:, 0]) * run.placed, both[1], reach)
    found[PROJECTED.angular_a : PROJECTED.angular_b] = crossed(normal, reach)
    found[PROJECTED.angular_b : PROJECTED.raw] = crossed(both[1], normal)
    raw = np.subtract(add_up(normal * reach), run.heights, found[PROJECTED.raw])
    np.multiply(raw, run.plain, found[PROJECTED.value])


@kernel
def differentiate_loops(model: Model, work: Work, first: int, stop: int) -> None:
    index, found, node = model.projection_index, work.projected, work.node
    for k in range(model.bounds[BOUNDS.projection, first], model.bounds[BOUNDS.projection, stop]):
        a, b = index[PROJECTION_INDEX.a, k], index[PROJECTION_INDEX.b, k]
        drift = subtract(vector(node, MOTION.velocity, b), vector(node, MOTION.velocity, a))
        found[PROJECTED.rate, k], found[PROJECTED.bend, k] = joints.projection_rates(
            joints.Side(vector(found, PROJECTED.normal, k), vector(node, MOTION.spin, a)),
            joints.Side(vector(found, PROJECTED.arm, k), vector(node, MOTION.spin, b)),
            vector(found, PROJECTED.reach, k),
            scale(drift, number(model.projection, PROJECTION.placed, k)),
        )


def differentiate_arrays(run: Run, work: Work) -> None:
    found = work.projected[:, run.projections]
    motion = work.node[MOTION.velocity :].take(run.sides, 1).swapaxes(0, 1)
    spins, both = motion[:, 3:], found[: PROJECTED.reach].reshape(2, 3, found.shape[1])
    normal, reach = both[0], found[PROJECTED.reach : PROJECTED.angular_a]
    moving = crossed(spins, both)
    curving, turning = crossed(spins, moving), moving[0]
    parting = (motion[1, :3] - motion[0, :3]) * run.placed + moving[1]
    add_up(turning * reach + normal * parting, out=found[PROJECTED.rate])
    bend = curving[0] * reach + normal * curving[1] + turning * (parting + parting)
    add_up(bend, out=found[PROJECTED.bend])


@law
def _plane(found: Array, row: int, k: Index, third: Index) -> tuple[Real, Real]:
    """The two numbers whose angle is taken, or their rates."""
    x = number(found, row, k) + number(found, row, third)
    return x, number(found, row, k + 1) + number(found, row, third + 1)


@law
def _three(found: Array, row: int, k: Index) -> Vector:
    return (number(found, row, k), number(found, row, k + 1), number(found, row, k + 2))


@kernel
def find_coordinates(
    model: Model, work: Work, first: int, stop: int, node: Array, now: Array
) -> None:
    """The value of each one that is not plain, and its partial derivatives by its projections."""
    bounds, curved, found = model.bounds, model.curved, work.projected
    for c in each(bounds[BOUNDS.angle, first], bounds[BOUNDS.angle, stop]):
        k, third = curved[CURVED.first, c], curved[CURVED.third, c]
        x, y = _plane(found, PROJECTED.raw, k, third)
        square, partial = x * x + y * y + TINY, found[PROJECTED.partial]
        found[PROJECTED.value][k] = joints.whole_angle(x, y, now[curved[CURVED.turns, c]])
        partial[k] = partial[third] = -y / square
        partial[k + 1] = partial[third + 1] = x / square
    for c in each(bounds[BOUNDS.span, first], bounds[BOUNDS.span, stop]):
        k = curved[CURVED.first, c]
        way, step = (
            _three(found, PROJECTED.raw, k),
            number(model.projection, PROJECTION.constants, k),
        )
        distance = norm(way)
        found[PROJECTED.value, k] = joints.span_length(distance, step)
        partials = scale(way, joints.span_slope(distance, step) / (distance + TINY))
        for m in range(3):
            found[PROJECTED.partial, k + m] = partials[m]
    for c in each(bounds[BOUNDS.rotation, first], bounds[BOUNDS.rotation, stop]):
        # A torque of the stiffness times the rotation vector stores energy exactly, so the
        # Jacobian is that of the relative spin.
        k = curved[CURVED.first, c]
        a, b = model.projection_index[0, k], model.projection_index[1, k]
        start = quaternion(model.projection, PROJECTION.constants, k)
        turned = multiply(quaternion(node, MOTION.orientation, b), start)
        rotation = spin_between(quaternion(node, MOTION.orientation, a), turned, 1.0)
        axis = vector(found, PROJECTED.normal, k)
        found[PROJECTED.value, k] = dot(axis, rotation)
        put_vector(found, PROJECTED.angular_a, k, scale(axis, -1.0))
        put_vector(found, PROJECTED.angular_b, k, axis)


@kernel
def find_curvatures(model: Model, work: Work, first: int, stop: int, slope: Array) -> None:
    """What the projections' rates add to the bend of coordinates. Angles' rates go to `slope`."""
    bounds, curved, found = model.bounds, model.curved, work.projected
    for c in each(bounds[BOUNDS.angle, first], bounds[BOUNDS.angle, stop]):
        k = curved[CURVED.first, c]
        x, y = _plane(found, PROJECTED.rate, k, curved[CURVED.third, c])
        by_x, by_y = number(found, PROJECTED.partial, k), number(found, PROJECTED.partial, k + 1)
        slope[curved[CURVED.turns, c]] = rate = by_x * x + by_y * y
        found[PROJECTED.curvature][k] = 2.0 * rate * (by_x * y - by_y * x)
    for c in each(bounds[BOUNDS.span, first], bounds[BOUNDS.span, stop]):
        k = curved[CURVED.first, c]
        way, rates = _three(found, PROJECTED.raw, k), _three(found, PROJECTED.rate, k)
        distance = norm(way) + TINY
        along = (dot(way, rates) / distance) ** 2
        steep = joints.span_slope(distance, number(model.projection, PROJECTION.constants, k))
        bent = steep * (dot(rates, rates) - along) + along * (1.0 - steep * steep) / (steep + 1e-9)
        found[PROJECTED.curvature, k] = bent / (distance + 1e-9)


@kernel
def keep_turns(model: Model, work: Work, first: int, stop: int, now: Array) -> None:
    """Write the angles just measured into a state vector, which counts their turns from there."""
    for c in each(model.bounds[BOUNDS.angle, first], model.bounds[BOUNDS.angle, stop]):
        angle = number(work.projected, PROJECTED.value, model.curved[CURVED.first, c])
        now[model.curved[CURVED.turns, c]] = angle

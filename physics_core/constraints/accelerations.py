"""Between the slope of the state vector, which has torques, and the accelerations that rows see."""

import numpy as np

from ..kernels.arrays import along_axes, crossed, rotations
from ..kernels.primitives import (
    Array,
    any_of,
    compiled_as,
    each,
    kernel,
    number,
    quaternion,
    vector,
    vector_at,
)
from ..laws import rotation
from ..laws.vectors import add, choose, cross, put_vector, put_vector_at, subtract
from ..model.item_tables import inertia_of
from ..model.tables import BODY, BODY_INDEX, BOUNDS, GUIDE, MOTION, WRENCH, Model, Work
from .row_algebra import enforce
from .runs import principal_axes, run_of


@kernel
def accelerate_guides(model: Model, work: Work, first: int, stop: int) -> None:
    guide, change = model.guide, work.change
    for g in each(model.bounds[BOUNDS.guide, first], model.bounds[BOUNDS.guide, stop]):
        n, free = model.guide_node[g], number(guide, GUIDE.free, g) > 0.0
        turn = quaternion(guide, GUIDE.orientation, g)
        angular = rotation.spin_from_rate(turn, quaternion(guide, GUIDE.orientation_bend, g))
        linear = vector(guide, GUIDE.acceleration, g)
        if any_of(free):
            linear = choose(free, vector(change, WRENCH.force, n), linear)
            angular = choose(free, vector(change, WRENCH.torque, n), angular)
        put_vector(change, WRENCH.force, n, linear)
        put_vector(change, WRENCH.torque, n, angular)


@kernel
def _constrain_loops(model: Model, work: Work, first: int, stop: int, slope: Array) -> None:
    body, node, change = model.body, work.node, work.change
    bodies = range(model.bounds[BOUNDS.body, first], model.bounds[BOUNDS.body, stop])
    for b in bodies:
        at, inertia = model.body_index[BODY_INDEX.state, b], inertia_of(body, b)
        turn, spin = quaternion(node, MOTION.orientation, b), vector(node, MOTION.spin, b)
        gyroscopic = cross(spin, rotation.momentum_of(turn, spin, inertia))
        torque = subtract(vector_at(slope, at + MOTION.spin), gyroscopic)
        put_vector(change, WRENCH.force, b, vector_at(slope, at + MOTION.velocity))
        put_vector(change, WRENCH.torque, b, rotation.spin_of(turn, torque, inertia))
        put_vector(work.wrench, WRENCH.torque, b, gyroscopic)
    accelerate_guides(model, work, first, stop)
    enforce(model, work, first, stop, change, model.uses.modes)
    for b in bodies:
        if (body[BODY.jointed, b] + model.uses.dampers) * body[BODY.free, b] > 0.0:
            at, turn = (
                model.body_index[BODY_INDEX.state, b],
                quaternion(node, MOTION.orientation, b),
            )
            turning = vector(change, WRENCH.torque, b)
            torque = rotation.momentum_of(turn, turning, inertia_of(body, b))
            put_vector_at(slope, at + MOTION.velocity, vector(change, WRENCH.force, b))
            put_vector_at(
                slope, at + MOTION.spin, add(torque, vector(work.wrench, WRENCH.torque, b))
            )


@compiled_as(_constrain_loops)
def constrain_slope(model: Model, work: Work, first: int, stop: int, slope: Array) -> None:
    """Add the rows' forces to `slope`, and leave each node's accelerations in `Work.change`.

    Euler's law is I·α = τ − ω × I·ω.
    """
    run = run_of(model, first, stop)
    body, node = model.body[:, run.bodies], work.node[:, run.bodies]
    change, entries = work.change[:, run.bodies], run.entries[MOTION.velocity :]
    axes, gains = principal_axes(body, rotations(node[MOTION.orientation : MOTION.velocity]))
    mean, spin, rates = body[BODY.inertia_mean], node[MOTION.spin :], slope.take(entries)
    middle = 1.0 / mean
    moments = 1.0 / (mean + gains) - middle
    gyroscopic = crossed(spin, along_axes(spin, axes, moments, middle))
    change[:3], change[3:] = rates[:3], along_axes(rates[3:] - gyroscopic, axes, gains, mean)
    accelerate_guides(model, work, first, stop)
    enforce(model, work, first, stop, work.change, model.uses.modes)
    held = np.concatenate((change[:3], along_axes(change[3:], axes, moments, middle) + gyroscopic))
    moves = body[BODY.free] if model.uses.dampers else body[BODY.free] * body[BODY.jointed]
    slope[entries] = np.where(moves, held, rates)

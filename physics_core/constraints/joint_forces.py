"""Kernels that make bodies obey their joints, by solving J·M⁻¹·Jᵀ·λ = −error.

The matrix is singular for redundant rows and in singular poses. So its diagonal is padded a little,
and each solve is repeated on what is left of the error, which takes the padding's effect out again.
"""

import numpy as np

from ..kernels.primitives import (
    Array,
    Index,
    Real,
    Vector,
    add_at,
    any_of,
    each,
    factorise,
    kernel,
    law,
    number,
    quaternion,
    quaternion_at,
    raise_at,
    span,
    substitute,
    vector,
    vector_at,
    where,
)
from ..laws import joints, rotation
from ..laws.vectors import (
    TINY,
    add,
    choose,
    choose_turn,
    cross,
    larger,
    multiply,
    norm,
    put_quaternion_at,
    put_vector,
    put_vector_at,
    rotate,
    scale,
    subtract,
    turn_by,
)
from ..model.tables import (
    BODY,
    BODY_INDEX,
    BOUNDS,
    CLOCK,
    GUIDE,
    ISLAND,
    JACOBIAN,
    JOINT,
    LOCK,
    MOTION,
    MOTOR,
    ROW,
    ROW_INDEX,
    SOLVE,
    TORN,
    TRIAL,
    WRENCH,
    Model,
    State,
    Work,
)
from .damper_rows import engage_dampers, read_dampers
from .row_algebra import PADDING, ROUNDING, assemble, inertia_of, push, rate_of, store_end

_PASSES = 3
_SHUT = 1e-7  # m or rad: closing a gap this small does not change the forces
_MOST_TRIES = 40
_UNBOUNDED = 1e200
_ZERO = (0.0, 0.0, 0.0)


@law
def shut_gap(island: Array, g: Index) -> Real:
    return _SHUT + ROUNDING * number(island, ISLAND.extent, g)


@law
def _side(node: Array, n: Index, arm: Vector, placed: Real) -> joints.Side:
    return joints.Side(
        scale(vector(node, MOTION.position, n), placed),
        scale(vector(node, MOTION.velocity, n), placed),
        vector(node, MOTION.spin, n),
        rotate(quaternion(node, MOTION.orientation, n), arm),
    )


@law
def sides_of(model: Model, node: Array, r: Index) -> tuple[Vector, joints.Side, joints.Side]:
    row, placed = model.row, number(model.row, ROW.placed, r)
    a, b = model.row_index[ROW_INDEX.a, r], model.row_index[ROW_INDEX.b, r]
    normal = rotate(quaternion(node, MOTION.orientation, a), vector(row, ROW.normal, r))
    side_b = _side(node, b, vector(row, ROW.arm_b, r), placed)
    if model.uses.modes:  # a hinge's motor keeps its axis there, and pushes B's arm around it
        spins = (number(row, ROW.role, r) == MOTOR) & (placed == 0.0)
        normal = choose(spins, cross(normal, side_b.arm), normal)
    return normal, _side(node, a, vector(row, ROW.arm_a, r), placed), side_b


@law
def of_motor(row: Array, joint: Array, index: Array, r: Index, field: int) -> Real:
    value = number(joint, field, index[ROW_INDEX.joint, r])
    return where(number(row, ROW.role, r) == MOTOR, value, 0.0)


@law
def force_bounds(row: Array, joint: Array, index: Array, r: Index) -> tuple[Real, Real]:
    role, most = number(row, ROW.role, r), of_motor(row, joint, index, r, JOINT.motor_force)
    return where(role == LOCK, -_UNBOUNDED, -most), where(role == MOTOR, most, _UNBOUNDED)


@law
def find_row(model: Model, work: Work, r: Index) -> tuple[Vector, joints.Side, joints.Side, Real]:
    """Store a row's Jacobian, give and slack. Returns its normal, its two sides and its gap."""
    index, count, placed = model.row_index, model.row.shape[1], number(model.row, ROW.placed, r)
    normal, side_a, side_b = sides_of(model, work.node, r)
    row, a, b = (
        joints.in_plane(normal, side_a, side_b),
        index[ROW_INDEX.a, r],
        index[ROW_INDEX.b, r],
    )
    pull, of_a, of_b = scale(row.linear, placed), work.jacobian[:, :count], work.jacobian[:, count:]
    size = store_end(model.body, work.node, of_a, r, a, scale(pull, -1.0), row.angular_a)
    work.solve[SOLVE.give, r] = size + store_end(
        model.body, work.node, of_b, r, b, pull, row.angular_b
    )
    if model.uses.modes:
        facing = rotate(
            quaternion(work.node, MOTION.orientation, a), vector(model.row, ROW.facing, r)
        )
        angle = joints.clearance_angle(
            row.gap, facing, side_b.arm, number(model.row, ROW.behind, r)
        )
        work.solve[SOLVE.slack, r] = where(placed > 0.0, row.gap, angle)
    return normal, side_a, side_b, row.gap


@kernel
def _factorise_rows(model: Model, work: Work, first: int, stop: int) -> None:
    bounds, solve = model.bounds, work.solve
    assemble(model, work, first, stop)
    for r in span(bounds[BOUNDS.row, first], bounds[BOUNDS.row, stop]):
        solve[SOLVE.padding, r] += ROUNDING * work.band[r, 0]
    for g in range(first, stop):
        start, end = bounds[BOUNDS.row, g], bounds[BOUNDS.row, g + 1]
        factorise(work.band, solve[SOLVE.padding], work.factor, start, end)


@kernel
def _prepare(model: Model, work: Work, first: int, stop: int) -> None:
    """Find each row's gap and Jacobian, and factorise the matrix of each island."""
    bounds, solve = model.bounds, work.solve
    start, end = bounds[BOUNDS.row, first], bounds[BOUNDS.row, stop]
    for r in each(start, end):
        gap = find_row(model, work, r)[3]
        size = number(solve, SOLVE.give, r)
        engaged = (size > 0.0) & (number(solve, SOLVE.mode, r) == 0.0)
        solve[SOLVE.gap, r] = where(engaged & (number(model.row, ROW.role, r) != MOTOR), gap, 0.0)
        solve[SOLVE.padding, r] = where(engaged, PADDING * size, 1.0 / TINY)
    _factorise_rows(model, work, first, stop)


@kernel
def _enforce(model: Model, work: Work, first: int, stop: int, rates: Array, offset: Array) -> None:
    """Change `rates` (6, nodes) as little as the masses allow, so that J·rates + offset = 0."""
    bounds, index, solve = model.bounds, model.row_index, work.solve
    start, end = bounds[BOUNDS.row, first], bounds[BOUNDS.row, stop]
    for _ in range(_PASSES):
        for r in each(start, end):
            solve[SOLVE.unknown, r] = -offset[r] - rate_of(work, index, r, rates)
            if model.uses.dampers:
                force = number(solve, SOLVE.multiplier, r)
                solve[SOLVE.unknown, r] -= number(solve, SOLVE.compliance, r) * force
        for g in range(first, stop):
            top, bottom = bounds[BOUNDS.row, g], bounds[BOUNDS.row, g + 1]
            substitute(work.band, work.factor, solve[SOLVE.unknown], top, bottom)
        for r in each(start, end):
            push(work, index, r, rates, number(solve, SOLVE.unknown, r))


@kernel
def hold_velocities(model: Model, work: Work, first: int, stop: int) -> None:
    """Done at every evaluation: the least drift in a slim body's momentum would be a huge spin."""
    solve, index, rates = work.solve, model.row_index, work.node[MOTION.velocity :]
    start, end = model.bounds[BOUNDS.row, first], model.bounds[BOUNDS.row, stop]
    _prepare(model, work, first, stop)
    for r in each(start, end):
        solve[SOLVE.bias, r] = -of_motor(model.row, model.joint, index, r, JOINT.motor_speed)
        solve[SOLVE.multiplier, r] = 0.0
    _enforce(model, work, first, stop, rates, solve[SOLVE.bias])
    if model.uses.modes:
        for r in each(start, end):
            lead = rate_of(work, index, r, rates) + number(solve, SOLVE.bias, r)
            lag, is_motor = (
                -number(solve, SOLVE.mode, r) * lead,
                number(model.row, ROW.role, r) == MOTOR,
            )
            solve[SOLVE.slack, r] = where(is_motor, lag, number(solve, SOLVE.slack, r))
            solve[SOLVE.impulse, r] = solve[SOLVE.multiplier, r]


@kernel
def hold_accelerations(
    model: Model, work: Work, first: int, stop: int, now: Array, slope: Array
) -> None:
    """Add the rows' forces to `slope`, and leave each node's accelerations in `Work.change`."""
    bounds, body, node, change, guide = (
        model.bounds,
        model.body,
        work.node,
        work.change,
        model.guide,
    )
    for b in each(bounds[BOUNDS.body, first], bounds[BOUNDS.body, stop]):
        at, inertia = model.body_index[BODY_INDEX.state, b], inertia_of(body, b)
        turn, spin = quaternion(node, MOTION.orientation, b), vector(node, MOTION.spin, b)
        gyroscopic = cross(spin, rotation.momentum_of(turn, spin, inertia))
        torque = subtract(vector_at(slope, at + MOTION.spin), gyroscopic)
        put_vector(change, WRENCH.force, b, vector_at(slope, at + MOTION.velocity))
        put_vector(change, WRENCH.torque, b, rotation.spin_of(turn, torque, inertia))
    for g in each(bounds[BOUNDS.guide, first], bounds[BOUNDS.guide, stop]):
        n, free = model.guide_node[g], number(guide, GUIDE.free, g) > 0.0
        turn, bend = (
            quaternion(guide, GUIDE.orientation, g),
            quaternion(guide, GUIDE.orientation_bend, g),
        )
        linear, angular = vector(guide, GUIDE.acceleration, g), rotation.spin_from_rate(turn, bend)
        put_vector(change, WRENCH.force, n, choose(free, vector(change, WRENCH.force, n), linear))
        put_vector(
            change, WRENCH.torque, n, choose(free, vector(change, WRENCH.torque, n), angular)
        )
    for r in each(bounds[BOUNDS.row, first], bounds[BOUNDS.row, stop]):
        normal, side_a, side_b = sides_of(model, node, r)
        speeding = of_motor(model.row, model.joint, model.row_index, r, JOINT.motor_rate)
        work.solve[SOLVE.bias, r] = joints.in_plane_bias(normal, side_a, side_b) - speeding
        work.solve[SOLVE.multiplier, r] = 0.0
        if model.uses.modes:
            most = of_motor(model.row, model.joint, model.row_index, r, JOINT.motor_force)
            push(work, model.row_index, r, change, number(work.solve, SOLVE.mode, r) * most)
    if model.uses.dampers:
        engage_dampers(model, work, first, stop, now)
        _factorise_rows(model, work, first, stop)
    _enforce(model, work, first, stop, change, work.solve[SOLVE.bias])
    if model.uses.dampers:
        read_dampers(model, work, first, stop)
    for b in each(bounds[BOUNDS.body, first], bounds[BOUNDS.body, stop]):
        at, inertia = model.body_index[BODY_INDEX.state, b], inertia_of(body, b)
        turn, spin = quaternion(node, MOTION.orientation, b), vector(node, MOTION.spin, b)
        torque = rotation.momentum_of(turn, vector(change, WRENCH.torque, b), inertia)
        torque = add(torque, cross(spin, rotation.momentum_of(turn, spin, inertia)))
        held = (number(body, BODY.jointed, b) + model.uses.dampers) * number(
            body, BODY.free, b
        ) > 0.0
        for row, rate in (
            (MOTION.velocity, vector(change, WRENCH.force, b)),
            (MOTION.spin, torque),
        ):
            put_vector_at(slope, at + row, choose(held, rate, vector_at(slope, at + row)))


@kernel
def close_gaps(model: Model, state: State, work: Work, first: int, stop: int, tries: int) -> bool:
    """Move the state just evaluated onto its joints. True if it must be evaluated again."""
    bounds, body, node, trial, now = model.bounds, model.body, work.node, work.trial, state.vector
    way = work.wrench  # its forces have been used
    for g in each(first, stop):
        trial[TRIAL.gap, g] = 0.0
    for r in each(bounds[BOUNDS.row, first], bounds[BOUNDS.row, stop]):
        raise_at(
            trial,
            TRIAL.gap,
            model.row_index[ROW_INDEX.island, r],
            abs(number(work.solve, SOLVE.gap, r)),
        )
        work.solve[SOLVE.multiplier, r] = 0.0
        for side in (ROW_INDEX.a, ROW_INDEX.b):
            put_vector(way, WRENCH.force, model.row_index[side, r], _ZERO)
            put_vector(way, WRENCH.torque, model.row_index[side, r], _ZERO)
    _enforce(model, work, first, stop, way, work.solve[SOLVE.gap])
    for b in each(bounds[BOUNDS.body, first], bounds[BOUNDS.body, stop]):
        at, g = model.body_index[BODY_INDEX.state, b], model.body_index[BODY_INDEX.island, b]
        moves = number(body, BODY.jointed, b) * number(body, BODY.free, b) > 0.0
        moves = moves & (number(state.clock, CLOCK.failure, g) == 0.0)
        rotation_vector = vector(way, WRENCH.torque, b)
        share = 1.0 / larger(2.0 * norm(rotation_vector), 1.0)  # far off, the Jacobian misleads
        turn = multiply(
            turn_by(scale(rotation_vector, share)), quaternion(node, MOTION.orientation, b)
        )
        put_quaternion_at(
            now,
            at + MOTION.orientation,
            choose_turn(moves, turn, quaternion_at(now, at + MOTION.orientation)),
        )
        for row, value in (
            (
                MOTION.position,
                add(vector(node, MOTION.position, b), scale(vector(way, WRENCH.force, b), share)),
            ),
            (MOTION.velocity, vector(node, MOTION.velocity, b)),
            (
                MOTION.spin,
                rotation.momentum_of(turn, vector(node, MOTION.spin, b), inertia_of(body, b)),
            ),
        ):
            put_vector_at(now, at + row, choose(moves, value, vector_at(now, at + row)))
    again = False
    for g in each(first, stop):
        shut = shut_gap(model.island, g)
        is_open = (number(trial, TRIAL.gap, g) > shut) & (
            number(state.clock, CLOCK.failure, g) == 0.0
        )
        if tries < _MOST_TRIES:
            again = again or any_of(is_open)
        else:
            state.clock[CLOCK.failure, g] += where(is_open, TORN, 0)
            trial[TRIAL.active, g] *= where(is_open, 0.0, 1.0)
    return again


@kernel
def still_anchors(model: Model, work: Work, first: int, stop: int) -> None:
    """A step that overflows pushes NaN into fixed anchors. Other nodes are placed anew anyway."""
    for r in each(model.bounds[BOUNDS.row, first], model.bounds[BOUNDS.row, stop]):
        for side in (ROW_INDEX.a, ROW_INDEX.b):
            for row in (WRENCH.force, WRENCH.torque):
                put_vector(work.change, row, model.row_index[side, r], _ZERO)
                put_vector(work.node, MOTION.velocity + row, model.row_index[side, r], _ZERO)


def sum_reactions(model: Model, wrenches: Array, count: int) -> Array:
    """The force and torque (6, joints) of each joint on its end B, from those of its rows."""
    found = np.zeros((6, count))
    if count:
        joint = model.row_index[ROW_INDEX.joint]
        add_at(found, 0, joint, tuple(wrenches[:3]))
        add_at(found, 3, joint, tuple(wrenches[3:] * (1 - model.row[ROW.placed])))
    return found


def reactions(model: Model, work: Work, count: int) -> Array:
    """At the last evaluation."""
    of_b = work.jacobian[: JACOBIAN.linear_give, model.row.shape[1] :]
    return sum_reactions(model, of_b * work.solve[SOLVE.multiplier], count)

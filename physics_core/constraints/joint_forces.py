"""Kernels that make bodies obey their rows on the precise stepper: J·M⁻¹·Jᵀ·λ = −error."""

from ..kernels.primitives import (
    Array,
    Index,
    Real,
    any_of,
    each,
    kernel,
    law,
    number,
    quaternion,
    quaternion_at,
    raise_at,
    span,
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
    larger,
    multiply,
    norm,
    put_quaternion_at,
    put_vector,
    put_vector_at,
    scale,
    turn_by,
)
from ..model.item_tables import inertia_of
from ..model.row_tables import ENGAGED, ROUNDING, ROW_END, SHUT
from ..model.tables import (
    BODY,
    BODY_INDEX,
    BOUNDS,
    CLOCK,
    ISLAND,
    JOINT,
    MOTION,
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
from ..scene.rows import CORD
from .accelerations import constrain_slope
from .coordinates import keep_turns
from .damper_rows import engage_dampers, read_dampers
from .jacobians import find_biases, measure_rows
from .roles import QUICKNESS, aim_of, catching_up, is_motor, is_spring, setting
from .row_algebra import enforce, factorise_islands, find_rates

_MOST_TRIES = 40


@law
def shut_gap(island: Array, g: Index) -> Real:
    return SHUT + ROUNDING * number(island, ISLAND.extent, g)


@kernel
def engage_rows(model: Model, work: Work, first: int, stop: int) -> None:
    """For rows that were just measured: set their paddings, and the rates that they ask for."""
    bounds, row, solve = model.bounds, model.row, work.solve
    for r in span(bounds[BOUNDS.row, first], bounds[BOUNDS.row, stop]):
        engaged = (solve[SOLVE.give, r] > 0.0) & (abs(solve[SOLVE.mode, r]) < 1.0)
        solve[SOLVE.gap, r] = solve[SOLVE.error, r] * row[ROW.strictness, r] * engaged
        solve[SOLVE.loop_padding, r] = padding = row[ROW.padding, r] * engaged
        solve[SOLVE.padding, r] = where(engaged, padding, 1.0 / TINY)
        solve[SOLVE.bias, r] = 0.0
    for k in each(bounds[BOUNDS.unlocked, first], bounds[BOUNDS.unlocked, stop]):
        r = model.unlocked[k]
        aim, holds = aim_of(model, work, r), number(solve, SOLVE.mode, r) == ENGAGED
        speed, slope = catching_up(model, r, aim.gap, where(holds, 0.0, QUICKNESS))
        holds = holds & (number(solve, SOLVE.give, r) > 0.0)
        solve[SOLVE.gap][r] = aim.gap * number(row, ROW.strictness, r) * holds
        solve[SOLVE.bias][r] = -aim.speed - speed
        solve[SOLVE.slack][r] = aim.gap
        solve[SOLVE.acceleration][r] = aim.acceleration - slope * speed


@kernel
def read_unlocked(model: Model, work: Work, first: int, stop: int) -> None:
    """Once velocities are held and `SOLVE.rate` is known: the forces of rows not engaged."""
    bounds, solve = model.bounds, work.solve
    for k in each(bounds[BOUNDS.unlocked, first], bounds[BOUNDS.unlocked, stop]):
        r = model.unlocked[k]
        gap, role = number(solve, SOLVE.slack, r), number(model.row, ROW.role, r)
        mode, rate = number(solve, SOLVE.mode, r), number(solve, SOLVE.rate, r)
        solve[SOLVE.lead][r] = lead = rate + number(solve, SOLVE.bias, r)
        solve[SOLVE.impulse][r] = number(solve, SOLVE.multiplier, r)
        force = where(
            is_motor(role) & (abs(mode) == 1.0), setting(model, r, JOINT.motor_force), 0.0
        )
        force = mode * force
        if any_of(is_spring(role)):
            stiffness, damping = (
                setting(model, r, JOINT.stiffness),
                setting(model, r, JOINT.damping),
            )
            sprung = joints.spring_force(gap, lead, stiffness, damping, role == CORD)
            force = where(is_spring(role), sprung, force)
        solve[SOLVE.force][r] = force


@kernel
def hold_velocities(model: Model, work: Work, first: int, stop: int, now: Array) -> None:
    """Done at every evaluation: the least drift in a slim body's momentum would be a huge spin."""
    rates = work.node[MOTION.velocity :]
    measure_rows(model, work, first, stop, now)
    engage_rows(model, work, first, stop)
    factorise_islands(model, work, first, stop)
    enforce(model, work, first, stop, rates, False)
    if model.uses.modes:
        find_rates(model, work, first, stop, rates)
        read_unlocked(model, work, first, stop)


@kernel
def hold_accelerations(
    model: Model, work: Work, first: int, stop: int, now: Array, slope: Array
) -> None:
    """Add the rows' forces to `slope`, and leave each node's accelerations in `Work.change`."""
    find_biases(model, work, first, stop, slope)
    if model.uses.modes:
        for r in span(model.bounds[BOUNDS.row, first], model.bounds[BOUNDS.row, stop]):
            work.solve[SOLVE.bias, r] -= work.solve[SOLVE.acceleration, r]
    if model.uses.dampers:
        engage_dampers(model, work, first, stop, now)
        factorise_islands(model, work, first, stop)
    constrain_slope(model, work, first, stop, slope)
    if model.uses.dampers:
        read_dampers(model, work, first, stop)


@kernel
def find_way_back(model: Model, work: Work, first: int, stop: int) -> None:
    """After an evaluation: the least move that shuts all gaps, in place of `Work.wrench`.

    The rows keep their forces.
    """
    bounds, solve, count, way = model.bounds, work.solve, model.row.shape[1], work.wrench
    start, end = bounds[BOUNDS.row, first], bounds[BOUNDS.row, stop]
    for r in span(start, end):
        solve[SOLVE.bias, r] = solve[SOLVE.gap, r] / (model.row[ROW.strictness, r] + TINY)
        solve[SOLVE.kept, r] = solve[SOLVE.multiplier, r]
    further = (bounds[BOUNDS.further_end, first], bounds[BOUNDS.further_end, stop])
    for top, bottom in ((start, end), (count + start, count + end), further):
        for e in span(top, bottom):
            put_vector(way, WRENCH.force, model.row_end[ROW_END.node, e], (0.0, 0.0, 0.0))
            put_vector(way, WRENCH.torque, model.row_end[ROW_END.node, e], (0.0, 0.0, 0.0))
    enforce(model, work, first, stop, way, False)
    for r in span(start, end):
        solve[SOLVE.multiplier, r] = solve[SOLVE.kept, r]


@kernel
def close_gaps(model: Model, state: State, work: Work, first: int, stop: int, tries: int) -> bool:
    """Move the state just evaluated along its way back. True if it must be evaluated again."""
    bounds, body, node, trial, now = model.bounds, model.body, work.node, work.trial, state.vector
    way = work.wrench
    for g in each(first, stop):
        trial[TRIAL.gap, g] = 0.0
    for r in each(bounds[BOUNDS.row, first], bounds[BOUNDS.row, stop]):
        gap = abs(number(work.solve, SOLVE.gap, r))
        raise_at(trial, TRIAL.gap, model.row_index[ROW_INDEX.island, r], gap)
    for b in each(bounds[BOUNDS.body, first], bounds[BOUNDS.body, stop]):
        at, g = model.body_index[BODY_INDEX.state, b], model.body_index[BODY_INDEX.island, b]
        moves = number(body, BODY.jointed, b) * number(body, BODY.free, b) > 0.0
        moves = moves & (number(trial, TRIAL.active, g) > 0.0)
        rotation_vector = vector(way, WRENCH.torque, b)
        share = 1.0 / larger(2.0 * norm(rotation_vector), 1.0)  # far off, the Jacobian misleads
        turn = turn_by(scale(rotation_vector, share))
        turn = multiply(turn, quaternion(node, MOTION.orientation, b))
        kept = quaternion_at(now, at + MOTION.orientation)
        put_quaternion_at(now, at + MOTION.orientation, choose_turn(moves, turn, kept))
        position = add(vector(node, MOTION.position, b), scale(vector(way, WRENCH.force, b), share))
        momentum = rotation.momentum_of(turn, vector(node, MOTION.spin, b), inertia_of(body, b))
        for row, value in (
            (MOTION.position, position),
            (MOTION.velocity, vector(node, MOTION.velocity, b)),
            (MOTION.spin, momentum),
        ):
            put_vector_at(now, at + row, choose(moves, value, vector_at(now, at + row)))
    keep_turns(model, work, first, stop, now)
    again = False
    for g in each(first, stop):
        is_open = number(trial, TRIAL.gap, g) > shut_gap(model.island, g)
        is_open = is_open & (number(trial, TRIAL.active, g) > 0.0)
        if tries < _MOST_TRIES:
            again = again or any_of(is_open)
        else:
            state.clock[CLOCK.failure, g] += where(is_open, TORN, 0)
            trial[TRIAL.active, g] *= where(is_open, 0.0, 1.0)
    return again

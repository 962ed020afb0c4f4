"""The Dormand–Prince 5(4) pair with error control, and a step size for each island.

Steps end only where an input has a corner or a link breaks, never at the times asked for. Those
are read from the step's own polynomial, so the motion does not depend on how it is sampled.
"""

import numpy as np

from ...constraints.joint_forces import shut_gap, still_anchors
from ...constraints.joint_modes import watch_modes
from ...forces.links import BREAKING_BAND, strain
from ...kernels.primitives import (
    Array,
    Index,
    Real,
    any_of,
    blend,
    each,
    kernel,
    law,
    number,
    quaternion,
    quaternion_at,
    raise_at,
    span,
    tile_size,
    vector,
    vector_at,
    where,
)
from ...laws.vectors import (
    TINY,
    conjugate,
    larger,
    magnitude,
    multiply,
    norm,
    put_quaternion_at,
    rescale,
    smaller,
    subtract,
    vector_part,
)
from ...model.inputs import open_interval
from ...model.tables import (
    BODY,
    BODY_INDEX,
    BOUNDS,
    CLOCK,
    CREEP,
    DIVERGED,
    ISLAND,
    LINK,
    LINK_INDEX,
    MOTION,
    READING,
    ROW_INDEX,
    SOLVE,
    STRAINED,
    TOO_STIFF,
    TRIAL,
    TURNS,
    Model,
    State,
    Work,
)
from ..dynamics import evaluate, find_slope
from ..progress import FARTHEST, begin_step
from .companion import begin_dampers, keep_dampers, predict_dampers

DEFAULT_TOLERANCE = 1e-8
FIRST_STEP = 1e-3

# An island may take this many steps per simulated second, and this many more in one burst.
STEADY_STEPS = 60_000.0
BURST_STEPS = 4_000.0
# Past these two, it pauses to be asked whether a link is too stiff to be worth resolving.
_EASY_STEPS = 5_000.0
_EASY_BURST = 300.0

_NODES = np.array([0, 1 / 5, 3 / 10, 4 / 5, 8 / 9, 1, 1])
_WEIGHTS = np.array(
    [
        [0, 0, 0, 0, 0, 0, 0],
        [1 / 5, 0, 0, 0, 0, 0, 0],
        [3 / 40, 9 / 40, 0, 0, 0, 0, 0],
        [44 / 45, -56 / 15, 32 / 9, 0, 0, 0, 0],
        [19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729, 0, 0, 0],
        [9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656, 0, 0],
        [35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84, 0],
        [71 / 57600, 0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40],
        [
            -12715105075 / 11282082432,
            0,
            87487479700 / 32700410799,
            -10690763975 / 1880347072,
            701980252875 / 199316789632,
            -1453857185 / 822651844,
            69997945 / 29380423,
        ],
    ]
)
_LAST, _ERROR, _BULGE = 6, 7, 8  # rows of the weights; the first two are also of `Work.stages`

_ROUNDING = 1e-15
_SMALLEST_MOTION = 1e-6  # m, and m/s
_HOPELESS = 1e30  # stands for an error that is not finite
_INSTANT = 1e-12  # a break is not placed more finely than this share of the time so far


@kernel
def _combine(
    model: Model, state: State, work: Work, first: int, stop: int, row: int, out: Array
) -> None:
    """out = h·Σ weight·stage for one row of the weights; a stage's row adds the state."""
    last, alone = model.bounds[BOUNDS.state, stop], work.trial[TRIAL.step, first]
    for start in range(model.bounds[BOUNDS.state, first], last, tile_size()):
        end = min(start + tile_size(), last)
        mixed, base = out[start:end], state.vector[start:end]
        islands = model.state_island[start:end]
        for k in span(0, end - start):
            step = alone if stop - first == 1 else number(work.trial, TRIAL.step, islands[k])
            change = blend(_WEIGHTS[row], work.stages, start, k) * step
            mixed[k] = change + base[k] if row <= _LAST else change


@kernel
def _watch_breaks(model: Model, work: Work, first: int, stop: int, fraction: float) -> None:
    """Estimate, by a straight line, how far the step overshoots the moment when a link breaks."""
    for i in each(model.bounds[BOUNDS.link, first], model.bounds[BOUNDS.link, stop]):
        before = number(work.reading, READING.start_strain, i)
        load = strain(model.link, work.reading, i)
        overshoot = (load - before) / (fraction * (1.0 - before) + TINY)
        island = model.link_index[LINK_INDEX.island, i]
        broken = load > 1.0 + BREAKING_BAND
        raise_at(work.trial, TRIAL.overshoot, island, where(broken, overshoot, 0.0))


@law
def _allowed(trial: Array, row: int, g: Index, tolerance: Real, unit: Real, grain: Real) -> Real:
    """The tolerance is in SI units, and tightens in proportion for motion smaller than one unit."""
    motion = smaller(larger(number(trial, row, g), _SMALLEST_MOTION), unit)
    return larger(tolerance * motion, grain) / unit


@law
def _bounded(error: Real) -> Real:
    return where(error < _HOPELESS, error, _HOPELESS)


@kernel
def _measure_motion(model: Model, work: Work, first: int, stop: int) -> None:
    """Raise each island's greatest travel and speed to those at the end of the step."""
    body, node, bounds = model.body, work.node, model.bounds
    for b in each(bounds[BOUNDS.body, first], bounds[BOUNDS.body, stop]):
        g, radius = model.body_index[BODY_INDEX.island, b], number(body, BODY.radius, b)
        shift = subtract(vector(node, MOTION.position, b), vector(body, BODY.start, b))
        travel, speed = norm(shift), norm(vector(node, MOTION.velocity, b))
        if model.uses.turns:
            start = conjugate(quaternion(body, BODY.start_orientation, b))
            turn = 2.0 * norm(vector_part(multiply(quaternion(node, MOTION.orientation, b), start)))
            travel = larger(travel, radius * turn)
            speed = larger(speed, radius * norm(vector(node, MOTION.spin, b)))
        raise_at(work.trial, TRIAL.travel, g, travel)
        raise_at(work.trial, TRIAL.speed, g, speed)
    if model.uses.memory:
        for i in each(bounds[BOUNDS.link, first], bounds[BOUNDS.link, stop]):
            creep = work.vector[model.link_index[LINK_INDEX.memory, i] + CREEP]
            raise_at(work.trial, TRIAL.travel, model.link_index[LINK_INDEX.island, i], abs(creep))


@kernel
def _measure_error(model: Model, state: State, work: Work, first: int, stop: int) -> None:
    """Set each island's error to its worst body's, as a multiple of what is allowed.

    Lengths of vectors are compared, so the steps do not depend on the choice of axes. No more is
    asked than rounding permits.
    """
    trial, error, tolerance, bounds = work.trial, work.stages[_ERROR], model.tolerance, model.bounds
    for b in each(bounds[BOUNDS.body, first], bounds[BOUNDS.body, stop]):
        at, g = model.body_index[BODY_INDEX.state, b], model.body_index[BODY_INDEX.island, b]
        radius, step = number(model.body, BODY.radius, b), number(trial, TRIAL.step, g) + TINY
        size = number(model.island, ISLAND.extent, g) + number(trial, TRIAL.travel, g) + radius
        grain = _ROUNDING * size
        speed_grain = grain / step + _ROUNDING * number(trial, TRIAL.speed, g)
        shift = norm(vector_at(error, at + MOTION.position))
        speed = norm(vector_at(error, at + MOTION.velocity))
        shift = shift / _allowed(trial, TRIAL.travel, g, tolerance, 1.0, grain)
        speed = speed / _allowed(trial, TRIAL.speed, g, tolerance, 1.0, speed_grain)
        turn = spin = 0.0
        if model.uses.turns:
            moment = number(model.body, BODY.mass, b) * radius * radius
            turn = 2.0 * magnitude(quaternion_at(error, at + MOTION.orientation))
            spin = norm(vector_at(error, at + MOTION.spin)) / moment
            care = tolerance * number(model.body, BODY.turn_care, b)
            turn = turn / _allowed(trial, TRIAL.travel, g, care, radius, grain)
            spin = spin / _allowed(trial, TRIAL.speed, g, tolerance, radius, speed_grain)
        worst = _bounded(larger(larger(shift, turn), larger(speed, spin)))
        worst = where(shift + turn + speed + spin < _HOPELESS, worst, _HOPELESS)
        raise_at(trial, TRIAL.error, g, worst)
        state.blame[b] = where(number(trial, TRIAL.active, g) > 0.0, worst, state.blame[b])
    # Joints that cannot all hold open with no error in any body.
    for r in each(bounds[BOUNDS.row, first], bounds[BOUNDS.row, stop]):
        g = model.row_index[ROW_INDEX.island, r]
        widest = 10.0 * (shut_gap(model.island, g) + tolerance)
        raise_at(trial, TRIAL.error, g, _bounded(abs(number(work.solve, SOLVE.gap, r)) / widest))
    if model.uses.stops:
        # In free flight no error warns of a lower stop ahead, so strides are kept short near one.
        for i in each(bounds[BOUNDS.link, first], bounds[BOUNDS.link, stop]):
            g, least = (
                model.link_index[LINK_INDEX.island, i],
                number(model.link, LINK.min_length, i),
            )
            room = larger(abs(number(work.reading, READING.length, i)), least) + TINY
            stride = 4.0 * number(trial, TRIAL.speed, g) * number(trial, TRIAL.step, g) / room
            raise_at(trial, TRIAL.error, g, where(least > 0.0, _bounded(stride * stride), 0.0))
    if model.uses.memory:
        for i in each(bounds[BOUNDS.link, first], bounds[BOUNDS.link, stop]):
            at, g = model.link_index[LINK_INDEX.memory, i], model.link_index[LINK_INDEX.island, i]
            grain = _ROUNDING * number(model.island, ISLAND.extent, g)
            allowed = _allowed(trial, TRIAL.travel, g, tolerance, 1.0, grain)
            worst = abs(error[at + CREEP]) / allowed + abs(error[at + TURNS])
            raise_at(trial, TRIAL.error, g, _bounded(worst))


@kernel
def _judge(model: Model, state: State, work: Work, first: int, stop: int) -> None:
    """Accept or refuse each island's step, size its next one, and stop those that cannot go on."""
    clock, trial = state.clock, work.trial
    leniency = max(1.0, (DEFAULT_TOLERANCE / max(model.tolerance, _ROUNDING)) ** 0.2)
    for g in each(first, stop):
        time, step = number(clock, CLOCK.end, g), number(trial, TRIAL.step, g)
        end, error = number(trial, TRIAL.end, g), number(trial, TRIAL.error, g)
        planned, active = number(clock, CLOCK.next_step, g), number(trial, TRIAL.active, g) > 0.0
        overshoot = where(step > _INSTANT * (1.0 + time), number(trial, TRIAL.overshoot, g), 0.0)
        sound = (error <= 1.0) & (overshoot == 0.0)
        in_range = number(trial, TRIAL.travel, g) + number(trial, TRIAL.speed, g) < FARTHEST
        accepted = active & sound & in_range
        at_corner = end >= -number(trial, TRIAL.negated_stop, g)

        factor = smaller(larger(0.9 * (error + TINY) ** -0.2, 0.1), 5.0)
        to_break = smaller(larger(1.0 / (overshoot + TINY), 0.01), 1.0 - 1e-12)
        following = step * where(overshoot > 0.0, smaller(factor, to_break), factor)
        following = where(accepted & at_corner, larger(following, planned), following)

        # Steps that corners and breaks force are bounded by the input, so they are free.
        charged = where((accepted & at_corner) | ((error <= 1.0) & (overshoot > 0.0)), 0.0, 1.0)
        earned = where(accepted, STEADY_STEPS * step, 0.0)
        steps = larger(number(clock, CLOCK.steps, g) + charged / leniency - earned, 0.0)
        stuck = (steps > BURST_STEPS) | (time + following <= time) | (following < TINY)
        effort = number(clock, CLOCK.effort, g) + charged - where(accepted, _EASY_STEPS * step, 0.0)
        effort = larger(effort, smaller(number(clock, CLOCK.effort, g), 0.0))
        failure = where(effort > _EASY_BURST, STRAINED, 0)
        failure = where(stuck, where(error < _HOPELESS, TOO_STIFF, DIVERGED), failure)
        failure = where(in_range, failure, where(sound, DIVERGED, failure))

        trial[TRIAL.accepted, g] = where(accepted, 1.0, 0.0)
        for row, value in (
            (CLOCK.next_step, following),
            (CLOCK.steps, steps),
            (CLOCK.effort, effort),
        ):
            clock[row, g] = where(active, value, number(clock, row, g))
        clock[CLOCK.failure, g] += where(active, failure, 0)
        for row, value in (
            (CLOCK.start, time),
            (CLOCK.travel, number(trial, TRIAL.travel, g)),
            (CLOCK.speed, number(trial, TRIAL.speed, g)),
            (CLOCK.slope_known, where(at_corner, 0.0, 1.0)),
            (CLOCK.end, end),
        ):
            clock[row, g] = where(accepted, value, number(clock, row, g))


@kernel
def _keep_polynomial(model: Model, state: State, work: Work, first: int, stop: int) -> None:
    own = slice(model.bounds[BOUNDS.state, first], model.bounds[BOUNDS.state, stop])
    _combine(model, state, work, first, stop, _BULGE, state.dense[4])
    old, new, slope, islands = (
        state.vector[own],
        work.vector[own],
        state.slope[own],
        model.state_island[own],
    )
    base, changes, leads, lags = (
        state.dense[0, own],
        state.dense[1, own],
        state.dense[2, own],
        state.dense[3, own],
    )
    last, alone = work.stages[_LAST, own], work.trial[TRIAL.step, first]
    for k in span(0, len(old)):
        step = alone if stop - first == 1 else number(work.trial, TRIAL.step, islands[k])
        changes[k] = change = new[k] - old[k]
        leads[k] = lead = step * slope[k] - change
        lags[k] = change - step * last[k] - lead
        base[k] = old[k]
        old[k], slope[k] = new[k], last[k]


@kernel
def _commit(model: Model, state: State, work: Work, first: int, stop: int) -> None:
    """Move accepted islands to the end of their step, and keep the polynomial through it."""
    bounds, stages = model.bounds, work.stages
    # Scaling a quaternion scales its rate alike, so the last stage stays valid.
    for b in each(
        bounds[BOUNDS.body, first], bounds[BOUNDS.body, stop if model.uses.turns else first]
    ):
        at = model.body_index[BODY_INDEX.state, b] + MOTION.orientation
        turn, rate = quaternion_at(work.vector, at), quaternion_at(stages[_LAST], at)
        factor = 1.0 / (magnitude(turn) + TINY)
        put_quaternion_at(work.vector, at, rescale(turn, factor))
        put_quaternion_at(stages[_LAST], at, rescale(rate, factor))
    g = first
    while g < stop:  # each run of accepted islands
        start = g
        while g < stop and work.trial[TRIAL.accepted, g] > 0.0:
            g += 1
        if start < g:
            _keep_polynomial(model, state, work, start, g)
            keep_dampers(model, state, work, start, g)
        g += 1


@kernel
def try_step(model: Model, state: State, work: Work, first: int, stop: int, until: float) -> None:
    """Try one step on each island of a run that has not yet passed `until`."""
    clock, trial = state.clock, work.trial
    start, end = model.bounds[BOUNDS.state, first], model.bounds[BOUNDS.state, stop]
    begin_step(state, work, first, stop, until)
    open_interval(model, state, work, first, stop)
    has_rows = model.uses.joints or model.uses.dampers
    slope_missing = model.uses.breaking or has_rows
    for g in each(first, stop):
        time = number(clock, CLOCK.end, g)
        corner = -number(trial, TRIAL.negated_stop, g)
        reach = time + number(clock, CLOCK.next_step, g)
        reach = where(number(trial, TRIAL.active, g) > 0.0, smaller(reach, corner), time)
        trial[TRIAL.end, g] = reach
        trial[TRIAL.step, g] = reach - time
        trial[TRIAL.error, g] = trial[TRIAL.overshoot, g] = 0.0
        trial[TRIAL.travel, g] = clock[CLOCK.travel, g]
        trial[TRIAL.speed, g] = clock[CLOCK.speed, g]
        slope_missing = slope_missing or any_of(number(clock, CLOCK.slope_known, g) == 0.0)
        clock[CLOCK.slope_known, g] = 1.0
    begin_dampers(model, state, work, first, stop)
    if slope_missing:
        find_slope(model, state, work, first, stop)

    slope, first_stage = state.slope[start:end], work.stages[0, start:end]
    for k in span(0, end - start):
        first_stage[k] = slope[k]
    for stage in range(1, _LAST + 1):
        _combine(model, state, work, first, stop, stage, work.vector)
        for g in each(first, stop):
            trial[TRIAL.time, g] = clock[CLOCK.end, g] + _NODES[stage] * trial[TRIAL.step, g]
        if model.uses.dampers:
            predict_dampers(model, work, first, stop, stage)
        evaluate(model, work, first, stop, work.vector, work.stages[stage])
        if model.uses.breaking and stage > 1:  # the first guess is too rough to go by
            _watch_breaks(model, work, first, stop, _NODES[stage])
        if model.uses.modes and stage > 1:
            watch_modes(model, work, first, stop, _NODES[stage])

    _combine(model, state, work, first, stop, _ERROR, work.stages[_ERROR])
    _measure_motion(model, work, first, stop)
    _measure_error(model, state, work, first, stop)
    _judge(model, state, work, first, stop)
    _commit(model, state, work, first, stop)
    if has_rows:
        still_anchors(model, work, first, stop)

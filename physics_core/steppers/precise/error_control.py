"""How wrong a trial step is, and so the size and the order of each island's next one.

The pair of order 8 costs twice as much a step. It pays on smooth motion at a tight tolerance, but
not between close corners, across a kink, or where stability bounds the step. Its two estimates
tell what order 5 would have done, and an island falls back when that is cheaper.
"""

from ...constraints.joint_forces import shut_gap
from ...forces.links import BREAKING_BAND, strain
from ...kernels.primitives import (
    Array,
    Index,
    Real,
    each,
    kernel,
    law,
    number,
    quaternion,
    quaternion_at,
    raise_at,
    sqrt,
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
    smaller,
    subtract,
    vector_part,
)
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
from ..progress import FARTHEST
from .pairs import EIGHTH, FIFTH, LAST

DEFAULT_TOLERANCE = 1e-8
FIRST_STEP = 1e-3

# An island may take this many steps per simulated second, and this many more in one burst.
STEADY_STEPS = 60_000.0
BURST_STEPS = 4_000.0
# Past these two, it pauses to be asked whether a link is too stiff to be worth resolving.
_EASY_STEPS = 5_000.0
_EASY_BURST = 300.0

_ROUNDING = 1e-15
_SMALLEST_MOTION = 1e-6  # m, and m/s
_HOPELESS = 1e30  # stands for an error that is not finite
_INSTANT = 1e-12  # a break is not placed more finely than this share of the time so far

_FIFTH_FROM_EIGHTH = 3.4  # order 5's estimate over the geometric mean of order 8's two, for x′ = λx
_FIRST_WAIT, _LONGEST_WAIT = 3.0, 200.0  # steps of order 5 before order 8 is tried
_GRADES = 32.0  # a step changes by whole 32nds, so that rounding does not steer it
_LEAP = 2.5  # how much longer the first step of order 8 is


@law
def takes_eighth(model: Model, clock: Array, g: Index) -> Real:
    """The implicit companion of quick dampers goes only with order 5."""
    waited = number(clock, CLOCK.calm, g) > _FIRST_WAIT + number(clock, CLOCK.patience, g)
    return waited & (not model.uses.dampers)


@kernel
def watch_breaks(
    model: Model, work: Work, first: int, stop: int, fraction: float, caution: float
) -> None:
    """Estimate, by a straight line, how far the step overshoots the moment when a link breaks.

    A step that leaves a link less than the share `caution` of its margin is refused too.
    """
    for i in each(model.bounds[BOUNDS.link, first], model.bounds[BOUNDS.link, stop]):
        before = number(work.reading, READING.start_strain, i)
        load = strain(model.link, work.reading, i)
        overshoot = (load - before) / (fraction * (1.0 - before) + TINY)
        island = model.link_index[LINK_INDEX.island, i]
        broken = load > 1.0 + BREAKING_BAND
        near = where(1.0 - load < caution * (1.0 - before) - BREAKING_BAND, 1.0, 0.0)
        raise_at(work.trial, TRIAL.overshoot, island, where(broken, overshoot, near))


@law
def _allowed(trial: Array, row: int, g: Index, tolerance: Real, unit: Real, grain: Real) -> Real:
    """The tolerance is in SI units, and tightens in proportion for motion smaller than one unit."""
    motion = smaller(larger(number(trial, row, g), _SMALLEST_MOTION), unit)
    return larger(tolerance * motion, grain) / unit


@law
def _bounded(error: Real) -> Real:
    return where(error < _HOPELESS, error, _HOPELESS)


@kernel
def measure_motion(model: Model, work: Work, first: int, stop: int) -> None:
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
def _measure_state(
    model: Model, state: State, work: Work, first: int, stop: int, error: Array, row: int
) -> None:
    """Raise a row of the trial to each island's worst error, as a multiple of what is allowed.

    Lengths of vectors are compared, so the steps do not depend on the choice of axes. No more is
    asked than rounding permits.
    """
    trial, tolerance, bounds = work.trial, model.tolerance, model.bounds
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
        raise_at(trial, row, g, worst)
        state.blame[b] = where(number(trial, TRIAL.active, g) > 0.0, worst, state.blame[b])
    if model.uses.memory:
        for i in each(bounds[BOUNDS.link, first], bounds[BOUNDS.link, stop]):
            at, g = model.link_index[LINK_INDEX.memory, i], model.link_index[LINK_INDEX.island, i]
            grain = _ROUNDING * number(model.island, ISLAND.extent, g)
            allowed = _allowed(trial, TRIAL.travel, g, tolerance, 1.0, grain)
            worst = abs(error[at + CREEP]) / allowed + abs(error[at + TURNS])
            raise_at(trial, row, g, _bounded(worst))


@kernel
def _measure_hazards(model: Model, work: Work, first: int, stop: int) -> None:
    """Raise the error for what no estimate of the state's shows."""
    trial, tolerance, bounds = work.trial, model.tolerance, model.bounds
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


@kernel
def measure_error(model: Model, state: State, work: Work, first: int, stop: int, pair: int) -> None:
    """From the pair's estimates, which stand after its last stage."""
    trial = work.trial
    for k in range(pair, -1, -1):
        row = TRIAL.rough_error if k else TRIAL.error
        _measure_state(model, state, work, first, stop, work.stages[LAST[pair] + 1 + k], row)
    if pair == EIGHTH:
        for g in each(first, stop):
            fine, rough = number(trial, TRIAL.error, g), number(trial, TRIAL.rough_error, g)
            trial[TRIAL.rough_error, g], trial[TRIAL.error, g] = (
                _FIFTH_FROM_EIGHTH * sqrt(fine * rough),
                fine * fine / (sqrt(fine * fine + 0.01 * rough * rough) + TINY),
            )
    _measure_hazards(model, work, first, stop)


@kernel
def judge(model: Model, state: State, work: Work, first: int, stop: int, pair: int) -> None:
    """Accept or refuse each island's step, size its next one, and stop those that cannot go on."""
    clock, trial = state.clock, work.trial
    price, power = LAST[pair] / LAST[FIFTH], -1 / 8 if pair == EIGHTH else -1 / 5
    tightness = (DEFAULT_TOLERANCE / max(model.tolerance, _ROUNDING)) ** 0.2
    leniency, promise = max(1.0, tightness), min(1.0, tightness)  # loosely, order 8 seldom pays
    for g in each(first, stop):
        time, step = number(clock, CLOCK.end, g), number(trial, TRIAL.step, g)
        end, error = number(trial, TRIAL.end, g), number(trial, TRIAL.error, g)
        planned, active = number(clock, CLOCK.next_step, g), number(trial, TRIAL.active, g) > 0.0
        overshoot = where(step > _INSTANT * (1.0 + time), number(trial, TRIAL.overshoot, g), 0.0)
        sound = (error <= 1.0) & (overshoot == 0.0)
        in_range = number(trial, TRIAL.travel, g) + number(trial, TRIAL.speed, g) < FARTHEST
        accepted = active & sound & in_range
        at_corner = end >= -number(trial, TRIAL.negated_stop, g)

        growth = (error + TINY) ** power
        calm, patience = number(clock, CLOCK.calm, g), number(clock, CLOCK.patience, g)
        if pair == EIGHTH:
            lower = (larger(number(trial, TRIAL.rough_error, g), error) + TINY) ** -0.2
            pays = where(at_corner, smaller(growth, 1.0), growth) > price * lower
            pays = (pays | ((lower > 1.0) & (end < -number(trial, TRIAL.negated_stop, g)))) & (
                overshoot == 0.0
            )
            growth, calm = where(pays, growth, lower), where(pays, calm, 0.0)
            patience = where(pays, 0.5 * patience, smaller(2.0 * patience + 2.0, _LONGEST_WAIT))
            # One estimate can be small by chance, and a refusal is dear, so steps grow slowly.
            factor = 0.85 * growth
            factor = where(pays, smaller(factor, sqrt(factor)), factor)
            factor = smaller(larger(factor, 0.1), 2.0)
        else:
            calm = calm + where(at_corner | (growth > 2.0), 0.0, where(accepted, promise, 0.0))
            rises = (calm > _FIRST_WAIT + patience) & (not model.uses.dampers)
            factor = smaller(larger(0.9 * growth, 0.1), 5.0) * where(rises, _LEAP, 1.0)
        factor = (factor * _GRADES + 0.5) // 1.0 / _GRADES
        to_break = smaller(larger(1.0 / (overshoot + TINY), 0.01), 1.0 - 1e-12)
        following = step * where(overshoot > 0.0, smaller(factor, to_break), factor)
        following = where(accepted & at_corner, larger(following, planned), following)

        # Steps that corners and breaks force are bounded by the input, so they are free.
        charged = where((accepted & at_corner) | ((error <= 1.0) & (overshoot > 0.0)), 0.0, price)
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
            (CLOCK.calm, calm),
            (CLOCK.patience, patience),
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

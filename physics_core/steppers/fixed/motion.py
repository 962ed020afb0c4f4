"""The parts of a fixed step that move bodies: between the state vector and the solver's speeds."""

from ...constraints.row_algebra import inertia_of
from ...kernels.primitives import (
    Array,
    any_of,
    each,
    kernel,
    number,
    quaternion,
    quaternion_at,
    raise_at,
    span,
    vector,
    vector_at,
    where,
)
from ...kernels.reductions import greatest
from ...laws.rotation import coast, momentum_of, spin_between, spin_of
from ...laws.vectors import (
    add,
    choose,
    choose_turn,
    has_length,
    magnitude,
    multiply,
    norm,
    normalise,
    put_quaternion,
    put_quaternion_at,
    put_vector,
    put_vector_at,
    rotate,
    scale,
    subtract,
    turn_by,
)
from ...model.impulse_tables import BEFORE, FREE, NODE, NOW, SHIFT, Held, Items, Rigs
from ...model.tables import (
    BODY,
    BODY_INDEX,
    BOUNDS,
    CLOCK,
    CREEP,
    DIVERGED,
    GUIDE,
    ISLAND,
    LINK,
    LINK_INDEX,
    MOTION,
    READING,
    TORN,
    TRIAL,
    TURNS,
    Model,
    State,
    Work,
)
from ..progress import FARTHEST

_SPARE = 2.0  # times the last acceleration
_TEAR, _TEAR_SECONDS = 0.01, 0.05  # a joint is torn when this share of a body wide for so long


@kernel
def look_ahead(model: Model, rigs: Rigs, first: int, stop: int) -> None:
    """Keep the guides' poses, which have just been read for the end of the step."""
    for g in each(model.bounds[BOUNDS.guide, first], model.bounds[BOUNDS.guide, stop]):
        n, turn = model.guide_node[g], normalise(quaternion(model.guide, GUIDE.orientation, g))
        put_vector(rigs.next_node, MOTION.position, n, vector(model.guide, GUIDE.position, g))
        put_quaternion(rigs.next_node, MOTION.orientation, n, turn)


@kernel
def start_speeds(
    model: Model, work: Work, rigs: Rigs, items: Items, first: int, stop: int, step: float
) -> None:
    """A guided node gets the speeds that take it to its next pose, whatever corners lie between."""
    bounds, speeds, node = model.bounds, items.speeds, work.node
    before, motion = speeds[BEFORE], node[MOTION.velocity :]
    for k in span(0, 6):
        for b in span(bounds[BOUNDS.body, first], bounds[BOUNDS.body, stop]):
            before[k, b] = speeds[FREE, k, b] = motion[k, b]
            speeds[SHIFT, k, b] = 0.0
    for g in each(bounds[BOUNDS.guide, first], bounds[BOUNDS.guide, stop]):
        n, free = model.guide_node[g], number(model.guide, GUIDE.free, g) > 0.0
        way = subtract(vector(rigs.next_node, MOTION.position, n), vector(node, MOTION.position, n))
        turn = quaternion(rigs.next_node, MOTION.orientation, n)
        spin = spin_between(quaternion(node, MOTION.orientation, n), turn, step)
        for row, chord in ((0, scale(way, 1.0 / step)), (3, spin)):
            chord = choose(free, vector(before, row, n), chord)
            for kind in (BEFORE, FREE, NOW):
                put_vector(speeds[kind], row, n, chord)


@kernel
def expected_acceleration(model: Model, items: Items, held: Held) -> float:
    """The most in the island that collides. A step that finds more must look around again."""
    gravity, table = norm(vector(model.island, ISLAND.gravity, 0)), items.node
    if not model.link.shape[1] + model.row.shape[1]:
        return gravity
    for b in each(0, model.body.shape[1]):
        is_tied = number(table, NODE.tied, b) > 0.0
        table[NODE.thrown, b] = where(is_tied, norm(vector(held.acceleration, 0, b)), 0.0)
    return max(gravity, _SPARE * greatest(table[NODE.thrown]))


@kernel
def free_speeds(model: Model, work: Work, speeds: Array, first: int, stop: int) -> None:
    """What the forces alone would give, as `Work.vector` has it."""
    for b in each(model.bounds[BOUNDS.body, first], model.bounds[BOUNDS.body, stop]):
        at, free = model.body_index[BODY_INDEX.state, b], number(model.body, BODY.free, b) > 0.0
        momentum = vector_at(work.vector, at + MOTION.spin)
        if model.uses.lopsided:
            spin = spin_of(
                quaternion(work.node, MOTION.orientation, b), momentum, inertia_of(model.body, b)
            )
        else:
            spin = scale(momentum, number(model.body, BODY.inertia_mean, b))
        put_vector(
            speeds,
            0,
            b,
            choose(free, vector_at(work.vector, at + MOTION.velocity), vector(speeds, 0, b)),
        )
        spin = scale(spin, number(model.body, BODY.agility, b))
        put_vector(speeds, 3, b, choose(free, spin, vector(speeds, 3, b)))


@kernel
def drift(
    model: Model,
    state: State,
    work: Work,
    items: Items,
    first: int,
    stop: int,
    solved: bool,
    step: float,
) -> None:
    """Complete `Work.vector` with the new poses."""
    after, trial, now, shift = work.vector, work.trial, items.speeds[NOW], items.speeds[SHIFT]
    for b in each(model.bounds[BOUNDS.body, first], model.bounds[BOUNDS.body, stop]):
        at, free = model.body_index[BODY_INDEX.state, b], number(model.body, BODY.free, b)
        position = vector_at(state.vector, at + MOTION.position)
        turn, inertia = (
            quaternion_at(state.vector, at + MOTION.orientation),
            inertia_of(model.body, b),
        )
        velocity, momentum = (
            vector_at(after, at + MOTION.velocity),
            vector_at(after, at + MOTION.spin),
        )
        if solved:
            velocity = choose(free > 0.0, vector(now, 0, b), velocity)
            if model.uses.lopsided:
                momentum = choose(
                    free > 0.0, momentum_of(turn, vector(now, 3, b), inertia), momentum
                )
            else:
                momentum = choose(
                    free > 0.0, scale(vector(now, 3, b), 1.0 / inertia.mean), momentum
                )
            position = add(position, vector(shift, 0, b))
            if has_length(vector(shift, 3, b)):
                nudge = turn_by(vector(shift, 3, b))
                turn = multiply(nudge, turn)
                if model.uses.lopsided:  # or the same momentum would be more energy
                    is_lopsided = inertia.slim_gain > inertia.wide_gain
                    momentum = choose(is_lopsided, rotate(nudge, momentum), momentum)
            put_vector_at(after, at + MOTION.velocity, velocity)
            put_vector_at(after, at + MOTION.spin, momentum)
        position = add(position, scale(velocity, step * free))
        spins = has_length(momentum)
        if spins and model.uses.lopsided:
            turn = coast(turn, momentum, inertia, step * free)
        elif spins:
            turn = multiply(turn_by(scale(momentum, step * free * inertia.mean)), turn)
        put_vector_at(after, at + MOTION.position, position)
        put_quaternion_at(after, at + MOTION.orientation, normalise(turn))
        state.blame[b] = lost = where(norm(position) + magnitude(turn) < FARTHEST, 0.0, 1.0)
        if any_of(lost):
            raise_at(trial, TRIAL.error, model.body_index[BODY_INDEX.island, b], lost)


@kernel
def place_next(model: Model, work: Work, rigs: Rigs, first: int, stop: int) -> None:
    node = rigs.next_node
    for b in each(model.bounds[BOUNDS.body, first], model.bounds[BOUNDS.body, stop]):
        at, free = model.body_index[BODY_INDEX.state, b], number(model.body, BODY.free, b) > 0.0
        position, turn = (
            vector_at(work.vector, at),
            quaternion_at(work.vector, at + MOTION.orientation),
        )
        put_vector(
            node, MOTION.position, b, choose(free, position, vector(node, MOTION.position, b))
        )
        put_quaternion(
            node,
            MOTION.orientation,
            b,
            choose_turn(free, turn, quaternion(node, MOTION.orientation, b)),
        )


@kernel
def finish(model: Model, state: State, work: Work, first: int, stop: int, step: float) -> bool:
    """Add the links' memory to `Work.vector`. False if an island has had to be stopped."""
    after, trial, bounds = work.vector, work.trial, model.bounds
    if model.uses.memory:
        for i in each(model.bounds[BOUNDS.link, first], model.bounds[BOUNDS.link, stop]):
            at, slope = model.link_index[LINK_INDEX.memory, i], work.stages[0]
            angle = number(work.reading, READING.length, i) * number(model.link, LINK.twist, i)
            after[at + CREEP] = state.vector[at + CREEP] + step * slope[at + CREEP]
            after[at + TURNS] = angle + step * slope[at + TURNS]
    stopped = False
    for g in each(first, stop):
        # A blow may open a joint for a moment. Only an anchor that moves can keep it open.
        dragged = bounds[BOUNDS.guide, :-1][g] < bounds[BOUNDS.guide, 1:][g]
        gaping = dragged & (number(trial, TRIAL.gap, g) > _TEAR)
        trial[TRIAL.gaping, g] = lasted = where(
            gaping, number(state.clock, CLOCK.gaping, g) + step, 0.0
        )
        torn = where(lasted > _TEAR_SECONDS, TORN, 0)
        state.clock[CLOCK.failure, g] = failure = where(
            number(trial, TRIAL.error, g) > 0.0, DIVERGED, torn
        )
        stopped = stopped or any_of(failure > 0)
    return not stopped

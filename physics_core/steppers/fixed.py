"""Semi-implicit Euler at a fixed rate: velocity first, then position with the new velocity."""

from ..dynamics import find_slope
from ..inputs import open_interval
from ..joint_forces import inertia_of
from ..lanes import each, kernel, number, quaternion_at, raise_at, span, vector, vector_at, where
from ..laws.rotation import coast, momentum_of
from ..laws.vectors import (
    add,
    choose,
    choose_turn,
    magnitude,
    multiply,
    norm,
    normalise,
    put_quaternion_at,
    put_vector_at,
    scale,
    turn_by,
)
from ..tables import (
    BODY,
    BODY_INDEX,
    BOUNDS,
    CLOCK,
    DIVERGED,
    MOTION,
    TRIAL,
    WRENCH,
    Model,
    State,
    Work,
)
from .progress import FARTHEST, begin_step


@kernel
def take_step(model: Model, state: State, work: Work, first: int, stop: int, until: float) -> None:
    """Take one step on each island of a run that has not yet passed `until`."""
    bounds, clock, trial, after = model.bounds, state.clock, work.trial, work.vector
    start, end = bounds[BOUNDS.state, first], bounds[BOUNDS.state, stop]
    step = 1.0 / model.steps_per_second
    begin_step(state, work, first, stop, until)
    open_interval(model, state, work, first, stop)
    find_slope(model, state, work, first, stop)

    for k in span(start, end):
        after[k] = state.vector[k] + step * state.slope[k]
    for g in each(first, stop):
        trial[TRIAL.error, g] = 0.0
    for b in each(bounds[BOUNDS.body, first], bounds[BOUNDS.body, stop]):
        at, g = model.body_index[BODY_INDEX.state, b], model.body_index[BODY_INDEX.island, b]
        moving = step * number(model.body, BODY.free, b)
        shift = scale(vector_at(after, at + MOTION.velocity), moving)
        position = add(vector_at(state.vector, at + MOTION.position), shift)
        turn = quaternion_at(state.vector, at + MOTION.orientation)
        turn = coast(turn, vector_at(after, at + MOTION.spin), inertia_of(model.body, b), moving)
        if model.uses.joints:  # a jointed body does not turn freely, however slim it is
            jointed = number(model.body, BODY.jointed, b) * moving > 0.0
            spin = add(
                vector(work.node, MOTION.spin, b),
                scale(vector(work.change, WRENCH.torque, b), step),
            )
            held = multiply(
                turn_by(scale(spin, step)), quaternion_at(state.vector, at + MOTION.orientation)
            )
            momentum = momentum_of(held, spin, inertia_of(model.body, b))
            put_vector_at(
                after,
                at + MOTION.spin,
                choose(jointed, momentum, vector_at(after, at + MOTION.spin)),
            )
            turn = choose_turn(jointed, held, turn)
        put_vector_at(after, at + MOTION.position, position)
        put_quaternion_at(after, at + MOTION.orientation, normalise(turn))
        lost = where(norm(position) + magnitude(turn) < FARTHEST, 0.0, 1.0)
        raise_at(trial, TRIAL.error, g, lost)
        state.blame[b] = where(number(trial, TRIAL.active, g) > 0.0, lost, state.blame[b])

    for g in each(first, stop):
        active, lost = number(trial, TRIAL.active, g), number(trial, TRIAL.error, g)
        accepted = active * (1.0 - lost)
        trial[TRIAL.accepted, g] = accepted
        clock[CLOCK.failure, g] += active * lost * DIVERGED
        clock[CLOCK.steps, g] += accepted
        clock[CLOCK.start, g] = where(accepted > 0.0, clock[CLOCK.end, g], clock[CLOCK.start, g])
        clock[CLOCK.end, g] = clock[CLOCK.steps, g] / model.steps_per_second
    for k in span(start, end):
        taken = number(trial, TRIAL.accepted, model.state_island[k]) > 0.0
        state.dense[0, k] = where(taken, state.vector[k], state.dense[0, k])
        state.dense[1, k] = where(taken, after[k] - state.vector[k], state.dense[1, k])
        state.vector[k] = where(taken, after[k], state.vector[k])

"""The motion of colliding bodies within a step, of which the state keeps only a straight line."""

import numpy as np

from ...constraints.row_algebra import inertia_of
from ...kernels.primitives import Array
from ...laws.rotation import coast, momentum_of
from ...model.impulse_tables import BLOW, TIMING, Held
from ...model.tables import CLOCK, MOTION, Model, State

_PLACE, _TURN = slice(MOTION.orientation), slice(MOTION.orientation, MOTION.velocity)
_VELOCITY, _MOMENTUM = slice(MOTION.velocity, MOTION.spin), slice(MOTION.spin, None)


def _bend(
    model: Model, entries: Array, state: State, origin: Array, gone: float, step: float
) -> None:
    """A centre follows a parabola, and a body turns as it would with no torque."""
    share, turn = gone / step, entries[_TURN]
    origin[entries[_PLACE]] -= 0.5 * gone * (1.0 - share) * state.dense[1, entries[_VELOCITY]]
    last, momentum = tuple(state.vector[turn]), tuple(state.vector[entries[_MOMENTUM]])
    back = np.array([[gone - step], [-step]]) * state.dense[1, turn].any(axis=0)
    now, first = np.swapaxes(coast(last, momentum, inertia_of(model.body, slice(None)), back), 0, 1)
    origin[turn] += now - (1.0 - share) * first - share * np.array(last)


def _time_blows(
    model: Model, entries: Array, blow: Array, state: State, origin: Array, gone: float, step: float
) -> Array:
    """The line has the speeds that the step's blows leave. Each belongs at its moment.

    Returns what they add to the state vector in all.
    """
    b, moment, change = blow[BLOW.body].astype(np.int64), blow[BLOW.moment], blow[BLOW.change :]
    entries, whole = entries[:, b], np.zeros_like(origin)
    turn = tuple(state.dense[0, entries[_TURN]])
    jump = np.vstack([change[:3], momentum_of(turn, tuple(change[3:]), inertia_of(model.body, b))])
    lead = np.maximum(gone - moment, 0.0) - gone * (1.0 - moment / step)
    np.add.at(origin, entries[_PLACE], lead * change[:3])
    np.subtract.at(origin, entries[MOTION.velocity :], (gone <= moment) * jump)
    np.add.at(whole, entries[MOTION.velocity :], jump)
    return whole


def as_read_at(model: Model, entries: Array, state: State, held: Held, time: float) -> State:
    """A state whose line passes through the true motion at `time`. It is for reading only.

    A body that is struck starts the step with the speeds that it came with. Any other jump is
    spread from one mid-step to the next, along which the energy of a landing can only fall.
    """
    start, end = state.clock[[CLOCK.start, CLOCK.end], 0].tolist()
    gone, step, blow = time - start, end - start, held.blow[: int(held.timing[TIMING.blows])].T
    if not (time < end and held.timing[TIMING.lag]):
        return state
    dense, jump, rates = state.dense.copy(), held.jump, entries[MOTION.velocity :]
    share = np.full(rates.shape[1], 0.5 * step / held.timing[TIMING.kick])
    if gone > 1e-9 * step:
        _bend(model, entries, state, dense[0], gone, step)
    if blow.size:
        jump = jump - _time_blows(model, entries, blow, state, dense[0], gone, step)
        share[blow[BLOW.body].astype(np.int64)] = 1.0
    dense[0, rates] -= max(1.0 - 2.0 * gone / step, 0.0) * share * jump[rates]
    return state._replace(dense=dense)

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
) -> None:
    """The line has the speeds that the step's blows leave. Each belongs at its moment."""
    b, moment, change = blow[BLOW.body].astype(np.int64), blow[BLOW.moment], blow[BLOW.change :]
    entries, due = entries[:, b], gone <= moment
    turn = tuple(state.vector[entries[_TURN]])
    momentum = momentum_of(turn, tuple(change[3:]), inertia_of(model.body, b))
    lead = np.maximum(gone - moment, 0.0) - gone * (1.0 - moment / step)
    np.add.at(origin, entries[_PLACE], lead * change[:3])
    np.subtract.at(origin, entries[MOTION.velocity :], due * np.vstack([change[:3], momentum]))


def as_read_at(model: Model, entries: Array, state: State, held: Held, time: float) -> State:
    """A state whose line passes through the true motion at `time`. It is for reading only."""
    start, end = state.clock[[CLOCK.start, CLOCK.end], 0].tolist()
    gone, step, blow = time - start, end - start, held.blow[: int(held.timing[TIMING.blows])].T
    is_within = gone > 1e-9 * step
    if not (time < end and held.timing[TIMING.lag] and (is_within or blow.size)):
        return state
    dense = state.dense.copy()
    if is_within:
        _bend(model, entries, state, dense[0], gone, step)
    if blow.size:
        _time_blows(model, entries, blow, state, dense[0], gone, step)
    return state._replace(dense=dense)

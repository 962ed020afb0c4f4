"""Which islands still have a step to take."""

from ..kernels.primitives import Array, Index, Real, each, kernel, law, number, where
from ..model.tables import CLOCK, TRIAL, State, Work

FARTHEST = 1e30  # m or m/s: a run that gets here has diverged, while float32 still holds it


@law
def is_due(clock: Array, g: Index, until: float) -> Real:
    return (number(clock, CLOCK.end, g) <= until) & (number(clock, CLOCK.failure, g) == 0.0)


@kernel
def begin_step(state: State, work: Work, first: int, stop: int, until: float) -> None:
    for g in each(first, stop):
        work.trial[TRIAL.time, g] = state.clock[CLOCK.end, g]
        work.trial[TRIAL.active, g] = where(is_due(state.clock, g, until), 1.0, 0.0)

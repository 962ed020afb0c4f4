"""The entry points of the precise stepper, and the reading of a state."""

from ...kernels.primitives import batch_size, each, kernel, number
from ...laws.vectors import TINY, smaller
from ...model.inputs import open_interval
from ...model.tables import CLOCK, TRIAL, Model, State, Work
from ..progress import is_due
from .blending import read_polynomial
from .companion import recall_dampers
from .runge_kutta import try_step
from .slope import evaluate_reading


@kernel
def advance(
    model: Model, state: State, work: Work, start: int, end: int, until: float, most_steps: int
) -> bool:
    """Step a run of islands past `until`. False if `most_steps` were too few."""
    done, width = True, batch_size(end - start)
    for batch in range(start, end, width):
        first, stop = batch, batch + width
        for taken in range(most_steps + 1):
            while first < stop and not is_due(state.clock, first, until):
                first += 1
            while first < stop and not is_due(state.clock, stop - 1, until):
                stop -= 1
            if first == stop:
                break
            if taken == most_steps:
                done = False
            else:
                try_step(model, state, work, first, stop, until)
    return done


@kernel
def observe(model: Model, state: State, work: Work, first: int, stop: int, time: float) -> None:
    """Fill `work` with the vector, nodes, link readings and first stage at a time already reached.

    An island that has stopped is shown where it stopped.
    """
    clock, trial = state.clock, work.trial
    for g in each(first, stop):
        start, end = number(clock, CLOCK.start, g), number(clock, CLOCK.end, g)
        now = smaller(end, time)
        trial[TRIAL.time, g] = now
        trial[TRIAL.step, g] = (now - start) / (end - start + TINY)
    read_polynomial(model, state, work, first, stop)
    recall_dampers(model, state, work, first, stop)
    open_interval(model, state, work, first, stop)
    evaluate_reading(model, work, first, stop)

"""The entry points of the precise stepper, and the reading of a state."""

from ...kernels.primitives import batch_size, each, kernel, number, span
from ...laws.vectors import TINY, smaller
from ...model.inputs import open_interval
from ...model.tables import BOUNDS, CLOCK, TRIAL, Model, State, Work
from ..progress import is_due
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
    clock, trial, dense = state.clock, work.trial, state.dense
    for g in each(first, stop):
        start, end = number(clock, CLOCK.start, g), number(clock, CLOCK.end, g)
        now = smaller(end, time)
        trial[TRIAL.time, g] = now
        trial[TRIAL.step, g] = (now - start) / (end - start + TINY)
    for k in span(model.bounds[BOUNDS.state, first], model.bounds[BOUNDS.state, stop]):
        gone = number(trial, TRIAL.step, model.state_island[k])
        left = 1.0 - gone
        bend = dense[5, k] + left * (dense[6, k] + gone * dense[7, k])
        bend = dense[2, k] + gone * (dense[3, k] + left * (dense[4, k] + gone * bend))
        work.vector[k] = dense[0, k] + gone * (dense[1, k] + left * bend)
    recall_dampers(model, state, work, first, stop)
    open_interval(model, state, work, first, stop)
    evaluate_reading(model, work, first, stop)

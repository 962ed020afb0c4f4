"""The implicit half of the precise stepper, for dampers that are too quick for the explicit one.

A quick damper's length and rate are integrated a second time, by a diagonally implicit method with
the nodes and the last weights of Dormand and Prince. Its tension comes from those two numbers and
not from the bodies, whose rough poses inside a step would give huge false forces. The bodies stay
on the explicit pair, so its error estimate judges the whole.
"""

import numpy as np

from ...kernels.primitives import each, kernel, number
from ...model.tables import (
    BOUNDS,
    CLOCK,
    DAMPER,
    DAMPER_INDEX,
    LINK_INDEX,
    TRIAL,
    Model,
    State,
    Work,
)

# Each stage is of second order, the two methods together are of fourth, and an infinitely quick
# decay is gone after one step. That leaves three diagonal entries free. They are chosen to keep
# the longest steps stable beside a spring: up to 14·c/k.
WEIGHTS = np.array(
    [
        [0, 0, 0, 0, 0, 0],
        [0.1, 0.1, 0, 0, 0, 0],
        [0.14, 0.03, 0.13, 0, 0, 0],
        [0.185973597359737, -0.1079207920792108, 0.4719471947194739, 0.25, 0, 0],
        [0.2698729273171208, -0.176141560854112, 0.4783386214163065, -0.0581810989904264, 0.375, 0],
        [35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84],
    ]
)
_LAST = 5


@kernel
def begin_dampers(model: Model, state: State, work: Work, first: int, stop: int) -> None:
    """A step starts from each link as it is measured, and from the surge that the last one left."""
    for k in each(model.bounds[BOUNDS.damper, first], model.bounds[BOUNDS.damper, stop]):
        i = model.damper[DAMPER_INDEX.link, k]
        step = number(work.trial, TRIAL.step, model.link_index[LINK_INDEX.island, i])
        work.damper[DAMPER.measured, k] = 1.0
        work.damper[DAMPER.lag, k] = WEIGHTS[_LAST, _LAST] * step
        work.damper[DAMPER.expected_surge, k] = number(state.surge, 1, i)


@kernel
def predict_dampers(model: Model, work: Work, first: int, stop: int, stage: int) -> None:
    """Note the stage before this one, and sum all that is known of this one."""
    damper = work.damper
    if stage > _LAST:  # the end of the step, which the last stage has reached already
        return
    for k in each(model.bounds[BOUNDS.damper, first], model.bounds[BOUNDS.damper, stop]):
        island = model.link_index[LINK_INDEX.island, model.damper[DAMPER_INDEX.link, k]]
        step, surge = number(work.trial, TRIAL.step, island), number(damper, DAMPER.surge, k)
        damper[DAMPER.surges + stage - 1, k] = surge
        if stage > 1:
            gain = number(damper, DAMPER.lag, k) * surge
            damper[DAMPER.rates + stage - 1, k] = number(damper, DAMPER.rate, k) + gain
        length, rate = number(damper, DAMPER.start_length, k), number(damper, DAMPER.rates, k)
        for j in range(stage):
            length = length + step * WEIGHTS[stage, j] * number(damper, DAMPER.rates + j, k)
            rate = rate + step * WEIGHTS[stage, j] * number(damper, DAMPER.surges + j, k)
        damper[DAMPER.lag, k] = lag = step * WEIGHTS[stage, stage]
        damper[DAMPER.length, k], damper[DAMPER.rate, k] = length + lag * rate, rate
        damper[DAMPER.measured, k] = 0.0


@kernel
def keep_dampers(model: Model, state: State, work: Work, first: int, stop: int) -> None:
    """For a run of islands whose step was accepted."""
    for k in each(model.bounds[BOUNDS.damper, first], model.bounds[BOUNDS.damper, stop]):
        i = model.damper[DAMPER_INDEX.link, k]
        state.surge[0, i] = number(work.damper, DAMPER.surges, k)
        state.surge[1, i] = number(work.damper, DAMPER.surge, k)


@kernel
def recall_dampers(model: Model, state: State, work: Work, first: int, stop: int) -> None:
    """For a reading inside the last step, whose share that is gone stands in `TRIAL.step`.

    c times the error of the step's polynomial could exceed the tension. The surge is a surer guide.
    """
    for k in each(model.bounds[BOUNDS.damper, first], model.bounds[BOUNDS.damper, stop]):
        i = model.damper[DAMPER_INDEX.link, k]
        g, before = model.link_index[LINK_INDEX.island, i], number(state.surge, 0, i)
        gain = number(work.trial, TRIAL.step, g) * (number(state.surge, 1, i) - before)
        step = number(state.clock, CLOCK.end, g) - number(state.clock, CLOCK.start, g)
        work.damper[DAMPER.measured, k] = 1.0
        work.damper[DAMPER.lag, k] = step
        work.damper[DAMPER.expected_surge, k] = before + gain

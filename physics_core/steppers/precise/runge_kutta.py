"""One step of an embedded Runge–Kutta pair, with a step size for each island.

Steps end only where an input has a corner or a link breaks, never at the times asked for. Those
are read from the step's own polynomial, so the motion does not depend on how it is sampled.
"""

from ...constraints.joint_modes import watch_modes
from ...kernels.primitives import (
    any_of,
    each,
    kernel,
    number,
    quaternion_at,
    span,
    where,
)
from ...laws.vectors import (
    TINY,
    magnitude,
    put_quaternion_at,
    rescale,
    smaller,
)
from ...model.inputs import open_interval
from ...model.tables import (
    BODY_INDEX,
    BOUNDS,
    CLOCK,
    DENSE_ROWS,
    MOTION,
    STAGE_ROWS,
    TRIAL,
    Model,
    State,
    Work,
)
from ..progress import is_due
from .blending import combine, of_entry, steps_of
from .companion import begin_dampers, keep_dampers, predict_dampers
from .error_control import judge, measure_error, takes_eighth, watch_breaks
from .pairs import BULGES, EIGHTH, FIFTH, LAST, NODES, WEIGHTS
from .slope import evaluate_stage, find_slope
from .wavefront import close_stages, goes_by_tiles, sweep_stages

_CAUTION = (0.0, 0.25)  # the stages of order 8 lie far enough apart to miss a grazing touch
_CUBIC = 4  # terms of the polynomial that follow from the two ends of the step


@kernel
def _keep_polynomial(
    model: Model, state: State, work: Work, first: int, stop: int, pair: int, stages: int
) -> None:
    """Without all of the pair's stages it is a cubic, which is right only at the ends."""
    own = slice(model.bounds[BOUNDS.state, first], model.bounds[BOUNDS.state, stop])
    terms = _CUBIC + 1 if pair == FIFTH else DENSE_ROWS if stages == STAGE_ROWS else _CUBIC
    for row in range(_CUBIC, terms):
        weights = WEIGHTS[pair, BULGES + row - _CUBIC, :stages]
        combine(model, state, work, first, stop, weights, state.dense[row], False)
    for row in range(terms, DENSE_ROWS):
        unused = state.dense[row, own]
        for k in span(0, len(unused)):
            unused[k] = 0.0
    old, new, slope = state.vector[own], work.vector[own], state.slope[own]
    base, changes, leads, lags = (
        state.dense[0, own],
        state.dense[1, own],
        state.dense[2, own],
        state.dense[3, own],
    )
    last, steps = work.stages[LAST[pair], own], steps_of(model, work, first, stop, own)
    for k in span(0, len(old)):
        step = of_entry(steps, k)
        changes[k] = change = new[k] - old[k]
        leads[k] = lead = step * slope[k] - change
        lags[k] = change - step * last[k] - lead
    for k in span(0, len(old)):  # one loop would have too many arrays to be vectorised
        base[k] = old[k]
        old[k], slope[k] = new[k], last[k]


@kernel
def _commit(
    model: Model, state: State, work: Work, first: int, stop: int, pair: int, stages: int
) -> None:
    """Move accepted islands to the end of their step, and keep the polynomial through it."""
    bounds, last = model.bounds, work.stages[LAST[pair]]
    # Scaling a quaternion scales its rate alike, so the last stage stays valid.
    for b in each(
        bounds[BOUNDS.body, first], bounds[BOUNDS.body, stop if model.uses.turns else first]
    ):
        at = model.body_index[BODY_INDEX.state, b] + MOTION.orientation
        turn, rate = quaternion_at(work.vector, at), quaternion_at(last, at)
        factor = 1.0 / (magnitude(turn) + TINY)
        put_quaternion_at(work.vector, at, rescale(turn, factor))
        put_quaternion_at(last, at, rescale(rate, factor))
    g = first
    while g < stop:  # each run of accepted islands
        start = g
        while g < stop and work.trial[TRIAL.accepted, g] > 0.0:
            g += 1
        if start < g:
            _keep_polynomial(model, state, work, start, g, pair, stages)
            keep_dampers(model, state, work, start, g)
        g += 1


@kernel
def _begin(
    model: Model, state: State, work: Work, first: int, stop: int, until: float, eighth: bool
) -> bool:
    """Lay out the step of each island that is due and on this pair. True if a slope is missing."""
    clock, trial, slope_missing = state.clock, work.trial, False
    for g in each(first, stop):
        active = is_due(clock, g, until) & (takes_eighth(model, clock, g) == eighth)
        trial[TRIAL.time, g] = clock[CLOCK.end, g]
        trial[TRIAL.active, g] = where(active, 1.0, 0.0)
    open_interval(model, state, work, first, stop)
    for g in each(first, stop):
        time = number(clock, CLOCK.end, g)
        corner = -number(trial, TRIAL.negated_stop, g)
        reach = time + number(clock, CLOCK.next_step, g)
        reach = where(number(trial, TRIAL.active, g) > 0.0, smaller(reach, corner), time)
        trial[TRIAL.start, g], trial[TRIAL.end, g] = time, reach
        trial[TRIAL.step, g] = reach - time
        trial[TRIAL.error, g] = trial[TRIAL.rough_error, g] = trial[TRIAL.overshoot, g] = 0.0
        trial[TRIAL.travel, g] = clock[CLOCK.travel, g]
        trial[TRIAL.speed, g] = clock[CLOCK.speed, g]
        slope_missing = slope_missing or any_of(number(clock, CLOCK.slope_known, g) == 0.0)
        clock[CLOCK.slope_known, g] = 1.0
    begin_dampers(model, state, work, first, stop)
    return slope_missing


@kernel
def _will_be_read(work: Work, first: int, stop: int, until: float) -> bool:
    """Whether an accepted step reaches past the time that was asked for."""
    found = False
    for g in each(first, stop):
        accepted = number(work.trial, TRIAL.accepted, g) > 0.0
        found = found or any_of(accepted & (number(work.trial, TRIAL.end, g) > until))
    return found


@kernel
def _take_stage(
    model: Model, state: State, work: Work, first: int, stop: int, pair: int, stage: int
) -> None:
    trial, node = work.trial, NODES[pair, stage]
    combine(model, state, work, first, stop, WEIGHTS[pair, stage, :stage], work.vector, True)
    for g in each(first, stop):
        trial[TRIAL.time, g] = trial[TRIAL.start, g] + node * trial[TRIAL.step, g]
    if model.uses.dampers:
        predict_dampers(model, work, first, stop, stage)
    evaluate_stage(model, work, first, stop, work.vector, work.stages[stage], False)
    if 1 + 2 * pair < stage <= LAST[pair]:  # the first guesses are too rough to go by
        if model.uses.breaking:
            watch_breaks(model, work, first, stop, node, _CAUTION[pair])
        if model.uses.modes:
            watch_modes(model, work, first, stop, node, _CAUTION[pair])
    if stage == LAST[pair]:
        close_stages(model, state, work, first, stop, pair)


@kernel
def try_step(model: Model, state: State, work: Work, first: int, stop: int, until: float) -> None:
    """Try a step on each island of a run that has not passed `until` and has the first's pair."""
    eighth = bool(takes_eighth(model, state.clock, first))
    start, end = model.bounds[BOUNDS.state, first], model.bounds[BOUNDS.state, stop]
    has_rows, pair = model.uses.joints or model.uses.dampers, EIGHTH if eighth else FIFTH
    if _begin(model, state, work, first, stop, until, eighth) or has_rows or model.uses.breaking:
        find_slope(model, state, work, first, stop)

    slope, first_stage = state.slope[start:end], work.stages[0, start:end]
    for k in span(0, end - start):
        first_stage[k] = slope[k]
    weights, last, stage, stages = WEIGHTS[pair], LAST[pair], 1, LAST[pair] + 1
    while stage < stages:
        if goes_by_tiles(model, first):
            sweep_stages(model, state, work, first, pair, stage, stages)
            stage = stages - 1
        else:
            _take_stage(model, state, work, first, stop, pair, stage)
        if stage == last:
            measure_error(model, state, work, first, stop, pair)
            judge(model, state, work, first, stop, pair)
            if eighth and _will_be_read(work, first, stop, until):
                stages = STAGE_ROWS
        stage += 1

    if stages > last + 1:
        combine(model, state, work, first, stop, weights[last, :last], work.vector, True)
    _commit(model, state, work, first, stop, pair, stages)

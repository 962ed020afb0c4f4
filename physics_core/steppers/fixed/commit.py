"""Takes a step that has been worked out: all that it changes in a run's state is written here."""

from ...impulses.rows import keep_rows
from ...impulses.stiff_links import keep_links
from ...impulses.warm_start import remember
from ...kernels.primitives import (
    Array,
    Index,
    Real,
    Vector,
    any_of,
    each,
    kernel,
    law,
    number,
    span,
    vector,
    vector_at,
    where,
)
from ...laws.vectors import choose, dot, larger, norm, put_vector, scale, subtract
from ...model.contact_tables import Shapes
from ...model.impulse_tables import (
    ASLEEP,
    BEFORE,
    BLOWS,
    CONTACTS,
    END,
    HELD_BODY,
    ITEM,
    KEPT,
    MOVING,
    NODE,
    NOW,
    TERM,
    TIMING,
    Held,
    Items,
    Pace,
    Rigs,
)
from ...model.tables import BODY, BODY_INDEX, BOUNDS, CLOCK, LOAD, MOTION, TRIAL, Model, State, Work

_SUDDEN, _LANDING = 2.0, 2  # a slope that grows so many times is a jolt, for so many steps
_STEADY = 0.35  # and then until it changes by less than this share in a step
_OPEN = 2e-3  # of a body's size: a joint that is left wider than this is reported
_SUNK = 0.03  # of the smaller shape's size, likewise


@law
def _size(rates: Array, at: Index, lever: Real) -> Real:
    return norm(vector_at(rates, at + MOTION.velocity)) + lever * norm(
        vector_at(rates, at + MOTION.spin)
    )


@law
def _judge_slope(
    model: Model,
    state: State,
    items: Items,
    held: Held,
    b: Index,
    acceleration: tuple[Vector, Vector],
    kick: float,
) -> None:
    """A blow or a landing is no slope: to follow it back to the step's start would overshoot.

    A slope that passes through zero is told from one by its trend.
    """
    at, radius = model.body_index[BODY_INDEX.state, b], number(model.body, BODY.radius, b)
    (linear, angular), lever = acceleration, radius * number(model.body, BODY.inertia_mean, b)
    size, jolts = norm(linear) + radius * norm(angular), number(held.body, HELD_BODY.jolts, b)
    known = _size(state.slope, at, lever) + kick * _size(held.trend, at, lever)
    is_jolt = size > _SUDDEN * known + 1e-9
    if any_of(is_jolt & (jolts >= _LANDING)):
        change = norm(subtract(linear, vector(held.acceleration, 0, b)))
        change = change + radius * norm(subtract(angular, vector(held.acceleration, 3, b)))
        is_jolt = is_jolt & ((jolts < _LANDING) | (change > _STEADY * size))
    held.body[HELD_BODY.jolts, b] = where(is_jolt, jolts + 1.0, 0.0)
    is_rough = is_jolt | (number(items.node, NODE.struck, b) >= 0.0)
    items.node[NODE.is_smooth, b] = where(is_rough, 0.0, 1.0)


@kernel
def _keep_accelerations(
    model: Model, state: State, items: Items, held: Held, first: int, stop: int, pace: Pace
) -> None:
    now, before = items.speeds[NOW], items.speeds[BEFORE]
    for b in each(first, stop):
        linear = scale(subtract(vector(now, 0, b), vector(before, 0, b)), 1.0 / pace.kick)
        angular = scale(subtract(vector(now, 3, b), vector(before, 3, b)), 1.0 / pace.kick)
        if pace.leaps:
            _judge_slope(model, state, items, held, b, (linear, angular), pace.kick)
        put_vector(held.acceleration, 0, b, linear)
        put_vector(held.acceleration, 3, b, angular)


@kernel
def keep_motion(
    model: Model,
    state: State,
    work: Work,
    rigs: Rigs,
    items: Items,
    held: Held,
    islands: tuple[int, int],
    pace: Pace,
) -> None:
    """Keep the new state, and a straight line through the step.

    A leap's new velocity is that of mid-step. `State.slope` is its last smooth rate of change.
    """
    (first, stop), dense, bodies = islands, state.dense, model.bounds[BOUNDS.body]
    start, end = model.bounds[BOUNDS.state, first], model.bounds[BOUNDS.state, stop]
    if pace.leaps and state.clock[CLOCK.end, first] == 0.0:
        for k in span(start, end):
            state.slope[k] = work.stages[0, k]
    _keep_accelerations(model, state, items, held, bodies[first], bodies[stop], pace)
    now, after, slopes, trend = state.vector, work.vector, state.slope, held.trend
    smooth, body_of = items.node[NODE.is_smooth], items.entry_body
    is_rate, jump = rigs.is_rate, held.jump
    per_kick, per_step = 1.0 / pace.kick, 1.0 / max(2.0 * pace.kick - pace.step, pace.step)
    for k in span(start, end):
        origin, change = now[k], after[k] - now[k]
        if pace.leaps:
            slope = where(smooth[body_of[k]] > 0.0, change * per_kick, slopes[k])
            trend[k] = (slope - slopes[k]) * per_step
            slopes[k], jump[k] = slope, change - pace.kick * slope
            origin = where(is_rate[k] > 0.0, after[k] - 0.5 * pace.step * slope, origin)
            change = where(is_rate[k] > 0.0, pace.step * slope, change)
        dense[0, k], dense[1, k] = origin, change
        now[k] = after[k]
    for row in range(2, len(dense) if state.clock[CLOCK.steps, first] == 0.0 else 2):
        higher = dense[row, start:end]
        for k in span(0, end - start):
            higher[k] = 0.0
    if model.row.shape[1]:
        keep_rows(model, work, held, first, stop, pace.kick)
    if rigs.part.shape[1]:
        keep_links(work, rigs, held, first, stop)


@kernel
def note_openings(
    model: Model, rigs: Rigs, held: Held, islands: tuple[int, int], time: float
) -> None:
    for r in span(model.bounds[BOUNDS.row, islands[0]], model.bounds[BOUNDS.row, islands[1]]):
        share = rigs.term[TERM.opening, r]
        if any_of(share > _OPEN):
            held.opening[1, r] = where(held.opening[0, r] > 0.0, held.opening[1, r], time)
            gap = where(share > _OPEN, share, 0.0)
            held.opening[0, r] = larger(held.opening[0, r], gap)


@law
def _sinks(items: Items, c: Index) -> Real:
    """Bodies that start overlapping part. Those that sink bear a load and still close in."""
    item, size = items.item.T, items.item[c, ITEM.size]
    is_deep = item[ITEM.gap, c] < -_SUNK * size
    if not any_of(is_deep):
        return is_deep
    closes = (item[ITEM.closing, c] > 0.01 * size) & (item[ITEM.compliance, c] == 0.0)
    return is_deep & closes & (items.amounts[KEPT, ::3][c] > 0.0)


@kernel
def _note_sinking(items: Items, held: Held, time: float) -> None:
    found, body, lightness = False, held.body, items.node[NODE.lightness]
    for c in span(0, items.counts[CONTACTS]):
        found = found or any_of(_sinks(items, c))
    for c in range(items.counts[CONTACTS] if found else 0):
        a, b = items.ends[c, END.a], items.ends[c, END.b]
        heavier = b if 0.0 < lightness[b] < lightness[a] else a
        if _sinks(items, c) and body[HELD_BODY.pushed_at, a] > 0.999999 * time > 0.0:
            if body[HELD_BODY.depth, heavier] == 0.0:
                body[HELD_BODY.sunk_since, heavier] = time
            body[HELD_BODY.depth, heavier] = max(
                body[HELD_BODY.depth, heavier], -items.item[c, ITEM.gap]
            )


@kernel
def keep_contacts(
    model: Model, items: Items, shapes: Shapes, held: Held, pace: Pace, time: float
) -> None:
    """`time` is the step's start."""
    body, end = held.body, time + pace.step
    if not pace.frozen:
        _note_sinking(items, held, time)
    for b in span(0, body.shape[1]):
        moves = items.node[NODE.presence, b] == MOVING
        kept = where(moves, 0.0, 1.0) * (body[HELD_BODY.status, b] == ASLEEP)
        force = scale(vector(body, HELD_BODY.contact_force, b), kept)
        if items.surfaces.yield_softly:
            pressure = vector(items.node, NODE.pressure, b)
            force, pressed = choose(moves, pressure, force), dot(pressure, pressure) > 0.0
            body[HELD_BODY.pushed_at, b] = where(pressed, end, number(body, HELD_BODY.pushed_at, b))
        put_vector(body, HELD_BODY.contact_force, b, force)
    remember(shapes, items, held, pace.kick, end)
    held.timing[TIMING.blows] = blows = min(items.counts[BLOWS], len(items.blow))
    for n in span(0, blows):
        for k in span(0, items.blow.shape[1]):
            held.blow[n, k] = items.blow[n, k]
    for k in each(0, shapes.steered.shape[1]):
        put_vector(held.heading, 0, k, vector(model.load, LOAD.direction, shapes.steered[0, k]))


@kernel
def tick(clock: Array, work: Work, first: int, stop: int) -> None:
    for g in each(first, stop):
        clock[CLOCK.steps, g] += 1.0
        clock[CLOCK.gaping, g] = work.trial[TRIAL.gaping, g]
        clock[CLOCK.start, g] = clock[CLOCK.end, g]
        clock[CLOCK.end, g] = clock[CLOCK.origin, g] + clock[CLOCK.steps, g] / clock[CLOCK.rate, g]

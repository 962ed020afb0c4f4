"""Semi-implicit Euler: velocity first, then position with the new velocity.

Unless the user chose the rate, a kick lasts from one mid-step to the next. That is the leapfrog
method, of second order. A step changes the state only once nothing can make it start over.
"""

import numpy as np

from ...contact.motion import place_shapes, widen_margins
from ...contact.soft import press_balls, steer
from ...forces.links import snap_links
from ...impulses.array_solve import solve_items
from ...impulses.bending import find_bending
from ...impulses.collide import collide
from ...impulses.geometric_stiffness import (
    brace_bodies,
    brace_links,
    expect_loads,
    find_loads,
    keep_loads,
)
from ...impulses.items import copy_speeds
from ...impulses.manifold import complete, touches_sleeper
from ...impulses.rows import aim_again, factorise_rigs, joint_terms, meet_targets
from ...impulses.stiff_links import link_terms, read_links
from ...kernels.primitives import each, kernel, span
from ...model.contact_tables import Shapes
from ...model.impulse_tables import (
    BEFORE,
    BLOWS,
    CONTACTS,
    FREE,
    NODE,
    NOW,
    RIG_BOUNDS,
    TIMING,
    Held,
    Items,
    Pace,
    Rigs,
)
from ...model.inputs import open_interval, play_channels
from ...model.tables import BOUNDS, CLOCK, TRIAL, Model, State, Work
from ..dynamics import apply_forces, place_nodes
from .activity import (
    NOBODY,
    freeze,
    keep_inputs,
    mark_presence,
    time_stillness,
    unfreeze,
    whom_inputs_stir,
)
from .commit import keep_contacts, keep_motion, note_openings, tick
from .motion import (
    drift,
    expected_acceleration,
    finish,
    free_speeds,
    look_ahead,
    place_next,
    start_speeds,
)
from .rate import find_spins, fineness, keep_need, most_rate, need_after_blows, split_step

# Why `advance` returns. From `NEEDS_PAIRS` on, the runner has a chore to do before it goes on.
DONE, PAUSED, STOPPED, NEEDS_PAIRS, NEEDS_ROOM, STIRRED, TOUCHED, DROWSY, IDLE = range(9)
_NAPS = 8.0  # times a second, bodies may fall asleep
_MOST_THROWS = 3
_MOST_AIMS = 4


@kernel
def _read_inputs(
    model: Model, state: State, work: Work, first: int, stop: int, time: float
) -> None:
    for g in each(first, stop):
        work.trial[TRIAL.time, g] = time
        work.trial[TRIAL.gap, g] = work.trial[TRIAL.error, g] = 0.0
    open_interval(model, state, work, first, stop)
    play_channels(model, work, first, stop)


def advance(
    model: Model,
    state: State,
    work: Work,
    rigs: Rigs,
    items: Items,
    shapes: Shapes,
    held: Held,
    islands: tuple[int, int],
    until: float,
    most_steps: int,
    frozen: bool,
) -> tuple[int, int]:
    """Step a run of islands that share one clock. Returns why it ended, and the steps left.

    The step is no function of its own, as each level of calls compiles all below it once more.
    """
    (first, stop), bounds, speeds, clock = islands, model.bounds, items.speeds, state.clock
    now, slope, throws, leaps = state.vector, work.stages[0], 0, model.steps_per_second == 0.0
    collides, bounded = first <= shapes.island < stop, rigs.bounds[RIG_BOUNDS.bounded]
    has_rows = bounds[BOUNDS.row, first] < bounds[BOUNDS.row, stop]
    adapts, room = collides and leaps and not frozen, len(items.item) - len(rigs.bounded)
    while clock[CLOCK.end, first] <= until:
        if most_steps == 0:
            return PAUSED, 0
        time, step = float(clock[CLOCK.end, first]), 1.0 / float(clock[CLOCK.rate, first])
        lag = 0.0 if leaps and clock[CLOCK.steps, first] == 0.0 and not frozen else 0.5 * step
        kick = 0.5 * step + (float(held.timing[TIMING.lag]) if adapts else lag)
        pace, stirred, contacts, need, most = Pace(step, kick, leaps, frozen), NOBODY, 0, 0.0, 0.0
        if bounds[BOUNDS.guide, first] < bounds[BOUNDS.guide, stop]:
            _read_inputs(model, state, work, first, stop, time if frozen else time + step)
            look_ahead(model, rigs, first, stop)
            stirred = whom_inputs_stir(model, items, held) if adapts else NOBODY
        if collides:
            unfreeze(model, items)
        _read_inputs(model, state, work, first, stop, time)
        if collides:
            stirred = max(stirred, whom_inputs_stir(model, items, held)) if adapts else NOBODY
            awake, wakes = freeze(model, work, items, held, stirred)
            if wakes:
                return STIRRED, most_steps
            most = most_rate(model, held, awake)
        place_nodes(model, work, first, stop, now)
        start_speeds(model, work, rigs, items, first, stop, step)

        if collides:
            if not mark_presence(model, items, shapes, held) and adapts:
                keep_inputs(model, held)
                return IDLE, most_steps - 1
            sag = step**2 * expected_acceleration(model, items, held)
            if not place_shapes(shapes, work.node, speeds[BEFORE], step, sag, throws == 0):
                return NEEDS_PAIRS, most_steps
            press_balls(shapes, work)
            contacts = collide(
                shapes, work, items, pace, room // (1 + items.surfaces.resist_rolling)
            )
            if contacts < 0:
                return NEEDS_ROOM, most_steps
            items.counts[CONTACTS], items.counts[BLOWS], fine = (
                contacts,
                0,
                fineness(model.tolerance),
            )
            need = find_spins(model, work, items) if adapts or contacts else 0.0
            if contacts:
                if touches_sleeper(items, held, contacts):
                    return TOUCHED, most_steps
                need = max(need, complete(shapes, items, held, contacts, step, most / fine))
            need *= fine
            if adapts and split_step(clock, need, most):
                throws = 0
                continue
            if items.surfaces.yield_softly:
                for k in range(3):
                    for b in span(0, model.body.shape[1]):
                        items.node[NODE.pressure + k, b] = work.wrench[k, b]
                steer(shapes, model.load, held.heading)
        if has_rows:
            if throws == 0:
                expect_loads(model, rigs, held, first, stop)
            brace_bodies(model, rigs, first, stop, step)
            if rigs.has_joints:
                joint_terms(model, work, rigs, first, stop, now, pace)
            if rigs.part.shape[1]:
                link_terms(model, work, rigs, first, stop, now, pace)
            if rigs.brace.shape[1]:
                brace_links(model, work, rigs, first, stop, now, pace)
        apply_forces(model, work, first, stop, now, slope)
        for k in span(bounds[BOUNDS.state, first], bounds[BOUNDS.state, stop]):
            work.vector[k] = now[k] + slope[k] * (step + (kick - step) * rigs.is_rate[k])

        solves = has_rows or contacts > 0
        free_speeds(model, work, speeds[FREE], first, stop)
        rigged = has_rows and factorise_rigs(model, work, rigs, first, stop)
        if rigged:
            meet_targets(model, work, rigs, first, stop, speeds[FREE])
        bounces = contacts > 0 and items.surfaces.bounce
        if bounces:
            find_bending(model, work, rigs, items, shapes.island, rigged and rigs.has_joints, kick)
        copy_speeds(
            speeds[FREE], speeds[NOW], bounds[BOUNDS.body, first], bounds[BOUNDS.body, stop]
        )
        if solves or collides:
            for g in range(first, stop):
                own = contacts if g == shapes.island else 0
                if own or bounded[g] < bounded[g + 1]:
                    solve_items(model, work, rigs, items, held, g, own, rigged, pace)
            if adapts and contacts:
                after = need_after_blows(model, work, items, step)
                if split_step(clock, after, most):
                    throws = 0
                    continue
            if (
                collides
                and throws < _MOST_THROWS
                and widen_margins(shapes, speeds[BEFORE], speeds[NOW], step)
            ):
                throws += 1
                continue
        widest = np.inf
        for tries in range(_MOST_AIMS, -1, -1):
            drift(model, state, work, items, first, stop, solves, step)
            if not (has_rows and rigs.has_joints):
                break
            place_next(model, work, rigs, first, stop)
            before, widest = widest, aim_again(model, work, rigs, first, stop, pace, bounces)
            if not 0.0 < widest < 0.5 * before or tries == 0:
                break
            meet_targets(model, work, rigs, first, stop, speeds[NOW])
        if rigs.part.shape[1]:
            read_links(model, work, rigs, first, stop, now, speeds[NOW], pace)
        if (
            has_rows
            and find_loads(model, work, rigs, items, first, stop, pace)
            and throws < _MOST_THROWS
        ):
            throws += 1
            continue
        if model.uses.breaking and not frozen and snap_links(model, state, work, first, stop):
            throws = 0
            continue
        if not finish(model, state, work, first, stop, step):
            return STOPPED, most_steps
        if has_rows:
            keep_loads(model, rigs, held, first, stop)
        keep_motion(model, state, work, rigs, items, held, islands, pace)
        if collides:
            keep_contacts(model, items, shapes, held, pace, time)
        throws, most_steps = 0, most_steps - 1
        if frozen:
            continue
        if has_rows:
            note_openings(model, rigs, held, islands, time)
        tick(clock, work, first, stop)
        if adapts:
            held.timing[TIMING.lag], held.timing[TIMING.kick] = 0.5 * step, kick
            keep_inputs(model, held)
            keep_need(model, items, clock, held, need, most)
            naps = clock[CLOCK.end, first] * _NAPS
            if time_stillness(model, items, held, step) and naps == int(naps):
                return DROWSY, most_steps
    return DONE, most_steps

"""What the rows of joints, couplings and ropes ask of a fixed step, and their direct solve."""

from ..constraints.coordinates import keep_turns
from ..constraints.jacobians import find_biases, measure_gaps, measure_rows
from ..constraints.readings import store_load
from ..constraints.roles import (
    QUICKNESS,
    aim_of,
    catching_up,
    force_bounds,
    is_motor,
    is_spring,
    setting,
)
from ..constraints.row_algebra import assemble, end_rate, find_rates, push_rows, solve_rows
from ..kernels.primitives import (
    Array,
    Index,
    Real,
    add_into,
    any_of,
    each,
    factorise,
    kernel,
    law,
    number,
    raise_at,
    span,
    where,
)
from ..laws.vectors import TINY, clamp, larger, smaller
from ..model.impulse_tables import RIG, RIG_BOUNDS, TERM, Held, Pace, Rigs
from ..model.row_tables import CURVED, PADDING, PROJECTED, ROUNDING, ROW_END
from ..model.tables import BOUNDS, JOINT, MOTION, ROW, ROW_INDEX, SOLVE, TRIAL, Model, Work
from ..scene.rows import CORD, LIMIT, LOCK

_SHUT, _NEARLY_SHUT = 2e-8, 2e-5  # of a body's size; the latter where the user chose no steps
_MOST_MENDED = 0.1  # of a body's size in one step: a straight line is no guide beyond that
_FAR = 0.5  # rad: a limit that lies farther beyond the next step is not solved for
_RETURN = 0.2  # of the way back to a limit that was passed, in each step


@law
def _spring_terms(
    model: Model, work: Work, r: Index, gap: Real, rate: Real, pace: Pace
) -> tuple[Real, Real]:
    """The rate of its gap that a spring asks for, and its compliance.

    Its force is f = f₀ − (θ·c + h·k/4)·(u⁺ − u⁻) − κ·h·k·u⁺, where u is the gap's rate before and
    after the step. With θ = ½ and κ = 0 that is Newmark's average, which is stable and of second
    order. For a damper or a spring that is too quick for the step, θ or κ goes up to 1.
    """
    h, give = pace.step, number(model.row, ROW.give, r)
    stiffness, damping = setting(model, r, JOINT.stiffness), setting(model, r, JOINT.damping)
    is_slack = (number(model.row, ROW.role, r) == CORD) & (gap > 0.0)
    damping = where(is_slack | pace.frozen, 0.0, damping)
    lagging = larger(0.5 * damping, damping - 1.0 / (h * give + TINY))
    lagging = lagging + where(is_slack, 0.0, 0.25 * h * stiffness)
    slope = lagging + larger(h * stiffness - 1.0 / (h * give + TINY), 0.0) + TINY
    force = -stiffness * gap - damping * rate
    acts = slope > 2.0 * TINY
    return where(acts, (force + lagging * rate) / slope, 0.0), where(
        acts, 1.0 / (pace.kick * slope), 0.0
    )


@kernel
def _unlocked_terms(
    model: Model, work: Work, rigs: Rigs, first: int, stop: int, pace: Pace
) -> None:
    term, h = rigs.term, pace.step
    moving = 0.0 if pace.frozen else 1.0
    find_rates(model, work, first, stop, work.node[MOTION.velocity :])
    for k in each(model.bounds[BOUNDS.unlocked, first], model.bounds[BOUNDS.unlocked, stop]):
        r = model.unlocked[k]
        aim, role, size = aim_of(model, work, r), number(model.row, ROW.role, r), term[TERM.size][r]
        bend = clamp(0.5 * h * number(work.solve, SOLVE.bias, r), _MOST_MENDED * size / h)
        speed = moving * (aim.speed + 0.5 * h * aim.acceleration)
        term[TERM.lead][r] = aim.gap - number(work.solve, SOLVE.error, r) - h * speed
        wanted = -where(aim.gap < 0.0, _RETURN, 1.0) * aim.gap / h
        catching = catching_up(model, r, aim.gap, smaller(QUICKNESS, 1.0 / h))[0]
        wanted, compliance, acts = where(is_motor(role), catching, wanted), 0.0 * speed, role >= 0.0
        if any_of(is_spring(role)):
            rate = number(work.solve, SOLVE.rate, r) - (pace.kick - 0.5 * h) * 2.0 * bend / h
            rate = rate - moving * (aim.speed - (pace.kick - 0.5 * h) * aim.acceleration)
            sprung, soft = _spring_terms(model, work, r, aim.gap, rate, pace)
            wanted = where(is_spring(role), sprung, wanted)
            compliance, acts = (
                where(is_spring(role), soft, 0.0),
                where(is_spring(role), soft, 1.0) > 0.0,
            )
        if any_of(role == LIMIT):
            reach = _FAR + 2.0 * h * abs(number(work.solve, SOLVE.rate, r))
            is_angle = (role == LIMIT) & (number(model.row, ROW.placed, r) == 0.0)
            acts = where(is_angle & (aim.gap > reach), False, acts)
        least, greatest = force_bounds(model, r)
        is_direct = (
            (number(term, TERM.taut, r) > 0.0) & acts & (number(work.solve, SOLVE.give, r) > 0.0)
        )
        term[TERM.target][r] = wanted + speed - bend
        term[TERM.compliance][r] = compliance
        term[TERM.least][r] = least * pace.kick
        term[TERM.greatest][r] = where(acts, greatest * pace.kick, 0.0)
        term[TERM.direct][r] = is_direct
        term[TERM.locks][r] = is_direct & (role == LIMIT)
    # An item has two ends. Its further ones are anchors, whose part in its rate is known.
    for e in each(model.bounds[BOUNDS.further_end, first], model.bounds[BOUNDS.further_end, stop]):
        r, n = model.row_end[ROW_END.row, e], model.row_end[ROW_END.node, e]
        known = moving * end_rate(work.jacobian, e, work.node[MOTION.velocity :], n)
        is_item = (number(term, TERM.direct, r) == 0.0) & (number(model.row, ROW.role, r) != LOCK)
        add_into(term, TERM.target * term.shape[1] + r, where(is_item, -known, 0.0))


@kernel
def joint_terms(
    model: Model, work: Work, rigs: Rigs, first: int, stop: int, now: Array, pace: Pace
) -> None:
    """Each gap is to be shut at the end of the step: gap + h·rate + h²·bias/2 = 0."""
    bounds, term, solve, h = model.bounds, rigs.term, work.solve, pace.step
    measure_rows(model, work, first, stop, now)
    find_biases(model, work, first, stop, work.stages[0])
    for c in span(bounds[BOUNDS.angle, first], bounds[BOUNDS.angle, stop]):
        at, angle = model.curved[CURVED.turns, c], work.projected[PROJECTED.value]
        work.vector[at] = angle[model.curved[CURVED.first, c]] + h * work.stages[0][at]
    for r in span(bounds[BOUNDS.row, first], bounds[BOUNDS.row, stop]):
        reach = _MOST_MENDED * term[TERM.size, r]
        ahead = clamp(solve[SOLVE.error, r], reach) + clamp(
            0.5 * h * h * solve[SOLVE.bias, r], reach
        )
        term[TERM.target, r] = -ahead / h
        term[TERM.compliance, r] = term[TERM.lead, r] = 0.0
        term[TERM.direct, r] = term[TERM.locks, r] = solve[SOLVE.give, r] > 0.0
    if model.uses.modes:
        _unlocked_terms(model, work, rigs, first, stop, pace)


@kernel
def factorise_rigs(model: Model, work: Work, rigs: Rigs, first: int, stop: int) -> bool:
    """False if no direct row acts."""
    start, end, solve = model.bounds[BOUNDS.row, first], model.bounds[BOUNDS.row, stop], work.solve
    first_rig, stop_rig = rigs.bounds[RIG_BOUNDS.rig, first], rigs.bounds[RIG_BOUNDS.rig, stop]
    acts, term = False, rigs.term
    for k in span(first_rig, stop_rig):
        rigs.engaged[0, k] = 0.0
    for r in each(start, end):
        direct = number(term, TERM.direct, r)
        raise_at(rigs.engaged, 0, rigs.row_rig[r], direct)
        solve[SOLVE.multiplier, r] = 0.0
        acts = acts or any_of(direct > 0.0)
    if not acts:
        return False
    assemble(model, work, first, stop)
    for r in span(start, end):
        direct, compliance = term[TERM.direct, r], term[TERM.compliance, r]
        solve[SOLVE.loop_padding, r] = padding = model.row[ROW.padding, r] * direct
        soft = where(compliance > 0.0, larger(compliance, PADDING * solve[SOLVE.give, r]), padding)
        solve[SOLVE.padding, r] = where(direct > 0.0, soft + ROUNDING * work.band[r, 0], 1.0 / TINY)
    for k in range(first_rig, stop_rig):
        if rigs.engaged[0, k] > 0.0:
            top, bottom = rigs.rig[RIG.first_row, k], rigs.rig[RIG.stop_row, k]
            factorise(work.band, solve[SOLVE.padding], work.factor, top, bottom)
    return True


@kernel
def meet_targets(
    model: Model, work: Work, rigs: Rigs, first: int, stop: int, speeds: Array
) -> None:
    """Change `speeds` by the impulses that the direct rows still lack."""
    start, end, solve = model.bounds[BOUNDS.row, first], model.bounds[BOUNDS.row, stop], work.solve
    for _ in range(rigs.passes):
        find_rates(model, work, first, stop, speeds)
        for r in span(start, end):
            yielded = rigs.term[TERM.compliance, r] * solve[SOLVE.multiplier, r]
            lack = rigs.term[TERM.target, r] - yielded - solve[SOLVE.rate, r]
            solve[SOLVE.unknown, r] = where(rigs.term[TERM.direct, r] > 0.0, lack, 0.0)
        for k in range(rigs.bounds[RIG_BOUNDS.rig, first], rigs.bounds[RIG_BOUNDS.rig, stop]):
            if rigs.engaged[0, k] > 0.0:
                top, bottom = rigs.rig[RIG.first_row, k], rigs.rig[RIG.stop_row, k]
                solve_rows(work, top, bottom, rigs.has_loops[k])
        for r in span(start, end):
            solve[SOLVE.unknown, r] *= rigs.term[TERM.direct, r]
        push_rows(model, work, first, stop, speeds)


@kernel
def aim_again(
    model: Model, work: Work, rigs: Rigs, first: int, stop: int, pace: Pace, bounces: bool
) -> float:
    """Measure the gaps that `Rigs.next_node` leaves, and aim to shut them.

    `TRIAL.gap` gets each island's widest, as a share of the size of its bodies. Returns the widest
    of all, or 0 if they are shut. A bounce would turn the speed that mends a gap into energy.
    """
    bounds, term, widest = model.bounds, rigs.term, 0.0
    measure_gaps(model, work, first, stop, rigs.next_node, work.vector)
    keep_turns(model, work, first, stop, work.vector)
    for g in each(first, stop):
        work.trial[TRIAL.gap, g] = 0.0
    for r in each(bounds[BOUNDS.row, first], bounds[BOUNDS.row, stop]):
        gap = number(work.solve, SOLVE.error, r) + number(term, TERM.lead, r)
        gap = gap * number(term, TERM.locks, r)
        term[TERM.opening, r] = share = abs(gap) / number(term, TERM.size, r)
        term[TERM.target, r] -= where(share < _MOST_MENDED, gap / pace.step, 0.0)
        raise_at(work.trial, TRIAL.gap, model.row_index[ROW_INDEX.island, r], share)
    for g in range(first, stop):
        widest = max(widest, work.trial[TRIAL.gap, g])
    return widest if widest > (_NEARLY_SHUT if pace.leaps and not bounces else _SHUT) else 0.0


@kernel
def recall_ropes(rigs: Rigs, held: Held, first: int, stop: int) -> None:
    """A rope on more than two bodies is a direct row while it is taut, as it was a step ago."""
    for k in range(rigs.bounds[RIG_BOUNDS.rope, first], rigs.bounds[RIG_BOUNDS.rope, stop]):
        rigs.term[TERM.taut, rigs.ropes[k]] = held.row_impulse[rigs.ropes[k]] > 0.0


@kernel
def switch_ropes(work: Work, rigs: Rigs, first: int, stop: int) -> bool:
    """After the solve. True if such a rope has pushed, or been overstretched, and now will not."""
    term, switched = rigs.term, False
    for k in range(rigs.bounds[RIG_BOUNDS.rope, first], rigs.bounds[RIG_BOUNDS.rope, stop]):
        r = rigs.ropes[k]
        taut = work.solve[SOLVE.error, r] + term[TERM.lead, r] < 0.0
        if term[TERM.direct, r] > 0.0:
            taut = work.solve[SOLVE.multiplier, r] >= 0.0
        if work.solve[SOLVE.give, r] > 0.0 and taut != (term[TERM.taut, r] > 0.0):
            term[TERM.taut, r], switched = taut, True
    return switched


@kernel
def keep_rows(model: Model, work: Work, held: Held, first: int, stop: int, kick: float) -> None:
    """A row whose bodies sleep keeps the load that it had."""
    for r in each(model.bounds[BOUNDS.row, first], model.bounds[BOUNDS.row, stop]):
        awake, impulse = number(work.solve, SOLVE.give, r) > 0.0, work.solve[SOLVE.multiplier, r]
        held.row_impulse[r] = where(awake, impulse, held.row_impulse[r])
        store_load(model, work, r, impulse / kick, awake, held.row_wrench)

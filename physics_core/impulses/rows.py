"""What joints and stiff links ask of a fixed step, and the direct solve that gives it."""

from ..constraints.joint_forces import find_row, force_bounds, of_motor, sides_of
from ..constraints.row_algebra import PADDING, ROUNDING, assemble, push, rate_of
from ..kernels.primitives import (
    Array,
    any_of,
    each,
    factorise,
    kernel,
    number,
    raise_at,
    span,
    substitute,
    vector,
    where,
)
from ..laws.joints import in_plane, in_plane_bias
from ..laws.vectors import TINY, clamp, larger, put_vector, scale
from ..model.impulse_tables import RIG, RIG_BOUNDS, TERM, UNBOUNDED, Held, Pace, Rigs
from ..model.tables import (
    BOUNDS,
    JACOBIAN,
    JOINT,
    LIMIT,
    LOCK,
    MOTOR,
    ROW,
    ROW_INDEX,
    SOLVE,
    TRIAL,
    Model,
    Work,
)

_NEAR_LIMIT = 1.0  # rad: farther off, a limit's row no longer points the right way
_SHUT, _NEARLY_SHUT = 2e-8, 2e-5  # of a body's size; the latter where the user chose no steps
_MOST_MENDED = 0.1  # of a body's size in one step: a straight line is no guide beyond that
_RETURN = 0.2  # of the way back to a limit that was passed, in each step


@kernel
def joint_terms(model: Model, work: Work, rigs: Rigs, first: int, stop: int, pace: Pace) -> None:
    """Each gap is to be shut at the end of the step: gap + h·rate + h²·bias/2 = 0."""
    row, index, term = model.row, model.row_index, rigs.term
    for r in each(model.bounds[BOUNDS.row, first], model.bounds[BOUNDS.row, stop]):
        normal, side_a, side_b, gap = find_row(model, work, r)
        role, bend = (
            number(row, ROW.role, r),
            0.5 * pace.step * in_plane_bias(normal, side_a, side_b),
        )
        reach = _MOST_MENDED * number(term, TERM.size, r)
        bend, gap = (
            clamp(bend, reach / pace.step),
            clamp(gap, where(role == LOCK, reach, UNBOUNDED)),
        )
        target = -gap / pace.step - bend
        holds = (role == LOCK) & (number(work.solve, SOLVE.give, r) > 0.0)
        if model.uses.modes:
            slack = number(work.solve, SOLVE.slack, r)
            least, greatest = force_bounds(row, model.joint, index, r)
            far = (role == LIMIT) & (number(row, ROW.placed, r) == 0.0) & (slack > _NEAR_LIMIT)
            speed = of_motor(row, model.joint, index, r, JOINT.motor_speed)
            speed = speed + 0.5 * pace.step * of_motor(row, model.joint, index, r, JOINT.motor_rate)
            target = where(
                (role == LIMIT) & (slack < 0.0), -_RETURN * gap / pace.step - bend, target
            )
            target = where(role == MOTOR, 0.0 * speed if pace.frozen else speed, target)
            term[TERM.least, r] = least * pace.kick
            term[TERM.greatest, r] = where(far, 0.0, greatest * pace.kick)
        term[TERM.target, r] = target
        term[TERM.compliance, r] = 0.0
        term[TERM.direct, r] = where(holds, 1.0, 0.0)
        term[TERM.locks, r] = where(holds, 1.0, 0.0)


@kernel
def factorise_rigs(model: Model, work: Work, rigs: Rigs, first: int, stop: int) -> bool:
    """False if no direct row acts."""
    start, end, solve = model.bounds[BOUNDS.row, first], model.bounds[BOUNDS.row, stop], work.solve
    first_rig, stop_rig = rigs.bounds[RIG_BOUNDS.rig, first], rigs.bounds[RIG_BOUNDS.rig, stop]
    acts = False
    for k in span(first_rig, stop_rig):
        rigs.engaged[0, k] = 0.0
    for r in each(start, end):
        direct = number(rigs.term, TERM.direct, r)
        raise_at(rigs.engaged, 0, rigs.row_rig[r], direct)
        solve[SOLVE.multiplier, r] = 0.0
        acts = acts or any_of(direct > 0.0)
    if not acts:
        return False
    assemble(model, work, first, stop)
    for r in span(start, end):
        least = PADDING * solve[SOLVE.give, r] + ROUNDING * work.band[r, 0]
        padding = larger(rigs.term[TERM.compliance, r], least)
        solve[SOLVE.padding, r] = where(rigs.term[TERM.direct, r] > 0.0, padding, 1.0 / TINY)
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
    for r in each(start, end):
        yielded = number(rigs.term, TERM.compliance, r) * number(solve, SOLVE.multiplier, r)
        lack = (
            number(rigs.term, TERM.target, r) - yielded - rate_of(work, model.row_index, r, speeds)
        )
        solve[SOLVE.unknown, r] = where(number(rigs.term, TERM.direct, r) > 0.0, lack, 0.0)
    for k in range(rigs.bounds[RIG_BOUNDS.rig, first], rigs.bounds[RIG_BOUNDS.rig, stop]):
        if rigs.engaged[0, k] > 0.0:
            top, bottom = rigs.rig[RIG.first_row, k], rigs.rig[RIG.stop_row, k]
            substitute(work.band, work.factor, solve[SOLVE.unknown], top, bottom)
    for r in each(start, end):
        amount = number(solve, SOLVE.unknown, r) * number(rigs.term, TERM.direct, r)
        push(work, model.row_index, r, speeds, amount)


@kernel
def aim_again(model: Model, work: Work, rigs: Rigs, first: int, stop: int, pace: Pace) -> float:
    """Measure the gaps that `Rigs.next_node` leaves, and aim to shut them.

    `TRIAL.gap` gets each island's widest, as a share of the size of its bodies. Returns the widest
    of all, or 0 if they are shut.
    """
    bounds, term, widest = model.bounds, rigs.term, 0.0
    for g in each(first, stop):
        work.trial[TRIAL.gap, g] = 0.0
    for r in each(bounds[BOUNDS.row, first], bounds[BOUNDS.row, stop]):
        normal, side_a, side_b = sides_of(model, rigs.next_node, r)
        gap = in_plane(normal, side_a, side_b).gap * number(term, TERM.locks, r)
        term[TERM.opening, r] = share = abs(gap) / number(term, TERM.size, r)
        term[TERM.target, r] -= where(share < _MOST_MENDED, gap / pace.step, 0.0)
        raise_at(work.trial, TRIAL.gap, model.row_index[ROW_INDEX.island, r], share)
    for g in range(first, stop):
        widest = max(widest, work.trial[TRIAL.gap, g])
    return widest if widest > (_NEARLY_SHUT if pace.leaps else _SHUT) else 0.0


@kernel
def keep_rows(model: Model, work: Work, held: Held, first: int, stop: int, kick: float) -> None:
    of_b = work.jacobian[:, model.row.shape[1] :]
    for r in each(model.bounds[BOUNDS.row, first], model.bounds[BOUNDS.row, stop]):
        held.row_impulse[r] = impulse = number(work.solve, SOLVE.multiplier, r)
        for row in (JACOBIAN.linear, JACOBIAN.angular):
            put_vector(held.row_wrench, row, r, scale(vector(of_b, row, r), impulse / kick))

"""Kernels that engage and release the rows whose force is bounded: limits, ropes and motors.

A row is engaged, and its force is solved for; or it is at the least or the greatest force that it
can give, which for a limit that is clear is none. Modes change only between steps. The precise
stepper ends a step where a row's margin runs out.
"""

from ..kernels.primitives import (
    Array,
    Index,
    Real,
    any_of,
    each,
    kernel,
    law,
    number,
    raise_at,
    where,
)
from ..laws.vectors import TINY, larger, smaller
from ..model.row_tables import AT_GREATEST, AT_LEAST, CATCHING_UP, ENGAGED, YIELDING
from ..model.tables import BOUNDS, JOINT, ROW, ROW_INDEX, SOLVE, TRIAL, Model, State, Work
from ..scene.rows import LIMIT, SERVO
from .roles import force_bounds, is_motor, setting

_CLEAR_BAND = 1e-7  # m or rad for a limit; per second for a motor
_FORCE_BAND = 1e-5  # of acceleration
_CONFLICT_BAND = 1e-5  # per second: engaged rows that miss their rates by this contradict others
_CONFLICT_TIME = 1e-6  # s: the start of such a conflict is placed no more finely
_JOLT = 1e-3  # m/s: an impulse that changes speeds by less is passed on by any row
_INSTANT = 1e-8  # s: an impulse that a motor could give in this time is passed on too
# m or rad. A servo that has caught up is held to its target as a lock is, until that jumps away.
_CAUGHT_UP, _LOST = 5e-10, 2e-6
_HOP = 1e-5  # m or rad: a limit under load is not knocked loose for less
_LEAST_OVERSHOOT = 1.001  # refusals cost nothing, so each must shorten the step for a run to end
_WIDE = 1e30


@law
def _jolt(solve: Array, r: Index) -> Real:
    return number(solve, SOLVE.impulse, r) * number(solve, SOLVE.give, r)


@law
def _would_part(model: Model, solve: Array, r: Index) -> Real:
    """Whether a row that withheld its impulse would be left behind: gap = impulse² / (2·m·force).

    If not, it had better give it. A target in single precision jolts its servo at every frame, and
    two limits under load can knock each other loose without end.
    """
    role = number(model.row, ROW.role, r)
    chasing = _LOST * setting(model, r, JOINT.inertia) * setting(model, r, JOINT.motor_force)
    pressing = _HOP * number(solve, SOLVE.multiplier, r) / (number(model.row, ROW.give, r) + TINY)
    least = where(role == SERVO, chasing, where(role == LIMIT, pressing, 0.0))
    return number(solve, SOLVE.impulse, r) ** 2 >= 2.0 * least


@law
def _conflict(solve: Array, r: Index) -> Real:
    """By how many bands an engaged row's rate falls short."""
    return where(number(solve, SOLVE.give, r) > 0.0, -number(solve, SOLVE.lead, r), 0.0) / (
        _CONFLICT_BAND
    )


@law
def _margin(model: Model, work: Work, r: Index) -> Real:
    """How far a row is from having to change its mode, in bands."""
    solve, (least, greatest) = work.solve, force_bounds(model, r)
    force, mode = number(solve, SOLVE.multiplier, r), number(solve, SOLVE.mode, r)
    spare = smaller(force - least, greatest - force) * number(solve, SOLVE.give, r) / _FORCE_BAND
    conflict = abs(_conflict(solve, r))
    spare = where(conflict > 1.0, smaller(spare, 1.0 - conflict), spare)
    lag = -mode * number(solve, SOLVE.lead, r)
    clear = where(is_motor(number(model.row, ROW.role, r)), lag, number(solve, SOLVE.slack, r))
    return where(abs(mode) < 1.0, spare, where(mode == YIELDING, _WIDE, clear / _CLEAR_BAND))


@kernel
def switch_modes(
    model: Model, state: State, work: Work, first: int, stop: int, engage: bool
) -> bool:
    """After an evaluation of the state. True if a mode changed.

    Rows engage only in the first round at each instant, so the rounds cannot go in a circle.
    """
    solve, changed = work.solve, False
    for k in each(model.bounds[BOUNDS.unlocked, first], model.bounds[BOUNDS.unlocked, stop]):
        r = model.unlocked[k]
        mode, force = number(solve, SOLVE.mode, r), number(solve, SOLVE.multiplier, r)
        (least, greatest), margin = force_bounds(model, r), _margin(model, work, r)
        impact, conflict = number(solve, SOLVE.impulse, r) / _INSTANT, _conflict(solve, r)
        force = where((abs(_jolt(solve, r)) > _JOLT) & _would_part(model, solve, r), impact, force)
        force = where(abs(conflict) > 1.0, conflict * 1e100, force)
        lags = abs(number(solve, SOLVE.slack, r)) > where(mode == ENGAGED, _LOST, _CAUGHT_UP)
        engaged = where(lags & (number(model.row, ROW.role, r) == SERVO), CATCHING_UP, ENGAGED)
        released = where(force < least, AT_LEAST, where(force > greatest, AT_GREATEST, engaged))
        released = where((mode == ENGAGED) & (engaged != ENGAGED), engaged, released)
        wanted = where(abs(mode) < 1.0, released, where((margin < 0.0) & engage, engaged, mode))
        active = number(work.trial, TRIAL.active, model.row_index[ROW_INDEX.island, r]) > 0.0
        wanted = where(active, wanted, mode)
        state.row_mode[r] = solve[SOLVE.mode, r] = wanted
        solve[SOLVE.start_margin, r] = margin
        changed = changed or any_of(wanted != mode)
    return changed


@kernel
def watch_modes(
    model: Model, work: Work, first: int, stop: int, fraction: float, caution: float
) -> None:
    """Estimate how far the step overshoots the moment when a margin is just used up.

    A step that leaves a row less than the share `caution` of its margin is refused too.
    """
    for k in each(model.bounds[BOUNDS.unlocked, first], model.bounds[BOUNDS.unlocked, stop]):
        r = model.unlocked[k]
        before, margin = number(work.solve, SOLVE.start_margin, r), _margin(model, work, r)
        overshoot = (before - margin) / (fraction * (larger(before, 0.0) + 0.5))
        # A conflict cuts the margin short at a stroke, so no straight line leads to its start.
        is_engaged = abs(number(work.solve, SOLVE.mode, r)) < 1.0
        is_sudden = is_engaged & (abs(_conflict(work.solve, r)) > 1.0)
        overshoot = larger(overshoot, where(is_sudden, 2.0, _LEAST_OVERSHOOT))
        near = where((before > 0.0) & (margin < caution * before - 1.0), 1.0, 0.0)
        overshoot = where(margin < smaller(before, 0.0) - 1.0, overshoot, near)
        g = model.row_index[ROW_INDEX.island, r]
        is_placed = is_sudden & (number(work.trial, TRIAL.step, g) < _CONFLICT_TIME)
        raise_at(work.trial, TRIAL.overshoot, g, where(is_placed, 0.0, overshoot))


@kernel
def was_jolted(model: Model, work: Work, first: int, stop: int) -> bool:
    """Whether the last evaluation met an impact. Rows that it engaged may let go right after."""
    found = False
    for k in each(model.bounds[BOUNDS.unlocked, first], model.bounds[BOUNDS.unlocked, stop]):
        r = model.unlocked[k]
        active = number(work.trial, TRIAL.active, model.row_index[ROW_INDEX.island, r]) > 0.0
        found = found or any_of(active & (abs(_jolt(work.solve, r)) > _JOLT))
    return found

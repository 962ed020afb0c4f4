"""Kernels that engage and release the rows whose force is bounded: limits and motors.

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
from ..laws.vectors import larger, smaller
from ..model.tables import BOUNDS, ROW_INDEX, SOLVE, TRIAL, Model, State, Work
from .joint_forces import force_bounds

_CLEAR_BAND = 1e-7  # m or rad for a limit; per second for a motor
_FORCE_BAND = 1e-5  # of acceleration
_JOLT = 1e-3  # m/s: an impulse that changes speeds by less is passed on by any row


@law
def _jolt(solve: Array, r: Index) -> Real:
    return number(solve, SOLVE.impulse, r) * number(solve, SOLVE.give, r)


@law
def _margin(model: Model, work: Work, r: Index) -> Real:
    """How far a row is from having to change its mode, in bands."""
    solve = work.solve
    least, greatest = force_bounds(model.row, model.joint, model.row_index, r)
    force = number(solve, SOLVE.multiplier, r)
    spare = smaller(force - least, greatest - force) * number(solve, SOLVE.give, r) / _FORCE_BAND
    return where(
        number(solve, SOLVE.mode, r) == 0.0, spare, number(solve, SOLVE.slack, r) / _CLEAR_BAND
    )


@kernel
def switch_modes(
    model: Model, state: State, work: Work, first: int, stop: int, engage: bool
) -> bool:
    """After an evaluation of the state. True if a mode changed.

    Rows engage only in the first round at each instant, so the rounds cannot go in a circle.
    """
    solve, changed = work.solve, False
    for r in each(model.bounds[BOUNDS.row, first], model.bounds[BOUNDS.row, stop]):
        mode, force = number(solve, SOLVE.mode, r), number(solve, SOLVE.multiplier, r)
        least, greatest = force_bounds(model.row, model.joint, model.row_index, r)
        margin = _margin(model, work, r)
        engages = (mode != 0.0) & (margin < 0.0) & engage
        # An impact is a force beyond any bound.
        jolt = _jolt(solve, r)
        force = where(abs(jolt) > _JOLT, jolt * 1e100, force)
        released = where(force < least, -1.0, where(force > greatest, 1.0, 0.0))
        wanted = where(mode == 0.0, released, where(engages, 0.0, mode))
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
    for r in each(model.bounds[BOUNDS.row, first], model.bounds[BOUNDS.row, stop]):
        before, margin = number(work.solve, SOLVE.start_margin, r), _margin(model, work, r)
        overshoot = (before - margin) / (fraction * (larger(before, 0.0) + 0.5))
        near = where((before > 0.0) & (margin < caution * before - 1.0), 1.0, 0.0)
        overshoot = where(margin < smaller(before, 0.0) - 1.0, overshoot, near)
        raise_at(work.trial, TRIAL.overshoot, model.row_index[ROW_INDEX.island, r], overshoot)


@kernel
def was_jolted(model: Model, work: Work, first: int, stop: int) -> bool:
    """Whether the last evaluation met an impact. Rows that it engaged may let go right after."""
    found = False
    for r in each(model.bounds[BOUNDS.row, first], model.bounds[BOUNDS.row, stop]):
        active = number(work.trial, TRIAL.active, model.row_index[ROW_INDEX.island, r]) > 0.0
        found = found or any_of(active & (abs(_jolt(work.solve, r)) > _JOLT))
    return found

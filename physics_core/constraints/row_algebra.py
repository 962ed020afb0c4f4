"""Products with the Jacobian J of a model's rows, and solves with the band matrix J·M⁻¹·Jᵀ.

The matrix is singular where rows repeat one another, which only rows in closed loops can. Their
diagonal is padded. All rows are also padded by what rounding may cost, and a solve is repeated on
what is left of the error where slim bodies or great ratios of mass make that matter.
"""

import numpy as np

from ..kernels.arrays import add_up
from ..kernels.primitives import (
    Array,
    Index,
    Real,
    add_at,
    add_into,
    compiled_as,
    factorise,
    kernel,
    law,
    number,
    span,
    substitute,
    vector,
)
from ..laws.vectors import dot, scale
from ..model.item_tables import inertia_of
from ..model.row_tables import ROUNDING, ROW_END
from ..model.tables import BOUNDS, JACOBIAN, PAIR, ROW_INDEX, SOLVE, Model, Work
from .jacobians import ends_of
from .runs import run_of

__all__ = ["inertia_of"]

LOOP_FILTER = (6.0, -9.0, 1.0, 1.0, 1.0)  # the polynomial of `solve_rows`, from its highest power


@law
def end_rate(jacobian: Array, e: Index, rates: Array, n: Index) -> Real:
    linear = dot(vector(jacobian, JACOBIAN.linear, e), vector(rates, 0, n))
    return linear + dot(vector(jacobian, JACOBIAN.angular, e), vector(rates, 3, n))


@law
def rate_of(work: Work, index: Array, r: Index, rates: Array) -> Real:
    """J·rates for a row with two ends."""
    of_a = end_rate(work.jacobian, r, rates, index[ROW_INDEX.a, r])
    return of_a + end_rate(work.jacobian[:, index.shape[1] :], r, rates, index[ROW_INDEX.b, r])


@kernel
def _rates_loops(model: Model, work: Work, first: int, stop: int, rates: Array) -> None:
    for r in ends_of(model, first, stop, 0):
        work.solve[SOLVE.rate, r] = rate_of(work, model.row_index, r, rates)
    for e in ends_of(model, first, stop, 2):
        rate = end_rate(work.jacobian, e, rates, model.row_end[ROW_END.node, e])
        work.solve[SOLVE.rate, model.row_end[ROW_END.row, e]] += rate


@compiled_as(_rates_loops)
def find_rates(model: Model, work: Work, first: int, stop: int, rates: Array) -> None:
    """`SOLVE.rate` = J·rates, for `rates` (6, nodes)."""
    run = run_of(model, first, stop)
    ends = add_up(work.jacobian[:6, run.ends] * rates.take(run.end_node, 1))
    work.solve[SOLVE.rate, run.rows] = np.bincount(run.end_row, ends, run.count)


@kernel
def _push_loops(model: Model, work: Work, first: int, stop: int, rates: Array) -> None:
    solve, jacobian = work.solve, work.jacobian
    for r in ends_of(model, first, stop, 0):
        solve[SOLVE.multiplier, r] += solve[SOLVE.unknown, r]
    for block in range(3):
        for e in ends_of(model, first, stop, block):
            n = model.row_end[ROW_END.node, e]
            if n < model.body.shape[1]:
                amount = number(solve, SOLVE.unknown, model.row_end[ROW_END.row, e])
                add_at(rates, 0, n, scale(vector(jacobian, JACOBIAN.linear_give, e), amount))
                add_at(rates, 3, n, scale(vector(jacobian, JACOBIAN.angular_give, e), amount))


@compiled_as(_push_loops)
def push_rows(model: Model, work: Work, first: int, stop: int, rates: Array) -> None:
    """rates += M⁻¹·Jᵀ·`SOLVE.unknown`, which is counted in the rows' multipliers."""
    run = run_of(model, first, stop)
    amounts = work.solve[SOLVE.unknown, run.rows]
    work.solve[SOLVE.multiplier, run.rows] += amounts
    changes = work.jacobian[6:, run.ends] * amounts.take(run.end_row)
    changes = np.bincount(run.end_slot, changes.ravel(), 6 * len(run.nodes))
    rates[:, run.moved] += changes.reshape(6, len(run.nodes))[:, : run.moved_count]


@law
def _product(jacobian: Array, pushing: Index, giving: Index) -> Real:
    return end_rate(jacobian, pushing, jacobian[JACOBIAN.linear_give :], giving)


@law
def own_give(table: Array, r: Index) -> Real:
    """One end's share of a row's diagonal."""
    return _product(table, r, r)


@kernel
def _assemble_loops(model: Model, work: Work, first: int, stop: int) -> None:
    bounds, pair = model.bounds, model.pair
    for r in range(bounds[BOUNDS.row, first], bounds[BOUNDS.row, stop]):
        for d in range(model.band_width):
            work.band[r, d] = 0.0
    for p in range(bounds[BOUNDS.pair, first], bounds[BOUNDS.pair, stop]):
        entry = _product(work.jacobian, pair[PAIR.push, p], pair[PAIR.give, p])
        add_into(work.band, pair[PAIR.entry, p], entry)


@compiled_as(_assemble_loops)
def assemble(model: Model, work: Work, first: int, stop: int) -> None:
    """Fill `Work.band`."""
    run, width = run_of(model, first, stop), model.band_width
    entries = add_up(work.jacobian[:6].take(run.push, 1) * work.jacobian[6:].take(run.give, 1))
    work.band[run.rows] = np.bincount(run.entry, entries, run.count * width).reshape(-1, width)


@kernel
def solve_rows(work: Work, top: int, bottom: int, has_loops: bool) -> None:
    """Turn the errors in `SOLVE.unknown` into multipliers, for rows that were factorised together.

    With the padding D of loops, E = D·(A + D)⁻¹ is near 1 for what the rows say twice and near 0
    for all else. A⁻¹ is taken as (A + D)⁻¹·(1 − E)²·(1 + 3E + 6E²). That is right to the third
    power of E, and it vanishes where rows nearly repeat one another, so they do not fight.
    """
    unknown, error, padding = (
        work.solve[SOLVE.unknown],
        work.solve[SOLVE.asked],
        work.solve[SOLVE.loop_padding],
    )
    if has_loops:
        for r in span(top, bottom):
            error[r] = unknown[r]
            unknown[r] *= LOOP_FILTER[0]
        for power in range(1, 5):
            substitute(work.band, work.factor, unknown, top, bottom)
            for r in span(top, bottom):
                unknown[r] = padding[r] * unknown[r] + LOOP_FILTER[power] * error[r]
    substitute(work.band, work.factor, unknown, top, bottom)


@kernel
def factorise_islands(model: Model, work: Work, first: int, stop: int) -> None:
    bounds, padding = model.bounds[BOUNDS.row], work.solve[SOLVE.padding]
    assemble(model, work, first, stop)
    for r in span(bounds[first], bounds[stop]):
        padding[r] += ROUNDING * work.band[r, 0]
    for g in range(first, stop):
        factorise(work.band, padding, work.factor, bounds[g], bounds[g + 1])


@law
def has_loops(model: Model, g: int) -> bool:
    return model.bounds[BOUNDS.padded, g] < model.bounds[BOUNDS.padded, g + 1]


@kernel
def enforce(model: Model, work: Work, first: int, stop: int, rates: Array, forced: bool) -> None:
    """Change `rates` (6, nodes) as little as the masses allow, so that J·rates + bias = 0.

    If `forced`, the rows that are not engaged give their `SOLVE.force` first.
    """
    bounds, solve = model.bounds[BOUNDS.row], work.solve
    for r in span(bounds[first], bounds[stop]):
        solve[SOLVE.multiplier, r] = 0.0
        if forced:
            solve[SOLVE.unknown, r] = solve[SOLVE.force, r]
    if forced:
        push_rows(model, work, first, stop, rates)
    for _ in range(model.passes):
        find_rates(model, work, first, stop, rates)
        for r in span(bounds[first], bounds[stop]):
            solve[SOLVE.unknown, r] = -solve[SOLVE.bias, r] - solve[SOLVE.rate, r]
            if model.uses.dampers:
                solve[SOLVE.unknown, r] -= solve[SOLVE.compliance, r] * solve[SOLVE.multiplier, r]
        for g in range(first, stop):
            solve_rows(work, bounds[g], bounds[g + 1], has_loops(model, g))
        push_rows(model, work, first, stop, rates)

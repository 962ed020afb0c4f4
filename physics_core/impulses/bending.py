"""Splits a step's speeds for the blows: what only bends a rig's path, and what forces add.

A blow is worked out with the rig as it stands at the step's start. The part of its speeds that
keeps its joints shut along the way is no motion at that pose. To turn it round with the rest would
add energy or take it.
"""

from ..constraints.row_algebra import find_rates, push_rows, solve_rows
from ..kernels.primitives import Array, kernel, span
from ..model.impulse_tables import BEFORE, BENT, FREE, GAIN, RIG, RIG_BOUNDS, TERM, Items, Rigs
from ..model.tables import BOUNDS, SOLVE, Model, Work


@kernel
def _add_bent(model: Model, work: Work, rigs: Rigs, g: int, speeds: Array, bent: Array) -> None:
    """The part of some speeds that the joints do not allow at this pose."""
    start, end, solve = model.bounds[BOUNDS.row, g], model.bounds[BOUNDS.row, g + 1], work.solve
    find_rates(model, work, g, g + 1, speeds)
    for r in span(start, end):
        solve[SOLVE.unknown, r] = solve[SOLVE.rate, r] * rigs.term[TERM.locks, r]
    for k in range(rigs.bounds[RIG_BOUNDS.rig, g], rigs.bounds[RIG_BOUNDS.rig, g + 1]):
        if rigs.engaged[0, k] > 0.0:
            top, bottom = rigs.rig[RIG.first_row, k], rigs.rig[RIG.stop_row, k]
            solve_rows(work, top, bottom, rigs.has_loops[k])
    for r in span(start, end):
        solve[SOLVE.unknown, r] *= rigs.term[TERM.direct, r]
        solve[SOLVE.multiplier, r] -= solve[SOLVE.unknown, r]  # as the push is only supposed
    push_rows(model, work, g, g + 1, bent)


@kernel
def find_bending(
    model: Model, work: Work, rigs: Rigs, items: Items, g: int, jointed: bool, kick: float
) -> None:
    """Fill `BENT` for the island that collides, and `GAIN` with the acceleration beside it.

    Its rows have been factorised, and the `FREE` speeds meet them.
    """
    speeds, bodies = items.speeds, model.body.shape[1]
    for k in span(0, 6):
        for b in span(0, bodies):
            speeds[BENT, k, b] = speeds[GAIN, k, b] = 0.0
    if jointed:
        _add_bent(model, work, rigs, g, speeds[FREE], speeds[BENT])
        _add_bent(model, work, rigs, g, speeds[BEFORE], speeds[GAIN])
    for k in span(0, 6):
        for b in span(0, bodies):
            change = speeds[FREE, k, b] - speeds[BENT, k, b] - speeds[BEFORE, k, b]
            speeds[GAIN, k, b] = (change + speeds[GAIN, k, b]) / kick

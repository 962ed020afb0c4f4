"""The part of a rig's speeds that only bends its path, so that its joints stay shut.

A blow is worked out with the rig as it stands at the step's start. To turn this part round with the
rest would add energy or take it.
"""

from ..constraints.row_algebra import push_rows, solve_rows
from ..kernels.primitives import kernel, span
from ..model.impulse_tables import BENT, RIG, RIG_BOUNDS, TERM, Items, Rigs
from ..model.tables import BOUNDS, SOLVE, Model, Work


@kernel
def find_bending(
    model: Model, work: Work, rigs: Rigs, items: Items, g: int, rigged: bool, step: float
) -> None:
    """Fill the `BENT` speeds of the island that collides, once its rows have been factorised."""
    bent, solve = items.speeds[BENT], work.solve
    start, end = model.bounds[BOUNDS.row, g], model.bounds[BOUNDS.row, g + 1]
    for k in span(0, 6):
        for n in span(0, bent.shape[1]):
            bent[k, n] = 0.0
    if not (rigged and rigs.has_joints):
        return
    for r in span(start, end):
        solve[SOLVE.unknown, r] = -0.5 * step * solve[SOLVE.bias, r] * rigs.term[TERM.locks, r]
    for k in range(rigs.bounds[RIG_BOUNDS.rig, g], rigs.bounds[RIG_BOUNDS.rig, g + 1]):
        if rigs.engaged[0, k] > 0.0:
            top, bottom = rigs.rig[RIG.first_row, k], rigs.rig[RIG.stop_row, k]
            solve_rows(work, top, bottom, rigs.has_loops[k])
    for r in span(start, end):
        solve[SOLVE.unknown, r] *= rigs.term[TERM.direct, r]
        solve[SOLVE.multiplier, r] -= solve[SOLVE.unknown, r]  # as the push is only supposed
    push_rows(model, work, g, g + 1, bent)

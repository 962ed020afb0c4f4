"""What follows from a pose: the inertia that a row moves, and whether gears can turn."""

from collections.abc import Iterator

import numpy as np

from ..kernels.primitives import Array
from ..model.joint_packing import Constraints
from ..model.row_tables import AT_LEAST, ENGAGED
from ..model.tables import BOUNDS, JOINT, MOTION, ROW, ROW_INDEX, SOLVE, Model, Work
from ..scene.couplings import Coupling
from ..scene.rows import LOCK, SERVO
from .jacobians import measure_rows
from .joint_forces import engage_rows
from .readings import rows_at, travels
from .row_algebra import enforce, factorise_islands

_ZERO = 1e-5  # beside 1, as what single precision leaves of a zero
_MOST_BODIES = 150  # in a rig that is searched for its freedoms


def moved_inertia(model: Model, work: Work, r: int, now: Array) -> float:
    """The impulse that gives a row a unit rate, while its rig is held by its locks alone."""
    solve, g = work.solve, int(model.row_index[ROW_INDEX.island, r])
    solve[SOLVE.mode] = np.where(model.row[ROW.role] == LOCK, ENGAGED, AT_LEAST)
    solve[SOLVE.mode, r] = ENGAGED
    measure_rows(model, work, g, g + 1, now)
    engage_rows(model, work, g, g + 1)
    factorise_islands(model, work, g, g + 1)
    solve[SOLVE.bias] = 0.0
    solve[SOLVE.bias, r] = -1.0
    enforce(model, work, g, g + 1, np.zeros_like(work.change), False)
    return float(solve[SOLVE.multiplier, r])


def weigh_servos(model: Model, work: Work, now: Array) -> None:
    """Set the inertia by which each servo plans its braking."""
    for r in np.flatnonzero(model.row[ROW.role] == SERVO).tolist():
        inertia = max(moved_inertia(model, work, r, now), 1.0 / model.row[ROW.give, r])
        model.joint[JOINT.inertia, model.row_index[ROW_INDEX.joint, r]] = inertia


def _free_motions(matrix: Array) -> Array:
    """A basis, in rows, of what the rows of a matrix leave free."""
    _, strengths, motions = np.linalg.svd(matrix / np.linalg.norm(matrix, axis=1)[:, None])
    return motions[np.count_nonzero(strengths > _ZERO) :]


def _travel_rates(model: Model, work: Work, constraints: Constraints, now: Array, g: int) -> Array:
    """(joints, freedoms): how an island's joints could travel if nothing coupled them."""
    rows, (first, stop) = rows_at(model, work, now), model.bounds[BOUNDS.body, g : g + 2]
    is_coupling = np.array([isinstance(item, Coupling) for item in constraints.items])
    top, bottom = model.bounds[BOUNDS.row, g : g + 2]
    held = (first <= rows.end_node) & (rows.end_node < stop)
    dense = np.zeros((bottom - top, stop - first, 6))
    np.add.at(dense, (rows.end_row[held] - top, rows.end_node[held] - first), rows.jacobian[held])
    locks = ((rows.role == LOCK) & ~is_coupling[rows.joint])[top:bottom]
    size = np.abs(model.row[ROW.point_b : ROW.point_b + 3, top:bottom]).max() or 1.0
    scales, found = np.repeat([size, 1.0], 3), []
    still = work._replace(node=work.node.copy(), vector=now)
    for motion in _free_motions((dense[locks] * scales).reshape(-1, dense[0].size)):
        still.node[MOTION.velocity :, first:stop] = (motion.reshape(-1, 6) * scales).T
        found.append(travels(model, still, constraints, False)[1])
    return np.reshape(found, (-1, len(is_coupling))).T


def locking_couplings(
    model: Model, work: Work, constraints: Constraints, now: Array
) -> Iterator[Coupling]:
    """Each one that takes the last freedom from joints in a closed loop.

    A rig with a keyed anchor is left alone, as that anchor may be what drives it.
    """
    items, (island, _, _, owner) = constraints.items, model.row_index
    doubtful = [
        (int(island[r]), coupling)
        for r in np.flatnonzero(model.row[ROW.padding]).tolist()
        if isinstance(coupling := items[owner[r]], Coupling)
    ]
    for g in dict.fromkeys(g for g, _ in doubtful):
        guided = model.guide_node[slice(*model.bounds[BOUNDS.guide, g : g + 2])]
        bodies = np.diff(model.bounds[BOUNDS.body, g : g + 2])[0]
        if bodies > _MOST_BODIES or (guided >= model.body.shape[1]).any():
            continue
        rates = _travel_rates(model, work, constraints, now, g)
        noise = _ZERO * np.abs(rates).max(initial=0.0)
        can_move = np.linalg.norm(rates, axis=1) > noise
        for coupling in (coupling for own, coupling in doubtful if own == g):
            pair = [items.index(coupling.joint_a), items.index(coupling.joint_b)]
            (a, b), before = rates[pair], np.linalg.norm(rates[pair], axis=1)
            slip = b - coupling.ratio * a
            if np.linalg.norm(slip) <= _ZERO * before[1]:
                continue
            rates = rates @ _free_motions(slip[None]).T
            if (can_move[pair] & (np.linalg.norm(rates[pair], axis=1) <= _ZERO * before)).all():
                yield coupling
                break

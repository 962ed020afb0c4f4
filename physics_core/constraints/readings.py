"""What can be read off joints, couplings and ropes. Each result has a column for each of those."""

from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array, Index, Real, law, number, quaternion, vector, where
from ..laws.vectors import choose, cross, put_vector, rotate, scale, subtract
from ..model.joint_packing import Constraints
from ..model.row_tables import PROJECTED, ROW_END
from ..model.tables import JACOBIAN, JOINT, MOTION, ROW, ROW_INDEX, SOLVE, Model, Work
from ..scene.rows import CORD
from .jacobians import find_biases, measure_gaps, measure_rows
from .roles import aim_of, force_bounds, is_spring, setting

LOAD_ROWS = 7  # force and torque on end B, and the force of a motor or the tension of a rope
_NOTHING = 1e-100  # a row that is not engaged is left with less


@law
def store_load(model: Model, work: Work, r: Index, force: Real, is_new: Real, loads: Array) -> None:
    """Write a row's column of `loads`. Its torque is about the joint's point as B carries it."""
    of_b, b = work.jacobian[:, model.row.shape[1] :], model.row_index[ROW_INDEX.b, r]
    arm = rotate(quaternion(work.node, MOTION.orientation, b), vector(model.row, ROW.point_b, r))
    linear = vector(of_b, JACOBIAN.linear, r)
    angular = subtract(vector(of_b, JACOBIAN.angular, r), cross(arm, linear))
    put_vector(loads, 0, r, choose(is_new, scale(linear, force), vector(loads, 0, r)))
    put_vector(loads, 3, r, choose(is_new, scale(angular, force), vector(loads, 3, r)))
    loads[6, r] = where(is_new, abs(number(model.row, ROW.driven, r)) * force, number(loads, 6, r))


def sum_reactions(model: Model, loads: Array, count: int) -> Array:
    """The loads (LOAD_ROWS, count) of joints and ropes, from those of their rows."""
    slots = model.row_index[ROW_INDEX.joint] + 1 + (count + 1) * np.arange(LOAD_ROWS)[:, None]
    found = np.bincount(slots.ravel(), loads.ravel(), LOAD_ROWS * (count + 1))
    found = found.reshape(LOAD_ROWS, -1)[:, 1:]  # links' rows name the joint −1
    return np.where(np.abs(found) < _NOTHING, 0.0, found)


def reactions(model: Model, work: Work, count: int) -> Array:
    """At the last evaluation on the precise stepper."""
    rows = model.row.shape[1]
    loads = np.zeros((LOAD_ROWS, rows))
    if count:
        store_load(model, work, slice(0, rows), work.solve[SOLVE.multiplier], True, loads)
    return sum_reactions(model, loads, count)


def _everywhere(model: Model) -> tuple[int, int]:
    return 0, model.bounds.shape[1] - 1


def travels(model: Model, work: Work, constraints: Constraints, is_measured: bool) -> Array:
    """(2, count): each joint's travel or rope's length, and its rate, at the last observation.

    Unless that observation has measured all rows, as the precise stepper's does, it is done here.
    """
    count, found = len(constraints.items), work.projected
    if not count:
        return np.zeros((2, 0))
    if not is_measured:
        measure_gaps(model, work, *_everywhere(model), work.node, work.vector)
        find_biases(model, work, *_everywhere(model), work.stages[0])
    item, projection, weight, offset = constraints.gauge_table
    values = found[PROJECTED.value, projection] * weight
    rates = found[PROJECTED.rate, projection] * found[PROJECTED.partial, projection] * weight
    return np.array([np.bincount(item, values, count) + offset, np.bincount(item, rates, count)])


class MeasuredRows(NamedTuple):
    """A row's force widens its gap. A spring's is −stiffness·gap − damping·rate, within bounds."""

    role: Array  # as in `scene.rows`
    joint: Array  # a column of `Layout.joints`
    gap: Array
    speed: Array  # the rate that a motor asks for
    least: Array
    greatest: Array
    stiffness: Array
    damping: Array
    end_row: Array
    end_node: Array
    jacobian: Array  # (ends, 6): by the node's velocity and spin, in world axes


def rows_at(model: Model, work: Work, now: Array) -> MeasuredRows:
    """All rows, engaged or not, for the nodes in `work`. Whole turns are counted from `now`."""
    measure_rows(model, work, *_everywhere(model), now)
    r, role = slice(None), model.row[ROW.role]
    aim, (least, greatest) = aim_of(model, work, r), force_bounds(model, r)
    stiffness, damping = (
        setting(model, r, field) * is_spring(role) for field in (JOINT.stiffness, JOINT.damping)
    )
    ends = model.row_end[ROW_END.row], model.row_end[ROW_END.node], work.jacobian[:6].T.copy()
    joint = model.row_index[ROW_INDEX.joint]
    return MeasuredRows(role, joint, aim.gap, aim.speed, least, greatest, stiffness, damping, *ends)


def spring_energy(model: Model, work: Work) -> float:
    """In the springs of joints and in springy ropes, at the last observation."""
    if not is_spring(model.row[ROW.role]).any():
        return 0.0
    rows = rows_at(model, work, work.vector)
    stretch = np.where(rows.role == CORD, np.minimum(rows.gap, 0.0), rows.gap)
    return float(0.5 * rows.stiffness @ stretch**2)

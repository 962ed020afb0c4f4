"""Sums coordinates into each row's gap, Jacobian and bias."""

import numpy as np

from ..kernels.arrays import along_axes, rotations
from ..kernels.primitives import (
    Array,
    Index,
    Real,
    Vector,
    add_at,
    compiled_as,
    kernel,
    law,
    number,
    quaternion,
    vector,
    where,
)
from ..laws import rotation
from ..laws.vectors import dot, masked, put_vector, scale
from ..model.item_tables import inertia_of
from ..model.row_tables import PROJECTED, PROJECTION, ROW_END, SHARE
from ..model.tables import BODY, BOUNDS, JACOBIAN, MOTION, ROW, SOLVE, Model, Work
from . import coordinates
from .coordinates import find_coordinates, find_curvatures
from .runs import Run, principal_axes, run_of


@law
def store_end(
    body: Array, node: Array, table: Array, r: Index, n: Index, linear: Vector, angular: Vector
) -> Real:
    """Returns the diagonal that this end would give if the body were round; 0 if it is held."""
    is_body = n < body.shape[1]
    b = where(is_body, n, 0)
    free = where(is_body, number(body, BODY.free, b), 0.0)
    lightness, inertia = free / number(body, BODY.mass, b), inertia_of(body, b)
    turning = rotation.spin_of(quaternion(node, MOTION.orientation, n), angular, inertia)
    shifting = masked(scale(linear, lightness), vector(body, BODY.mobility, b))
    put_vector(table, JACOBIAN.linear, r, linear)
    put_vector(table, JACOBIAN.angular, r, angular)
    put_vector(table, JACOBIAN.linear_give, r, shifting)
    put_vector(
        table, JACOBIAN.angular_give, r, scale(turning, free * number(body, BODY.agility, b))
    )
    return lightness * dot(linear, linear) + free * inertia.mean * dot(angular, angular)


@law
def ends_of(model: Model, first: int, stop: int, block: int) -> range:
    """A run's ends A, its ends B, or its further ends, for a `block` of 0, 1 or 2."""
    row = BOUNDS.row if block < 2 else BOUNDS.further_end
    shift = model.row.shape[1] if block == 1 else 0
    return range(model.bounds[row, first] + shift, model.bounds[row, stop] + shift)


@kernel
def _gaps_loops(model: Model, work: Work, first: int, stop: int, node: Array, now: Array) -> None:
    coordinates.project_loops(model, work, first, stop, node)
    find_coordinates(model, work, first, stop, node, now)
    for r in range(model.bounds[BOUNDS.row, first], model.bounds[BOUNDS.row, stop]):
        work.solve[SOLVE.error, r] = -model.row[ROW.offset, r]
    for s in range(model.bounds[BOUNDS.share, first], model.bounds[BOUNDS.share, stop]):
        value = number(work.projected, PROJECTED.value, model.share[SHARE.projection, s])
        work.solve[SOLVE.error, model.share[SHARE.row, s]] += model.weight[s] * value


def _gaps_arrays(
    run: Run, model: Model, work: Work, first: int, stop: int, node: Array, now: Array
) -> Array:
    frames = rotations(node[MOTION.orientation : MOTION.velocity].take(run.nodes, 1))
    coordinates.project_arrays(run, work, node, frames)
    find_coordinates(model, work, first, stop, node, now)
    values = work.projected[PROJECTED.value].take(run.shared) * run.weight
    work.solve[SOLVE.error, run.rows] = np.bincount(run.share_row, values, run.count) - run.offset
    return frames


@compiled_as(_gaps_loops)
def measure_gaps(model: Model, work: Work, first: int, stop: int, node: Array, now: Array) -> None:
    """Fill `SOLVE.error` with each row's gap before its target, for any table of nodes."""
    _gaps_arrays(run_of(model, first, stop), model, work, first, stop, node, now)


@kernel
def _measure_loops(model: Model, work: Work, first: int, stop: int, now: Array) -> None:
    bounds, found, jacobian, share = model.bounds, work.projected, work.jacobian, model.share
    _gaps_loops(model, work, first, stop, work.node, now)
    for block in range(3):
        for e in ends_of(model, first, stop, block):
            put_vector(jacobian, JACOBIAN.linear, e, (0.0, 0.0, 0.0))
            put_vector(jacobian, JACOBIAN.angular, e, (0.0, 0.0, 0.0))
    for s in range(bounds[BOUNDS.share, first], bounds[BOUNDS.share, stop]):
        k, a, b = share[SHARE.projection, s], share[SHARE.end_a, s], share[SHARE.end_b, s]
        weight = model.weight[s] * number(found, PROJECTED.partial, k)
        pull = weight * number(model.projection, PROJECTION.placed, k)
        add_at(jacobian, JACOBIAN.linear, a, scale(vector(found, PROJECTED.normal, k), -pull))
        add_at(jacobian, JACOBIAN.linear, b, scale(vector(found, PROJECTED.normal, k), pull))
        add_at(jacobian, JACOBIAN.angular, a, scale(vector(found, PROJECTED.angular_a, k), weight))
        add_at(jacobian, JACOBIAN.angular, b, scale(vector(found, PROJECTED.angular_b, k), weight))
    for r in range(bounds[BOUNDS.row, first], bounds[BOUNDS.row, stop]):
        work.solve[SOLVE.give, r] = 0.0
    for block in range(3):
        for e in ends_of(model, first, stop, block):
            r, n = model.row_end[ROW_END.row, e], model.row_end[ROW_END.node, e]
            if n < model.body.shape[1]:
                linear, angular = vector(jacobian, 0, e), vector(jacobian, JACOBIAN.angular, e)
                store_end(model.body, work.node, jacobian, e, n, linear, angular)
                if model.body[BODY.free, n] > 0.0:
                    work.solve[SOLVE.give, r] = model.row[ROW.give, r]


@compiled_as(_measure_loops)
def measure_rows(model: Model, work: Work, first: int, stop: int, now: Array) -> None:
    """Fill `Work.jacobian`, `SOLVE.error`, and `SOLVE.give`, which is 0 if no end can move."""
    run = run_of(model, first, stop)
    if not run.count:
        return
    frames = _gaps_arrays(run, model, work, first, stop, work.node, now)
    parts = work.projected.take(run.gradient) * run.gradient_weight
    parts *= work.projected[PROJECTED.partial].take(run.shared)
    jacobian = np.bincount(run.gradient_slot, parts.ravel(), len(run.end_slot)).reshape(6, -1)

    body = model.body.take(run.node_body, 1)
    free = body[BODY.free] * run.is_body
    (axes, gains), agility = principal_axes(body, frames), free * body[BODY.agility]
    lightness = body[BODY.mobility : BODY.mobility + 3] * (free / body[BODY.mass])
    mean = body[BODY.inertia_mean] * agility
    own = np.concatenate((lightness, axes.reshape(6, -1), gains * agility, mean[None]))
    own = own.take(run.end_local, 1)
    turning = along_axes(jacobian[3:], own[3:9].reshape(2, 3, -1), own[9:11], own[11])
    work.jacobian[:, run.ends] = np.concatenate((jacobian, jacobian[:3] * own[:3], turning))
    moves = np.bincount(run.end_row, own[11], run.count) > 0.0
    np.multiply(model.row[ROW.give, run.rows], moves, work.solve[SOLVE.give, run.rows])


@kernel
def _bias_loops(model: Model, work: Work, first: int, stop: int, slope: Array) -> None:
    found = work.projected
    coordinates.differentiate_loops(model, work, first, stop)
    find_curvatures(model, work, first, stop, slope)
    for r in range(model.bounds[BOUNDS.row, first], model.bounds[BOUNDS.row, stop]):
        work.solve[SOLVE.bias, r] = 0.0
    for s in range(model.bounds[BOUNDS.share, first], model.bounds[BOUNDS.share, stop]):
        k = model.share[SHARE.projection, s]
        bend = number(found, PROJECTED.partial, k) * number(found, PROJECTED.bend, k)
        bend += number(found, PROJECTED.curvature, k)
        work.solve[SOLVE.bias, model.share[SHARE.row, s]] += model.weight[s] * bend


@compiled_as(_bias_loops)
def find_biases(model: Model, work: Work, first: int, stop: int, slope: Array) -> None:
    """Fill `SOLVE.bias` with each gap's second derivative when no body accelerates."""
    run, found = run_of(model, first, stop), work.projected
    coordinates.differentiate_arrays(run, work)
    find_curvatures(model, work, first, stop, slope)
    own = found[PROJECTED.bend :].take(run.shared, 1)
    bends = (own[0] * own[PROJECTED.partial - PROJECTED.bend] + own[-1]) * run.weight
    work.solve[SOLVE.bias, run.rows] = np.bincount(run.share_row, bends, run.count)

"""The constant matrices with which a small rig's rows are measured in very few calls.

A node's frame is its three axes and its position, as rows. Every projection between two nodes,
and its Jacobian, is linear in the products of A's axes with B's frame. So one matrix for each pair
of nodes gives them all. Their rates follow from the frames' derivatives by Leibniz's rule.

A node's speeds are its velocity, and its spin about each principal axis times the root of that
moment. In those, the kinetic energy of turning is half a sum of squares.
"""

from collections.abc import Callable

import numpy as np

from ..kernels.primitives import Array
from ..laws.rotation import orientation_rate
from ..laws.vectors import cross, dot, rotate
from ..model.row_tables import PROJECTION, SHARE
from ..model.tables import BODY, BOUNDS, ROW, Model

_UNIT = np.eye(3)
_OUTPUTS = 10  # of a projection: its Jacobian by B's velocity and by both spins, and its value
_GRADIENT = np.array([0, 1, 2, 3, 4, 5, 0, 1, 2, 6, 7, 8])[:, None]  # by A's speeds, then B's


def _quadratic(function: Callable[[Array], Array], size: int) -> Array:
    """The matrix that takes the products x·xᵀ to a function that is of second degree in x."""
    units = np.eye(size)
    halves = [np.ravel(function(a + b)) - np.ravel(function(a - b)) for a in units for b in units]
    return np.array(halves) / 4


def _axes_and_square(q: Array) -> list[float]:
    square = q @ q
    turned = np.array([rotate(tuple(q), axis) for axis in _UNIT]) + (square - 1.0) * _UNIT
    return [*turned.ravel(), square]


def _derivatives(spin: Array) -> Array:
    """(3, 9): takes a row that is fixed in a body to itself and its two derivatives."""
    turning = np.cross(spin[1:], _UNIT)
    return np.hstack([spin[0] ** 2 * _UNIT, spin[0] * turning, turning @ turning])


AXES = _quadratic(_axes_and_square, 4)  # of a quaternion
DERIVATIVES = _quadratic(_derivatives, 4)  # of 1 and a spin
_BINOMIALS = [[[0, 1, 0], [1, 0, 0], [0, 0, 0]], [[0, 0, 1], [0, 2, 0], [1, 0, 0]]]
LEIBNIZ = np.einsum("ik,dmn->midnk", _UNIT, _BINOMIALS).reshape(9, 18)
"""From a vector and its two derivatives to what another's are multiplied by, in those of a·b."""
TURNING = np.array([orientation_rate(tuple(q), spin) for q in np.eye(4) for spin in _UNIT])


def _roots(body: Array) -> Array:
    """(bodies, 2, 3, 3): each principal axis over the root of its moment, and times that root."""
    slim, wide = body[BODY.slim_axis : BODY.slim_gain], body[BODY.wide_axis : BODY.wide_gain]
    axes = np.array([slim, cross(wide, slim), wide]).transpose(2, 0, 1)
    gains = np.array([body[BODY.slim_gain], 0.0 * body[BODY.mass], body[BODY.wide_gain]])
    roots = np.sqrt(body[BODY.inertia_mean] + gains).T[:, :, None]
    return np.stack([axes * roots, axes / roots], axis=1)


def _outputs(table: Array, roots_a: Array, roots_b: Array) -> Array:
    """(projections, 10, 21). The products are of A's axes with B's, the way to B, and 1."""
    normal, point = table[PROJECTION.normal : PROJECTION.offset].reshape(2, 3, -1, 1)
    placed = table[PROJECTION.placed, :, None]
    products: Array = np.eye(21).reshape(3, 7, 1, 21)
    reach: Array = [dot(own[:3], point) + placed * own[3] for own in products]
    in_b: Array = [dot(normal, products[:, k]) for k in range(3)]
    in_world = [dot(normal, products[:, 4 + k]) for k in range(3)]
    linear = placed * np.array(in_world)
    angular_a = np.einsum("pij,jpk->ipk", roots_a, cross(normal, reach))
    angular_b = np.einsum("pij,jpk->ipk", roots_b, cross(point, in_b))
    return np.concatenate([linear, angular_a, angular_b, [dot(normal, reach)]]).swapaxes(0, 1)


def _vectors(table: Array, sides: Array, nodes: int) -> Array:
    """Takes the rows of all frames to each projection's normal, and then to each one's reach."""
    found, each = np.zeros((2, table.shape[1], nodes, 4)), np.arange(table.shape[1])
    found[0, each, sides[0], :3] = table[PROJECTION.normal : PROJECTION.point].T
    found[1, each, sides[1], :3] = table[PROJECTION.point : PROJECTION.offset].T
    found[1, each, sides[1], 3] = table[PROJECTION.placed]
    found[1, each, sides[0], 3] -= table[PROJECTION.placed]
    return found.reshape(-1, 4 * nodes)


class SmallRig:
    """For one island. Its nodes are its bodies, then the anchors that its rows touch."""

    def __init__(self, model: Model, g: int) -> None:
        def own(row: int) -> slice:
            return slice(*model.bounds[row, g : g + 2].tolist())

        self.bodies, self.rows = own(BOUNDS.body), own(BOUNDS.row)
        self.projections, self.count = own(BOUNDS.projection), self.rows.stop - self.rows.start
        body, sides = model.body[:, self.bodies], model.projection_index[:, self.projections]
        self.anchors = np.array(sorted(set(sides[sides >= model.body.shape[1]].tolist())), int)
        self.nodes = np.append(np.arange(self.bodies.start, self.bodies.stop), self.anchors)
        fixed = np.broadcast_to(_UNIT, (len(self.anchors), 2, 3, 3))
        self.roots = np.concatenate([_roots(body), fixed])
        lightness = np.zeros((len(self.nodes), 6))
        self.mobility = body[BODY.mobility : BODY.mobility + 3].T.copy()
        lightness[: body.shape[1], :3] = self.mobility / body[BODY.mass, :, None]
        lightness[: body.shape[1], 3:] = 1.0
        self.lightness = lightness.ravel()
        self.offset = model.row[ROW.offset, self.rows].copy()
        sides = np.searchsorted(self.nodes, sides)
        slots = self._group_by_pair(model.projection[:, self.projections], sides)
        self._index_shares(model, own(BOUNDS.share), sides, slots)
        self.vectors = _vectors(model.projection[:, self.projections], sides, len(self.nodes))

    def _group_by_pair(self, table: Array, sides: Array) -> Array:
        """Returns each projection's place among the outputs of all pairs."""
        self.pairs, pair, counts = np.unique(sides, axis=1, return_inverse=True, return_counts=True)
        pair, most = pair.ravel(), counts.max()
        slots = np.empty_like(pair)
        slots[np.argsort(pair, kind="stable")] = np.flatnonzero(np.arange(most) < counts[:, None])
        outputs = np.zeros((len(counts) * most, _OUTPUTS, 21))
        outputs[slots] = _outputs(table, *self.roots[sides, 0])
        self.outputs, self.raw = outputs.reshape(len(counts), -1, 21), slots * _OUTPUTS + 9
        self.heights, self.plain = table[PROJECTION.offset].copy(), table[PROJECTION.plain].copy()
        return slots

    def _index_shares(self, model: Model, shares: slice, sides: Array, slots: Array) -> None:
        row = model.share[SHARE.row, shares] - self.rows.start
        shared = model.share[SHARE.projection, shares] - self.projections.start
        self.shared, weight = shared, model.weight[shares]
        self.sums = np.zeros((self.count, len(slots)))  # from projections to rows
        np.add.at(self.sums, (row, shared), weight)
        self.gradient = slots[shared] * _OUTPUTS + _GRADIENT
        self.gradient_weight = np.repeat([-1.0, 1.0], [3, 9])[:, None] * weight
        columns = 6 * sides[:, None, shared] + np.arange(6)[:, None]
        self.gradient_slot = (row * len(self.lightness) + columns).ravel()

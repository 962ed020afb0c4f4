"""The equations of motion of a small jointed rig, in a third of the NumPy calls of `evaluate`.

The precise stepper spends nearly all its time here. Items run along the first axis, so that each
product of small matrices is one call. A test holds the result to that of `evaluate`.
"""

from typing import NamedTuple

import numpy as np

from ...constraints.accelerations import accelerate_guides
from ...constraints.coordinates import find_coordinates, find_curvatures
from ...constraints.joint_forces import engage_rows, read_unlocked
from ...constraints.row_algebra import has_loops, solve_rows
from ...constraints.runs import kept_for
from ...constraints.small_rig import AXES, DERIVATIVES, LEIBNIZ, TURNING, SmallRig
from ...forces.applied import push_bodies
from ...forces.links import pull_links
from ...kernels.arrays import solve_banded
from ...kernels.primitives import Array, factorise
from ...laws.vectors import TINY
from ...model.inputs import play_channels
from ...model.row_tables import PROJECTED, ROUNDING
from ...model.tables import BODY, BOUNDS, ISLAND, MOTION, MOTION_ROWS, ROW, SOLVE, Model, Work
from ..dynamics import place_guides

_MOST_BODIES, _MOST_ROWS = 40, 240  # beyond these, the dense Jacobian costs more than it saves
_MOST_RIGS = 4  # more are quicker side by side


class _System(NamedTuple):
    jacobian: Array
    gives: Array  # J·M⁻¹
    matrix: Array | None


class _Equations(SmallRig):
    def __init__(self, model: Model, g: int) -> None:
        super().__init__(model, g)
        bounds, nodes, self.g = model.bounds[:, g : g + 2], len(self.nodes), g
        self.size, top = self.bodies.stop - self.bodies.start, int(bounds[BOUNDS.state, 0])
        self.state = slice(top, top + MOTION_ROWS * self.size)
        guided = model.guide_node[slice(*bounds[BOUNDS.guide])]
        self.is_guided, self.may_wait = bool(len(guided)), bool((guided < self.bodies.stop).any())
        self.has_channels, self.has_links, self.has_modes = (
            bool(np.diff(bounds[row])) for row in (BOUNDS.channel, BOUNDS.link, BOUNDS.unlocked)
        )
        self.is_curved = not self.plain[self.shared].all()
        first, _, self.turns = model.curved[:, slice(*bounds[BOUNDS.angle])].copy()
        self.hands = first - self.projections.start + np.arange(2)[:, None]
        self.has_loops = bool(has_loops(model, g))
        self.strictness = model.row[ROW.strictness, self.rows].copy()
        self.least_padding = ROUNDING * model.row[ROW.give, self.rows]
        self.motion = np.zeros((nodes, MOTION_ROWS))
        self.frames = np.zeros((nodes, 7, 3))
        self.frames[:, 4:] = np.eye(3)
        self.spins = np.ones((nodes, 4))

    def _place(self, model: Model, work: Work, now: Array) -> tuple[Array, Array]:
        """Returns the nodes' speeds, and their principal axes over and times the moments' roots."""
        motion, frames, n = self.motion, self.frames, self.size
        motion[:n] = now[self.state].reshape(n, MOTION_ROWS)
        if self.is_guided:
            place_guides(model, work, self.g, self.g + 1)
        motion[n:] = work.node.take(self.anchors, 1).T
        turn = motion[:, MOTION.orientation : MOTION.velocity]
        products = (turn[:, :, None] * turn[:, None]).reshape(-1, 16).dot(AXES)
        np.divide(products[:, :9], products[:, 9:], frames.reshape(-1, 21)[:, :9])
        turn /= np.sqrt(products[:, 9:])
        frames[:, 3] = motion[:, :3]
        roots = self.roots @ frames[:, None, :3]
        speeds = motion[:, MOTION.velocity :].copy()
        np.matmul(roots[:, 0], motion[:, MOTION.spin :, None], speeds[:, 3:, None])
        return speeds, roots

    def _sum(self, values: Array) -> Array:
        """From one number for each projection to one for each row."""
        return np.bincount(self.share_row, values.take(self.shared) * self.weight, self.count)

    def _measure(self, model: Model, work: Work, now: Array, closing: bool) -> Array:
        """Returns the dense Jacobian."""
        a, b = self.frames.take(self.pairs, 0)
        b[:, 3] -= a[:, 3]
        outputs = self.outputs @ (a[:, :3] @ b.swapaxes(1, 2)).reshape(-1, 21, 1)
        found, weight = work.projected[:, self.projections], self.gradient_weight
        raw = np.subtract(outputs.take(self.raw), self.heights, found[PROJECTED.raw])
        if self.is_curved or closing:
            raw = np.multiply(raw, self.plain, found[PROJECTED.value])
            find_coordinates(model, work, self.g, self.g + 1, work.node, now)
            weight = weight * found[PROJECTED.partial].take(self.shared)
        np.subtract(self._sum(raw), self.offset, work.solve[SOLVE.error, self.rows])
        parts, size = (outputs.take(self.gradient) * weight).ravel(), len(self.lightness)
        return np.bincount(self.gradient_slot, parts, self.count * size).reshape(-1, size)

    def _factorise(
        self, model: Model, work: Work, jacobian: Array, gives: Array, closing: bool
    ) -> Array | None:
        """Returns J·M⁻¹·Jᵀ, or leaves its factor in `work`."""
        solve, width = work.solve[:, self.rows], model.band_width
        if self.has_modes or closing:
            solve[SOLVE.give] = model.row[ROW.give, self.rows]
            engage_rows(model, work, self.g, self.g + 1)
        else:  # all is as at the start of the step
            np.multiply(solve[SOLVE.error], self.strictness, solve[SOLVE.gap])
        products = jacobian.take(self.push) * gives.take(self.give)
        padding = solve[SOLVE.padding] + self.least_padding
        if self.has_loops or model.passes > 1:  # many solves follow, which share one factor
            band = np.bincount(self.entry, products, self.count * width).reshape(-1, width)
            factorise(band, padding + ROUNDING * band[:, 0], work.factor[self.rows], 0, self.count)
            return None
        lower = np.bincount(self.dense_entry, products, self.count**2).reshape(self.count, -1)
        matrix = lower + lower.T
        matrix.ravel()[:: self.count + 1] = lower.diagonal() * (1.0 + ROUNDING) + padding
        return matrix

    def _enforce(
        self, model: Model, work: Work, system: _System, rates: Array, wanted: Array
    ) -> Array:
        """Change `rates` so that J·rates = wanted. Returns the multipliers."""
        jacobian, gives, matrix = system
        if matrix is not None:
            lack = (wanted - jacobian.dot(rates))[:, None]
            try:
                found = solve_banded(matrix, lack, model.band_width - 1)[:, 0]
            except np.linalg.LinAlgError:  # only in a step so wild that it will be refused
                found = np.full(self.count, np.nan)
            rates += found.dot(gives)
            return found
        unknown, total = work.solve[SOLVE.unknown, self.rows], 0.0
        for _ in range(model.passes):
            np.subtract(wanted, jacobian.dot(rates), unknown)
            solve_rows(work, self.rows.start, self.rows.stop, self.has_loops)
            rates += unknown.dot(gives)
            total = total + unknown
        return total

    def _biases(self, model: Model, work: Work, speeds: Array, slope: Array) -> tuple[Array, Array]:
        """Returns the rows' biases, and the matrices that cross each node's spin with a row."""
        products = (self.spins[:, :, None] * self.spins[:, None]).reshape(-1, 16)
        derivatives = products.dot(DERIVATIVES).reshape(-1, 3, 9)
        frames = self.frames[:, :4] @ derivatives
        frames[:, 3, 3:6], frames[:, 3, 6:] = speeds[:, :3], 0.0
        a, b = frames.reshape(-1, 12, 3).take(self.pairs, 0)
        b[:, 9:] -= a[:, 9:]
        products = (a[:, :9] @ b.swapaxes(1, 2)).reshape(-1, 108).dot(LEIBNIZ)
        outputs = self.rate_outputs @ products.reshape(-1, 12, 2)
        found, rates = work.projected[:, self.projections], outputs.take(self.rates)
        bends = rates[1]
        if self.is_curved:
            found[PROJECTED.rate : PROJECTED.bend + 1] = rates
            find_curvatures(model, work, self.g, self.g + 1, slope)
            bends = bends * found[PROJECTED.partial] + found[PROJECTED.curvature]
        elif len(self.turns):  # of hinges, whose hands stay on the unit circle
            turning = found[PROJECTED.raw].take(self.hands) * rates[0].take(self.hands[::-1])
            slope[self.turns] = turning[0] - turning[1]
        return self._sum(bends), derivatives[:, :, 3:6]

    def _push(self, model: Model, work: Work, now: Array, slope: Array) -> Array:
        """The wrench (bodies, 6) of all but the rows."""
        wrench = work.wrench[:, self.bodies]
        work.node[:, self.bodies], wrench[:] = self.motion[: self.size].T, 0.0
        if self.has_links:
            pull_links(model, work, self.g, self.g + 1, now, slope)
        push_bodies(model, work, self.g, self.g + 1)
        return wrench.T

    def evaluate(self, model: Model, work: Work, now: Array, slope: Array, closing: bool) -> bool:
        """False if a body is not free yet, which leaves the rig to the general form."""
        g, n, motion, solve = self.g, self.size, self.motion, work.solve[:, self.rows]
        if self.has_channels:
            play_channels(model, work, g, g + 1)
        if self.may_wait and not model.body[BODY.free, self.bodies].all():
            return False
        speeds, roots = self._place(model, work, now)
        jacobian = self._measure(model, work, now, closing)
        gives = jacobian * self.lightness
        system = _System(jacobian, gives, self._factorise(model, work, jacobian, gives, closing))
        flat = speeds.ravel()
        solve[SOLVE.multiplier] = self._enforce(model, work, system, flat, -solve[SOLVE.bias])
        if self.has_modes:
            solve[SOLVE.rate] = jacobian.dot(flat)
            read_unlocked(model, work, g, g + 1)
        turning = speeds[:, None, None, 3:] @ roots
        motion[:, MOTION.velocity : MOTION.spin] = speeds[:, :3]
        motion[:, MOTION.spin :] = self.spins[:, 1:] = turning[:, 0, 0]
        biases, crossing = self._biases(model, work, speeds, slope)

        wrench, rates = self._push(model, work, now, slope), np.zeros(speeds.shape)
        gyroscopic = turning[:n, 1] @ crossing[:n]
        gravity = model.island[ISLAND.gravity : ISLAND.gravity + 3, g] * self.mobility
        rates[:n, :3] = wrench[:, :3] * self.lightness.reshape(-1, 6)[:n, :3] + gravity
        np.matmul(roots[:n, 0], (wrench[:, 3:] - gyroscopic[:, 0])[:, :, None], rates[:n, 3:, None])
        if self.is_guided:
            accelerate_guides(model, work, g, g + 1)
            rates[n:] = work.change.take(self.anchors, 1).T
            rates[n:, 3:] = (roots[n:, 0] @ rates[n:, 3:, None])[:, :, 0]
        flat, forces = rates.ravel(), solve[SOLVE.force]
        if self.has_modes:
            flat += forces.dot(gives)
        wanted = solve[SOLVE.acceleration] - biases
        np.add(forces, self._enforce(model, work, system, flat, wanted), solve[SOLVE.multiplier])

        own, turn = slope[self.state].reshape(n, MOTION_ROWS), now[self.state].reshape(n, -1)
        products = turn[:, MOTION.orientation : MOTION.velocity, None] * turning[:n, 0]
        own[:, : MOTION.orientation] = speeds[:n, :3]
        own[:, MOTION.orientation : MOTION.velocity] = products.reshape(n, 12).dot(TURNING)
        own[:, MOTION.velocity : MOTION.spin] = rates[:n, :3]
        np.add(rates[:n, None, 3:] @ roots[:n, 1], gyroscopic, own[:, None, MOTION.spin :])
        if closing:
            way = np.zeros_like(speeds)
            gaps = solve[SOLVE.gap] / (self.strictness + TINY)
            self._enforce(model, work, system, way.ravel(), -gaps)
            wrench[:, :3], wrench[:, 3:] = way[:n, :3], (way[:n, None, 3:] @ roots[:n, 0])[:, 0]
        return True


def _small_rigs(model: Model) -> dict[int, _Equations]:
    counts = np.diff(model.bounds)
    jointed = np.flatnonzero(counts[BOUNDS.row])
    is_small = (counts[BOUNDS.body] <= _MOST_BODIES) & (counts[BOUNDS.row] <= _MOST_ROWS)
    chosen = jointed[(is_small & (counts[BOUNDS.rotation] == 0))[jointed]].tolist()
    return {g: _Equations(model, g) for g in chosen if len(jointed) <= _MOST_RIGS}


def small_rigs(model: Model) -> dict[int, _Equations]:
    """The islands that take this form. That never depends on which others are being stepped."""
    kept = kept_for(model)
    if "small rigs" not in kept:
        kept["small rigs"] = _small_rigs(model)
    return kept["small rigs"]

"""The equations of motion of a small jointed rig, in a third of the NumPy calls of `evaluate`.

The precise stepper spends nearly all its time here. Items run along the first axis, so that each
product of small matrices is one call. A test holds the result to that of `evaluate`.
"""

import numpy as np

from ...constraints.accelerations import accelerate_guides
from ...constraints.coordinates import find_coordinates, find_curvatures
from ...constraints.joint_forces import engage_rows, read_unlocked
from ...constraints.row_algebra import has_loops
from ...constraints.runs import kept_for
from ...constraints.small_rig import AXES, DERIVATIVES, LEIBNIZ, TURNING, SmallRig
from ...constraints.small_solve import SmallSolve
from ...forces.applied import push_bodies
from ...forces.links import pull_links
from ...kernels.primitives import Array
from ...laws.vectors import TINY
from ...model.inputs import play_channels
from ...model.row_tables import PROJECTED, ROUNDING
from ...model.tables import (
    BODY,
    BOUNDS,
    ISLAND,
    MOTION,
    MOTION_ROWS,
    ROW,
    ROW_INDEX,
    SOLVE,
    Model,
    Work,
)
from ...scene.rows import LOCK, MOTOR
from ..dynamics import place_guides

STAGE, CLOSING, READING = range(3)  # what an evaluation is for
_MOST_BODIES, _MOST_ROWS = 40, 240  # beyond these, the dense Jacobian costs more than it saves
_MOST_RIGS = 4  # more are quicker side by side


class _Motion:
    """The nodes' columns of `Work.node` as rows, with views of their parts."""

    def __init__(self, nodes: int, bodies: int) -> None:
        self.all = rows = np.zeros((nodes, MOTION_ROWS))
        self.state, self.of_bodies = rows[:bodies].ravel(), rows[:bodies].T
        self.position = rows[:, : MOTION.orientation]
        self.turn = turn = rows[:, MOTION.orientation : MOTION.velocity]
        self.turn_column, self.turn_row = turn[:, :, None], turn[:, None]
        self.velocity, self.spin = rows[:, MOTION.velocity : MOTION.spin], rows[:, MOTION.spin :]
        self.spin_column = self.spin[:, :, None]


class _Rates:
    """Speeds or their rates, as `SmallRig` scales them, with views of their parts."""

    def __init__(self, nodes: int, bodies: int) -> None:
        self.all = rows = np.zeros((nodes, 6))
        self.flat, self.linear, self.body_linear = rows.ravel(), rows[:, :3], rows[:bodies, :3]
        self.angular_column, self.angular_row = rows[:, 3:, None], rows[:, None, None, 3:]
        self.body_column, self.body_row = rows[:bodies, 3:, None], rows[:bodies, None, 3:]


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
        roles = set(model.row[ROW.role, self.rows].tolist()) - {LOCK}
        self.is_steady = roles <= (set() if self.has_channels else {MOTOR})  # in what rows ask
        self.is_curved = not self.plain[self.shared].all()
        first, _, self.turns = model.curved[:, slice(*bounds[BOUNDS.angle])].copy()
        self.hands = first - self.projections.start + np.arange(2)[:, None]
        self.other_rates = 2 * self.hands[::-1]
        self.loops = bool(has_loops(model, g))
        self.strictness = model.row[ROW.strictness, self.rows].copy()
        self.least_padding = ROUNDING * model.row[ROW.give, self.rows]
        pattern = np.bincount(self.gradient_slot, None, self.count * len(self.lightness))
        pattern = pattern.reshape(self.count, -1)
        self.solver = SmallSolve(pattern, self.lightness, model.band_width - 1)
        self.ends = np.searchsorted(self.nodes, model.row_index[ROW_INDEX.b, self.rows])
        self.inverse_mass = self.lightness.reshape(-1, 6)[: self.size, :3].copy()
        self.motion = _Motion(nodes, self.size)
        self.speeds, self.rates = _Rates(nodes, self.size), _Rates(nodes, self.size)
        self.frames, self.spins = np.zeros((nodes, 7, 3)), np.ones((nodes, 4))
        self.frames[:, 4:] = np.eye(3)
        self.axes, self.flat_axes = self.frames[:, None, :3], self.frames.reshape(-1, 21)[:, :9]
        self.moving = np.zeros((nodes, 4, 9))  # the frames' rows, each with two derivatives

    def _read_inputs(self, model: Model, work: Work) -> None:
        g, n = self.g, self.size
        if self.is_guided:
            place_guides(model, work, g, g + 1)
            accelerate_guides(model, work, g, g + 1)
        self.motion.all[n:], self.rates.all[n:] = work.node.take(self.anchors, 1).T, 0.0
        self.gravity = model.island[ISLAND.gravity : ISLAND.gravity + 3, g] * self.mobility

    def _place(self, now: Array) -> Array:
        """Returns the nodes' principal axes, over and times the roots of their moments."""
        motion, speeds = self.motion, self.speeds
        motion.state[:] = now[self.state]
        products = (motion.turn_column * motion.turn_row).reshape(-1, 16).dot(AXES)
        square = products[:, 9:]
        np.divide(products[:, :9], square, self.flat_axes)
        np.divide(motion.turn, np.sqrt(square), motion.turn)
        self.frames[:, 3], speeds.linear[:] = motion.position, motion.velocity
        roots = self.roots @ self.axes
        np.matmul(roots[:, 0], motion.spin_column, speeds.angular_column)
        return roots

    def _measure(self, model: Model, work: Work, now: Array, found: Array, afresh: bool) -> Array:
        """Returns the dense Jacobian."""
        a, b = self.frames.take(self.pairs[0], 0), self.frames.take(self.pairs[1], 0)
        way = b[:, 3]
        way -= a[:, 3]
        outputs = self.outputs @ (a[:, :3] @ b.swapaxes(1, 2)).reshape(-1, 21, 1)
        weight = self.gradient_weight
        raw = np.subtract(outputs.take(self.raw), self.heights, found[PROJECTED.raw])
        if self.is_curved or afresh:
            raw = np.multiply(raw, self.plain, found[PROJECTED.value])
            find_coordinates(model, work, self.g, self.g + 1, work.node, now)
            weight = weight * found[PROJECTED.partial].take(self.shared)
        np.subtract(self.sums.dot(raw), self.offset, work.solve[SOLVE.error, self.rows])
        parts, size = (outputs.take(self.gradient) * weight).ravel(), len(self.lightness)
        return np.bincount(self.gradient_slot, parts, self.count * size).reshape(-1, size)

    def _engage(self, model: Model, work: Work, solve: Array, afresh: bool) -> None:
        if self.is_steady and not afresh:  # all is as at the start of the step
            np.multiply(solve[SOLVE.error], self.strictness, solve[SOLVE.gap])
            return
        solve[SOLVE.give] = model.row[ROW.give, self.rows]
        engage_rows(model, work, self.g, self.g + 1)
        self.padding, self.wanted = solve[SOLVE.padding] + self.least_padding, -solve[SOLVE.bias]

    def _biases(
        self, model: Model, work: Work, found: Array, slope: Array, keeps: bool
    ) -> tuple[Array, Array]:
        """Returns the rows' biases, and the matrices that cross each node's spin with a row."""
        spins, moving = self.spins, self.moving
        derivatives = (spins[:, :, None] * spins[:, None]).reshape(-1, 16).dot(DERIVATIVES)
        derivatives = derivatives.reshape(-1, 3, 9)
        np.matmul(self.frames[:, :3], derivatives, moving[:, :3])
        moving[:, 3, :3], moving[:, 3, 3:6] = self.motion.position, self.motion.velocity
        vectors, count = self.vectors.dot(moving.reshape(-1, 9)), len(self.raw)
        rates = vectors[:count].dot(LEIBNIZ).reshape(count, 2, 9) @ vectors[count:, :, None]
        bends = rates[:, 1, 0]
        if self.is_curved or keeps:
            found[PROJECTED.rate : PROJECTED.bend + 1] = rates.T
            find_curvatures(model, work, self.g, self.g + 1, slope)
            bends = bends * found[PROJECTED.partial] + found[PROJECTED.curvature]
        elif len(self.turns):  # of hinges, whose hands stay on the unit circle
            turning = found[PROJECTED.raw].take(self.hands) * rates.take(self.other_rates)
            slope[self.turns] = turning[0] - turning[1]
        return self.sums.dot(bends), derivatives[: self.size, :, 3:6]

    def _push(self, model: Model, work: Work, now: Array, slope: Array) -> Array:
        """The wrench (bodies, 6) of all but the rows."""
        wrench = work.wrench[:, self.bodies]
        work.node[:, self.bodies] = self.motion.of_bodies
        wrench.fill(0.0)
        if self.has_links:
            pull_links(model, work, self.g, self.g + 1, now, slope)
        push_bodies(model, work, self.g, self.g + 1)
        return wrench.T

    def _keep_ends(self, model: Model, work: Work, jacobian: Array, roots: Array) -> None:
        """Write the Jacobian at the ends B, by which reactions are read, in world axes."""
        own = jacobian.reshape(self.count, -1, 6)[np.arange(self.count), self.ends]
        kept = work.jacobian[:6, model.row.shape[1] :][:, self.rows].T
        kept[:, :3], kept[:, None, 3:] = own[:, :3], own[:, None, 3:] @ roots[self.ends, 1]

    def evaluate(self, model: Model, work: Work, now: Array, slope: Array, purpose: int) -> bool:
        """False if a body is not free yet, which leaves the rig to the general form.

        A stage keeps what is constant through its step from the closing that the step began with.
        """
        g, n, solver, passes = self.g, self.size, self.solver, model.passes
        motion, speeds, rates = self.motion, self.speeds, self.rates
        solve, found = work.solve[:, self.rows], work.projected[:, self.projections]
        afresh = purpose != STAGE
        if self.has_channels:
            play_channels(model, work, g, g + 1)
        if (self.may_wait or purpose == READING) and not model.body[BODY.free, self.bodies].all():
            return False
        if afresh or self.has_channels:
            self._read_inputs(model, work)
        roots = self._place(now)
        jacobian = self._measure(model, work, now, found, afresh)
        self._engage(model, work, solve, afresh)
        solver.factorise(jacobian, self.padding, solve[SOLVE.loop_padding] if self.loops else None)
        impulses = solver.enforce(speeds.flat, self.wanted, passes)
        if self.has_modes:
            solve[SOLVE.multiplier], solve[SOLVE.rate] = impulses, jacobian.dot(speeds.flat)
            read_unlocked(model, work, g, g + 1)
        turning = speeds.angular_row @ roots  # each node's spin and momentum
        motion.velocity[:] = speeds.linear
        motion.spin[:] = self.spins[:, 1:] = turning[:, 0, 0]
        biases, crossing = self._biases(model, work, found, slope, purpose == READING)

        wrench, gyroscopic = self._push(model, work, now, slope), turning[:n, 1] @ crossing
        np.add(wrench[:, :3] * self.inverse_mass, self.gravity, rates.body_linear)
        torque = wrench[:, None, 3:] - gyroscopic
        np.matmul(roots[:n, 0], torque.swapaxes(1, 2), rates.body_column)
        if self.is_guided:
            rates.all[n:] = work.change.take(self.anchors, 1).T
            rates.angular_column[n:] = roots[n:, 0] @ rates.angular_column[n:]
        if self.has_modes:
            solver.push(rates.flat, solve[SOLVE.force])
            held = solver.enforce(rates.flat, solve[SOLVE.acceleration] - biases, passes)
            np.add(solve[SOLVE.force], held, solve[SOLVE.multiplier])
        else:
            solve[SOLVE.multiplier] = solver.enforce(rates.flat, -biases, passes)

        own, turn = slope[self.state].reshape(n, MOTION_ROWS), now[self.state].reshape(n, -1, 1)
        products = turn[:, MOTION.orientation : MOTION.velocity] * turning[:n, 0]
        own[:, : MOTION.orientation] = speeds.body_linear
        own[:, MOTION.orientation : MOTION.velocity] = products.reshape(n, 12).dot(TURNING)
        own[:, MOTION.velocity : MOTION.spin] = rates.body_linear
        own[:, None, MOTION.spin :] = rates.body_row @ roots[:n, 1] + gyroscopic
        if purpose == READING:
            self._keep_ends(model, work, jacobian, roots)
        elif purpose == CLOSING:
            way = np.zeros_like(rates.all)
            solver.enforce(way.ravel(), -solve[SOLVE.gap] / (self.strictness + TINY), passes)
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

"""A scene held at time 0, whose forces and rows can be read at any pose and velocity."""

import math
from typing import NamedTuple

import numpy as np

from ..constraints.coordinates import keep_turns
from ..constraints.readings import rows_at
from ..constraints.roles import is_spring
from ..constraints.row_algebra import inertia_of
from ..kernels.primitives import Array
from ..laws.joints import spring_force
from ..laws.rotation import momentum_of
from ..laws.vectors import multiply, normalise, turn_by
from ..model.tables import (
    BODY,
    ISLAND,
    LINK,
    LINK_INDEX,
    MOTION,
    READING,
    TURNS,
)
from ..runners.equations import Equations
from ..scene.description import Body
from ..scene.rows import CORD, MOTOR
from ..scene.scene import Scene, items_of, parts_of
from ..steppers.dynamics import apply_forces


class Reading(NamedTuple):
    wrench: Array  # (bodies, 6): force and torque, with those of springs but of no other rows
    gap: Array  # (rows,)
    entries: Array  # (entries, 6): the Jacobian of `Probe.entry_row` for `Probe.entry_node`
    length: Array  # (links,)


class SeriesArms(NamedTuple):
    """The links that have a spring and a damper in series. At rest those carry nothing."""

    links: Array
    stiffness: Array
    relaxation: Array  # stiffness over damping, in 1/s


def moved(pose: Array, step: Array) -> Array:
    """Poses (n, 7) after shifts and turns (n, 6) in world axes."""
    turned = normalise(multiply(turn_by(tuple(step[:, 3:].T)), tuple(pose[:, 3:].T)))
    return np.column_stack([pose[:, :3] + step[:, :3], *turned])


class Probe:
    """Nodes are the bodies, then each rig's anchors. A body that waits counts as released."""

    def __init__(self, scene: Scene, held: set[Body]) -> None:
        self._equations = equations = Equations(scene)
        self._vector = equations.at_rest()
        self._slope = equations.slope(self._vector)
        model, layout = equations.model, equations.layout
        self._turns = model.uses.turns
        self._model = model._replace(uses=model.uses._replace(turns=True))
        self.bodies, self.nodes = layout.bodies, [*layout.bodies, *layout.anchors]
        self.rig = layout.node_island
        self.start = equations.work.node[: MOTION.velocity, : len(self.nodes)].T.copy()
        free = np.array([b.release_time != math.inf and b not in held for b in self.bodies], bool)
        released = equations.start[equations.entries[: MOTION.velocity]].T
        self.start[: len(free)][free] = released[free]
        model.body[BODY.free], self.mass = free, model.body[BODY.mass]
        shifts = model.body[BODY.mobility : BODY.mobility + 3].T > 0
        self.movable = np.hstack([shifts, np.ones_like(shifts)]) & free[:, None]
        self.link_ends = model.link_index[[LINK_INDEX.a, LINK_INDEX.b]].T
        self._read_rows()
        self._take_series_arms()
        self._let_loose_rigs_fall(scene, free)
        self.size = self._sizes()[self.rig]
        self.span = self._spans()

    def _read_rows(self) -> None:
        rows = rows_at(self._model, self._equations.work, self._vector)
        self.entry_row, self.entry_node = rows.end_row, rows.end_node
        self.least, self.most = np.where(is_spring(rows.role), 0.0, [rows.least, rows.greatest])

    def _take_series_arms(self) -> None:
        link = self._model.link
        links = np.flatnonzero(link[LINK.series_stiffness] * link[LINK.enabled])
        stiffness, damping = link[LINK.series_stiffness, links], link[LINK.series_damping, links]
        self.arms = SeriesArms(links, stiffness, stiffness / np.maximum(damping, 1e-100))
        link[[LINK.series_stiffness, LINK.rest_rate]] = 0.0

    def _let_loose_rigs_fall(self, scene: Scene, free: Array) -> None:
        """A rig that nothing holds is seen from a frame that falls with it."""
        described, bound = set(items_of(scene)), set(self.rig[: len(free)][~free].tolist())
        for g, island in enumerate(self._equations.layout.islands):
            ties = [tie for tie in (*island.links, *island.joints) if tie in described]
            if g not in bound and all(isinstance(e, Body) for t in ties for e in parts_of(t)):
                self._model.island[ISLAND.gravity : ISLAND.gravity + 3, g] = 0.0

    def _sizes(self) -> Array:
        """For each rig, a length over which its forces change direction."""
        model, reading = self._model, self.read(self.start)
        linear, angular = np.linalg.norm(reading.entries.reshape(-1, 2, 3), axis=2).T
        on_body, spans = self.entry_node < len(self.bodies), model.link[LINK.twist] == 0
        lengths = np.concatenate([np.abs(reading.length) * spans, angular * (linear > 0) * on_body])
        rigs = self.rig[np.concatenate([self.link_ends[:, 0], self.entry_node])]
        sizes = np.full(len(self._equations.layout.islands), 1e-9)
        np.maximum.at(sizes, self.rig[: len(self.bodies)], model.body[BODY.radius])
        long = lengths > 1e-4 * sizes[rigs]
        for g in np.unique(rigs[long]):
            sizes[g] = np.median(lengths[long & (rigs == g)])
        return sizes

    def _spans(self) -> Array:
        """For each body, the width of its whole rig."""
        rig, places = self.rig[: len(self.bodies)], self.start[: len(self.bodies), :3]
        low, high = np.full((2, rig.max() + 1, 3), [[[np.inf]], [[-np.inf]]])
        np.minimum.at(low, rig, places)
        np.maximum.at(high, rig, places)
        return np.maximum((high - low)[rig].max(axis=1), self.size[: len(rig)])

    def groups(self) -> list[list[int]]:
        """Sets of nodes, each of whose forces may depend on all the others."""
        of_row: dict[int, list[int]] = {}
        for row, node in zip(self.entry_row.tolist(), self.entry_node.tolist(), strict=True):
            of_row.setdefault(row, []).append(node)
        first = int(np.searchsorted(self.rig[: len(self.bodies)], self._model.attracting_island))
        attracting = list(range(first, first + self._model.attracting_count))
        return [*self.link_ends.tolist(), *of_row.values(), attracting]

    def posed_axes(self) -> range:
        """Those of a body's six axes on which any force depends."""
        return range(6 if self._turns else 3)

    def mass_matrices(self, pose: Array) -> Array:
        """(bodies, 6, 6), in world axes."""
        count = len(self.bodies)
        matrices, turn = np.eye(6) * self.mass[:, None, None], tuple(pose[:count, 3:].T)
        inertia = inertia_of(self._model.body, slice(None))
        for i, axis in enumerate(np.eye(3).tolist()):
            matrices[:, 3:, 3 + i] = np.transpose(momentum_of(turn, tuple(axis), inertia))
        return matrices

    def read(self, pose: Array, velocity: Array | float = 0.0) -> Reading:
        """`pose` is (nodes, 7), and `velocity` with spin is (nodes, 6)."""
        model, work, count = self._model, self._equations.work, len(self.nodes)
        work.node[: MOTION.velocity, :count] = pose.T
        work.node[MOTION.velocity :, :count] = np.transpose(velocity)
        work.wrench[:] = 0.0
        islands = len(self._equations.layout.islands)
        apply_forces(model, work, 0, islands, self._vector, self._slope)
        wrench = self._slope[self._equations.entries[MOTION.velocity :]].T
        wrench[:, :3] *= self.mass[:, None]
        rows = rows_at(model, work, self._vector)
        speeds = work.node[MOTION.velocity :, rows.end_node].T
        rates = np.bincount(rows.end_row, (rows.jacobian * speeds).sum(axis=1), len(rows.gap))
        springs = spring_force(rows.gap, rates, rows.stiffness, rows.damping, rows.role == CORD)
        gap = np.where(is_spring(rows.role) | (rows.role == MOTOR), 0.0, rows.gap)
        reading = Reading(wrench, gap, rows.jacobian, work.reading[READING.length].copy())
        return reading._replace(wrench=self.net(reading, springs)) if springs.any() else reading

    def keep(self, pose: Array) -> Reading:
        """Read a pose, and count whole turns from it from now on."""
        reading, twists = self.read(pose), np.flatnonzero(self._model.link[LINK.twist])
        self._vector[self._model.link_index[LINK_INDEX.memory, twists] + TURNS] = reading.length[
            twists
        ]
        islands = len(self._equations.layout.islands)
        keep_turns(self._model, self._equations.work, 0, islands, self._vector)
        return reading

    def net(self, reading: Reading, forces: Array) -> Array:
        """The wrench (bodies, 6) on each body while the rows carry these forces."""
        wrench = np.zeros((len(self.nodes), 6))
        np.add.at(wrench, self.entry_node, reading.entries * forces[self.entry_row, None])
        return reading.wrench + wrench[: len(self.bodies)]

    def jacobian(self, reading: Reading) -> Array:
        """(rows, nodes, 6)."""
        dense = np.zeros((len(reading.gap), len(self.nodes), 6))
        np.add.at(dense, (self.entry_row, self.entry_node), reading.entries)
        return dense

"""What can be read off a run at one instant."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..constraints.readings import spring_energy
from ..constraints.row_algebra import inertia_of
from ..forces.links import stored_energy
from ..kernels.primitives import Array
from ..laws.forces import inverse_distance
from ..laws.rotation import momentum_of
from ..model.packing import Layout
from ..model.tables import BODY, BODY_INDEX, GUIDE, ISLAND, MOTION, Model, Work
from ..scene.description import Item


class Snapshot(NamedTuple):
    """One instant. Rows follow `Simulation.row`."""

    position: Array
    orientation: Array
    velocity: Array
    angular_velocity: Array
    acceleration: Array  # on fixed steps, the mean over one; so is the next
    contact_force: Array
    length: Array
    tension: Array
    broken: Array
    reaction_force: Array
    reaction_torque: Array
    travel: Array  # of a joint; of a rope, its length
    travel_rate: Array
    motor_force: Array  # of a joint; of a rope, its tension


NODES, LINKS, JOINTS = range(3)
SUBJECTS = Snapshot(*[NODES] * 6, *[LINKS] * 3, *[JOINTS] * 5)
"""What the rows of each field stand for."""


class Record:
    """Snapshots at many times. Like the model's tables, it has a column for each subject."""

    def __init__(self, sample: Snapshot, count: int, collides: bool) -> None:
        """In one block, which the system hands over far sooner than many small ones."""
        fields = {name: a.T for name, a in sample._asdict().items()}
        kept = [n for n, a in fields.items() if a.size and (collides or n != "contact_force")]
        kinds = [(name, fields[name].dtype, fields[name].shape) for name in kept]
        block = np.empty(count, np.dtype(kinds, align=True))
        self._kept = [(Snapshot._fields.index(name), block[name]) for name in kept]
        self._tables = {
            name: block[name] if name in kept else np.broadcast_to(0.0, (count, *a.shape))
            for name, a in fields.items()
        }

    def write(self, i: int, snapshot: Snapshot) -> None:
        for field, table in self._kept:
            table[i] = snapshot[field].T

    def read(self, field: str, row: int) -> Array:
        """One subject's values, with a row for each time."""
        return self._tables[field][..., row].copy()


def subjects_of(layout: Layout) -> tuple[Sequence[Item], ...]:
    return [*layout.bodies, *layout.anchors], layout.links, layout.joints


def joined(parts: list[Snapshot]) -> Snapshot:
    return parts[0] if len(parts) == 1 else Snapshot(*map(np.concatenate, zip(*parts, strict=True)))


def accelerations(model: Model, nodes: int, of_bodies: Array) -> Array:
    """(nodes, 3) at the last observation: as given for free bodies, else as their tracks say."""
    found = np.zeros((3, nodes)).T
    found[: len(of_bodies)] = of_bodies
    if len(model.guide_node):
        held = model.guide[GUIDE.free] == 0.0
        found[model.guide_node[held]] = model.guide[GUIDE.acceleration :][:3, held].T
    return found


def energy(model: Model, work: Work) -> tuple[float, float]:
    """Kinetic and potential energy at the last observation. Loads have no potential."""
    mass = model.body[BODY.mass]
    node = work.node[:, : len(mass)]
    position, velocity = node[: MOTION.orientation], node[MOTION.velocity : MOTION.spin]
    turn, spin = tuple(node[MOTION.orientation : MOTION.velocity]), tuple(node[MOTION.spin :])
    momentum = np.array(momentum_of(turn, spin, inertia_of(model.body, slice(None))))
    kinetic = 0.5 * (np.sum(mass * velocity**2) + np.sum(momentum * node[MOTION.spin :]))
    gravity = model.island[ISLAND.gravity : ISLAND.gravity + 3]
    island = model.body_index[BODY_INDEX.island]
    potential = stored_energy(model, work, work.vector) + spring_energy(model, work)
    potential -= np.sum(mass * gravity[:, island] * position)
    if (g := model.attracting_island) >= 0:
        first = int(np.searchsorted(island, g))
        strength, softening = model.island[[ISLAND.attraction, ISLAND.softening], g]
        for i in range(first + 1, first + model.attracting_count):
            squares = ((position[:, first:i] - position[:, i, None]) ** 2).sum(axis=0)
            nearness = inverse_distance(squares, softening)
            potential -= strength * mass[i] * (mass[first:i] @ nearness)
    return float(kinetic), float(potential)

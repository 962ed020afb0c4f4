"""A run that can be paused, copied and resumed."""

from typing import NamedTuple

import numpy as np

from . import backends, checks
from .description import Anchor, Body, Link
from .errors import SceneError
from .failures import Failure, find_failures, mark_unstable
from .joint_forces import inertia_of, reactions
from .joints import Joint
from .lanes import Array
from .laws.forces import inverse_distance
from .laws.rotation import momentum_of
from .link_forces import stored_energy
from .packing import make_work, pack
from .scene import Scene
from .settle import settle
from .start import start
from .steppers.precise import DEFAULT_TOLERANCE
from .tables import BODY, BODY_INDEX, ISLAND, MOTION, READING, State


class Snapshot(NamedTuple):
    """One instant. Rows follow `Simulation.row`; bodies come first, then anchors."""

    position: Array
    orientation: Array
    velocity: Array
    angular_velocity: Array
    length: Array
    tension: Array
    broken: Array
    reaction_force: Array
    reaction_torque: Array


def copy_state(state: State) -> State:
    return State(*(array.copy() for array in state))


class Simulation:
    """Steps states of one scene. A state also fits a scene that differs only in longer tracks."""

    def __init__(
        self,
        scene: Scene,
        tolerance: float | None = None,
        steps_per_second: float | None = None,
        backend: str | None = None,
    ) -> None:
        if not isinstance(scene, Scene):
            checks.refuse("simulate", "scene", "a Scene", scene)
        if tolerance is not None and not 0 < checks.scalar("simulate", "tolerance", tolerance) < 1:
            checks.refuse("simulate", "tolerance", "between 0 and 1", tolerance)
        if steps_per_second is not None:
            checks.positive("simulate", "steps_per_second", steps_per_second)
        scene.check()
        self.backend = backends.load(backend or backends.backend())
        self._settle = scene.settle
        self._model, self._layout = pack(
            scene, float(tolerance or DEFAULT_TOLERANCE), float(steps_per_second or 0.0)
        )
        self._work = make_work(self._model, self._layout)
        self._unsettled = start(self._model, self._layout, self._work)
        nodes = [*self._layout.bodies, *self._layout.anchors]
        self._rows = {
            item: n
            for items in (nodes, self._layout.links, self._layout.joints)
            for n, item in enumerate(items)
        }

    def row(self, item: Body | Anchor | Link | Joint) -> int:
        if item not in self._rows:
            raise SceneError(f"{item} was not in the scene that was simulated.")
        return self._rows[item]

    def first_state(self) -> State:
        state = copy_state(self._unsettled)
        if self._settle:
            settle(self._model, state, self._work, self.backend)
        if self._model.steps_per_second:
            self.observe(state, 0.0)
            mark_unstable(self._model, self._layout, state)
        return state

    def advance(self, state: State, time: float, most_steps: int) -> bool:
        """Step towards `time`, and say whether it was reached. Pausing changes nothing."""
        return self.backend.advance(self._model, state, self._work, float(time), most_steps)

    def failures(self, state: State, time: float) -> list[Failure]:
        """The islands that stopped short of `time`."""
        return find_failures(self._model, self._layout, state, time)

    def observe(self, state: State, time: float) -> Snapshot:
        """The scene at the time that `state` was last advanced to."""
        work = self._work
        self.backend.observe(self._model, state, work, 0, len(self._layout.islands), float(time))
        node, reading = work.node.T.copy(), work.reading
        return Snapshot(
            node[:, : MOTION.orientation],
            node[:, MOTION.orientation : MOTION.velocity],
            node[:, MOTION.velocity : MOTION.spin],
            node[:, MOTION.spin :],
            reading[READING.length].copy(),
            reading[READING.tension].copy(),
            reading[READING.intact] == 0.0,
            *reactions(self._model, work, len(self._layout.joints)),
        )

    def energy(self) -> tuple[float, float]:
        """Kinetic and potential energy at the last observation. Loads have no potential."""
        model, work = self._model, self._work
        mass = model.body[BODY.mass]
        node = work.node[:, : len(mass)]
        position, velocity = node[: MOTION.orientation], node[MOTION.velocity : MOTION.spin]
        turn, spin = tuple(node[MOTION.orientation : MOTION.velocity]), tuple(node[MOTION.spin :])
        momentum = np.array(momentum_of(turn, spin, inertia_of(model.body, slice(None))))
        kinetic = 0.5 * (np.sum(mass * velocity**2) + np.sum(momentum * node[MOTION.spin :]))
        gravity = model.island[ISLAND.gravity : ISLAND.gravity + 3]
        island = model.body_index[BODY_INDEX.island]
        potential = stored_energy(model, work, work.vector)
        potential -= np.sum(mass * gravity[:, island] * position)
        if (g := model.attracting_island) >= 0:
            first = int(np.searchsorted(island, g))
            strength, softening = model.island[[ISLAND.attraction, ISLAND.softening], g]
            for i in range(first + 1, first + model.attracting_count):
                squares = ((position[:, first:i] - position[:, i, None]) ** 2).sum(axis=0)
                nearness = inverse_distance(squares, softening)
                potential -= strength * mass[i] * (mass[first:i] @ nearness)
        return float(kinetic), float(potential)

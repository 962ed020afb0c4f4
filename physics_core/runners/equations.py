"""A scene's equations of motion, to be asked at any state. Contacts take no part."""

from typing import NamedTuple

import numpy as np

from ..backends import PLAIN
from ..constraints.row_algebra import inertia_of
from ..errors import SceneError
from ..kernels.primitives import Array
from ..laws.rotation import momentum_of, spin_of
from ..laws.vectors import cross, subtract
from ..model.packing import body_entries, make_work, pack
from ..model.tables import BODY, CLOCK, LINK, MOTION, READING
from ..scene.description import Link
from ..scene.scene import Scene
from ..steppers.precise.error_control import DEFAULT_TOLERANCE
from .start import start

_HELD = 1e-14  # a link that moves this much less than it would move all bodies together is held


class Dynamics(NamedTuple):
    """Rows follow `Equations.layout.bodies`. Forces and torques are net, with those of joints."""

    force: Array
    torque: Array  # about the centre of mass
    acceleration: Array
    angular_acceleration: Array


class Equations:
    """A state is a vector like `start`. `entries` (13, bodies) says where each body is in it."""

    def __init__(self, scene: Scene) -> None:
        scene.check()
        self.model, self.layout = pack(scene, DEFAULT_TOLERANCE, 0.0)
        self.work = make_work(self.model, self.layout)
        self.state = start(self.model, self.layout, self.work)
        self.start, self.entries = self.state.vector.copy(), body_entries(self.model)

    def slope(self, vector: Array, time: float = 0.0) -> Array:
        """The rate of change of a state. `work` is left with its nodes and link readings."""
        self.state.dense[0], self.state.clock[[CLOCK.start, CLOCK.end]] = vector, time
        PLAIN.observe(self.model, self.state, self.work, 0, len(self.layout.islands), time)
        return self.work.stages[0].copy()

    def _turned(self, torque: Array) -> Array:
        """I⁻¹·τ, with the bodies as they were last placed."""
        turn = tuple(self.work.node[MOTION.orientation : MOTION.velocity, : torque.shape[1]])
        return np.array(spin_of(turn, tuple(torque), inertia_of(self.model.body, slice(None))))

    def at(self, vector: Array, time: float = 0.0) -> Dynamics:
        rates = self.slope(vector, time)[self.entries]
        acceleration, torque = rates[MOTION.velocity : MOTION.spin], rates[MOTION.spin :]
        node = self.work.node[:, : rates.shape[1]]
        turn, spin = tuple(node[MOTION.orientation : MOTION.velocity]), tuple(node[MOTION.spin :])
        momentum = momentum_of(turn, spin, inertia_of(self.model.body, slice(None)))
        turning = self._turned(np.array(subtract(tuple(torque), cross(spin, momentum))))
        force = self.model.body[BODY.mass] * acceleration
        return Dynamics(force.T, torque.T, acceleration.T, turning.T)

    def at_rest(self) -> Array:
        """The start pose without its velocities."""
        vector = self.start.copy()
        vector[self.entries[MOTION.velocity :]] = 0.0
        return vector

    def column(self, link: Link) -> int:
        if link not in self.layout.links:
            raise SceneError(f"{link} is not in the scene.")
        return self.layout.links.index(link)

    def effect_of_tension(self, i: int) -> Array:
        """What one newton in a link adds to the rates of the bodies (13, bodies), at rest."""
        model, rest = self.model, self.at_rest()
        table, rates, tensions = model.link.copy(), [], []
        table[[LINK.enabled, LINK.pull_only], i] = 1.0, 0.0
        self.model = model._replace(link=table, uses=model.uses._replace(extras=True))
        try:
            for preload in (0.0, 1.0):
                table[LINK.preload, i] = preload
                rates.append(self.slope(rest)[self.entries])
                tensions.append(self.work.reading[READING.tension, i])
        finally:
            self.model = model
        return (rates[1] - rates[0]) / (tensions[1] - tensions[0])

    def moved_mass(self, link: Link) -> float:
        """The mass that a link moves at the start pose, through its joints and levers.

        For a torsion link it is a moment of inertia. It is infinite if the link can move nothing.
        """
        effect = self.effect_of_tension(self.column(link))
        acceleration, torque = effect[MOTION.velocity : MOTION.spin], effect[MOTION.spin :]
        mass = self.model.body[BODY.mass]
        mobility = np.sum(mass * acceleration**2) + np.sum(torque * self._turned(torque))
        return float(1.0 / mobility) if mobility * mass.sum() > _HELD else np.inf

"""Running a scene from start to finish."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from .errors import AccuracyWarning, SimulationError
from .kernels.primitives import Array
from .runners.simulation import RunState, Simulation, copy_state
from .runners.snapshot import Record, Snapshot
from .scene import checks
from .scene.description import WORLD, Anchor, Body, Item, Link
from .scene.joints import Joint
from .scene.ropes import Rope
from .scene.scene import Scene

_STEPS_PER_CALL = 500  # compiled code cannot be interrupted, so it returns now and then


class Motion:
    """The result of `simulate`. Every method gives one row per time, in world axes and SI units."""

    def __init__(self, simulation: Simulation, times: Array) -> None:
        self.times = times
        self._simulation = simulation
        state = simulation.first_state()
        self._first_state = copy_state(state)
        self._record = Record(simulation.observe(state, 0.0), len(times), simulation.collides)
        # Beside NumPy's steps of contacts energy costs little, and a second run would cost much.
        is_slow = simulation.collides and simulation.backend.name == "numpy"
        self._energies: Array = np.empty(len(times)) if is_slow else None
        for i, time in enumerate(times.tolist()):
            self._record.write(i, self._reach(state, time))
            if is_slow:
                self._energies[i] = sum(simulation.energy())
        self._smoothed = set(simulation.smoothed(state))
        for inaccuracy in simulation.warnings(state):
            warnings.warn(str(inaccuracy), AccuracyWarning, stacklevel=3)

    def _reach(self, state: RunState, time: float) -> Snapshot:
        while not self._simulation.advance(state, time, _STEPS_PER_CALL):
            pass
        for failure in self._simulation.failures(state, time):
            raise SimulationError(str(failure))
        return self._simulation.observe(state, time)

    def _of_node(self, field: str, body: Body | Anchor) -> Array:
        if not isinstance(body, Body | Anchor):
            checks.refuse("Motion", f"the argument of {field}", "a Body or an Anchor", body)
        if body is WORLD:
            return np.tile(getattr(WORLD, field, (0.0, 0.0, 0.0)), (len(self.times), 1))
        return self._record.read(field, self._simulation.row(body))

    def _of(self, kind: type, field: str, item: Item) -> Array:
        if not isinstance(item, kind):
            checks.refuse("Motion", f"the argument of {field}", f"a {kind.__name__}", item)
        return self._record.read(field, self._simulation.row(item))

    def position(self, body: Body | Anchor) -> Array:
        """Of the centre of mass, (times, 3)."""
        return self._of_node("position", body)

    def orientation(self, body: Body | Anchor) -> Array:
        """Unit quaternions, (times, 4)."""
        return self._of_node("orientation", body)

    def velocity(self, body: Body | Anchor) -> Array:
        return self._of_node("velocity", body)

    def angular_velocity(self, body: Body | Anchor) -> Array:
        return self._of_node("angular_velocity", body)

    def acceleration(self, body: Body | Anchor) -> Array:
        """Of the centre of mass. While the body is on fixed steps, the mean over one step."""
        return self._of_node("acceleration", body)

    def contact_force(self, body: Body) -> Array:
        """The sum of what its contacts exert on the body, as the mean over one step."""
        return self._of(Body, "contact_force", body)

    def length(self, link: Link | Rope) -> Array:
        """A rope's is that of its path, which is below its rest length while it is slack."""
        if isinstance(link, Rope):
            return self._of(Rope, "travel", link)
        return self._of(Link, "length", link)

    def tension(self, link: Link | Rope) -> Array:
        """Positive when the link pulls its ends together."""
        if isinstance(link, Rope):
            return self._of(Rope, "motor_force", link)
        return self._of(Link, "tension", link)

    def broken(self, link: Link) -> Array:
        return self._of(Link, "broken", link)

    def is_smoothed(self, link: Link | Joint | Rope) -> bool:
        """Whether its spring was too stiff for its ringing to be resolved at some time."""
        self._simulation.row(link)
        return link in self._smoothed

    def reaction_force(self, joint: Joint) -> Array:
        """What the joint exerts on B. Redundant joints share a load in one of the possible ways."""
        return self._of(Joint, "reaction_force", joint)

    def reaction_torque(self, joint: Joint) -> Array:
        """On B, about the joint's point as B carries it."""
        return self._of(Joint, "reaction_torque", joint)

    def travel(self, joint: Joint) -> Array:
        """Of B against A from the start, with whole turns. 0 for a kind with no single travel."""
        return self._of(Joint, "travel", joint)

    def travel_rate(self, joint: Joint) -> Array:
        return self._of(Joint, "travel_rate", joint)

    def motor_force(self, joint: Joint) -> Array:
        """The force or torque of its motor on B, along the travel."""
        return self._of(Joint, "motor_force", joint)

    def energy(self) -> Array:
        """Kinetic energy plus the potential of gravity, attraction and links."""
        if self._energies is None:  # few callers want it, so it is found by running again
            state = copy_state(self._first_state)
            self._energies = np.empty(len(self.times))
            for i, time in enumerate(self.times.tolist()):
                self._reach(state, time)
                self._energies[i] = sum(self._simulation.energy())
        return self._energies.copy()


def simulate(
    scene: Scene,
    times: ArrayLike,
    *,
    tolerance: float | None = None,
    steps_per_second: float | None = None,
) -> Motion:
    """Run a scene from t = 0 and record it at `times`, which do not affect the motion.

    `tolerance` is the error allowed in one step. `steps_per_second` chooses fixed steps instead.
    """
    read = checks.rising("simulate", "times", times, strictly=False)
    if len(read) and read[0] < 0:
        checks.refuse("simulate", "times", "zero or later", float(read[0]))
    return Motion(Simulation(scene, tolerance, steps_per_second), read)

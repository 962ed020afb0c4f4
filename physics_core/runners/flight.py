"""Rigs that can collide, each on its own stepper while it touches nothing."""

import numpy as np

from ..kernels.primitives import Array
from ..model.islands import Island
from ..model.tables import BOUNDS, CLOCK
from ..scene.body_settings import BodySettings
from ..scene.description import Body
from ..scene.fields import Field
from ..scene.scene import Scene, items_of
from ..scene.settings import settings_of
from ..scene.track import Track
from ..steppers.precise.error_control import FIRST_STEP
from .columns import correspondence
from .stepping import IslandRunner, Method, Progress

_PARKED = -1.0  # in place of a failure: it takes no steps, and nothing is wrong
_OF_THE_START = ("velocity", "angular_velocity", "angular_momentum", "settles", "attracts")


def are_ballistic(scene: Scene, rigs: list[Island]) -> Array:
    """For each rig, whether it is one body on which nothing acts but a constant gravity."""
    acting = settings_of(BodySettings).items()
    idle = {name: s.default for name, s in acting if s.uses and name not in _OF_THE_START}
    if any(isinstance(item, Field) for item in items_of(scene)):
        idle["field_weight"] = 0.0
    is_even = not isinstance(scene.gravity, Track)

    def is_left_alone(body: Body) -> bool:
        return not body.release_time and all(getattr(body, name) == v for name, v in idle.items())

    return np.array(
        [
            is_even
            and not (rig.links or rig.joints or rig.loads or rig.attracting)
            and is_left_alone(rig.bodies[0])
            for rig in rigs
        ]
    )


class Flight(IslandRunner):
    """An island for each rig, and a last one that only plays the tracks of all anchors."""

    def __init__(
        self, scene: Scene, rigs: list[Island], contact: IslandRunner, method: Method
    ) -> None:
        super().__init__(scene, [*rigs, Island(anchors=contact.layout.islands[0].anchors)], method)
        self.match = correspondence(self.model, self.layout, contact.model, contact.layout)

    def parked(self) -> Progress:
        progress = self.unsettled()
        progress.state.clock[CLOCK.failure] = _PARKED
        progress.state.clock[CLOCK.end, -1] = np.inf
        return progress

    def park(self, progress: Progress, rigs: Array, time: float) -> None:
        """A rig that has failed by then keeps its record."""
        clock = progress.state.clock
        sound = rigs & ~self.has_failed(progress, time)
        clock[CLOCK.failure, sound] = _PARKED
        clock[CLOCK.rate, sound] = clock[CLOCK.damped, sound] = 0.0
        progress.regroup()

    def has_failed(self, progress: Progress, time: float) -> Array:
        clock = progress.state.clock
        return (clock[CLOCK.failure] > 0.0) & (clock[CLOCK.end] <= time)

    def launch(self, progress: Progress, rigs: Array, time: float) -> None:
        """Start some rigs afresh from what the state vector has for them."""
        state, bounds = progress.state, self.model.bounds
        own, rows = rigs[self.model.state_island], np.repeat(rigs, np.diff(bounds[BOUNDS.row]))
        state.dense[:, own] = 0.0
        state.dense[0, own] = state.vector[own]
        state.row_mode[rows] = self._start.row_mode[rows]
        fresh = np.zeros(len(state.clock))
        fresh[[CLOCK.start, CLOCK.end, CLOCK.next_step]] = time, time, FIRST_STEP
        state.clock[:, rigs] = fresh[:, None]
        self.choose_afresh(progress, rigs)

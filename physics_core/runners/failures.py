"""Why an island stopped or missed its accuracy, in words."""

from typing import NamedTuple

import numpy as np

from ..model.islands import Island
from ..model.packing import Layout
from ..model.tables import BOUNDS, CLOCK, DIVERGED, RESTLESS, TOO_STIFF, TORN, Model, State
from ..scene.description import Anchor, Body, Item
from ..scene.scene import Constraint, parts_of
from ..scene.track import Track

CAUSES = {
    TOO_STIFF: "its motion is too quick to follow. Lower the stiffness or damping of its links "
    "or joints, raise its mass, or ask for less accuracy",
    DIVERGED: "its motion diverged. Look for a force that grows without limit or, with fixed "
    "steps, raise the steps per second",
    RESTLESS: "it has no pose of rest to settle in. Hold it with a spring to an anchor, or turn "
    "settling off",
    TORN: "its joints cannot all hold. Keep its anchors within the mechanism's reach or, with "
    "fixed steps, raise the steps per second",
}
_LOCKED = ". Also check that no anchor drags a mechanism past its reach"
_COLLISION = ". If attracting bodies have met, raise the softening"


class Failure(NamedTuple):
    """`culprit` could not be followed past `time`, which stops all of `bodies` there."""

    culprit: Item
    time: float
    cause: str
    bodies: list[Body]

    def __str__(self) -> str:
        return f"{self.culprit} stopped at t = {self.time:.6g} s: {self.cause}."


class Inaccuracy(NamedTuple):
    """From `time` on the run missed its accuracy at `culprit`. The cause has the figure."""

    culprit: Item
    time: float
    cause: str

    def __str__(self) -> str:
        return f"{self.culprit} is inexact from t = {self.time:.6g} s: {self.cause}."


def dragging(island: Island) -> list[Constraint]:
    """The joints and ropes by which an animated anchor moves an island."""

    def moves(part: Item) -> bool:
        return isinstance(part, Anchor) and Track in (type(part.position), type(part.orientation))

    return [joint for joint in island.joints if any(map(moves, parts_of(joint)))]


def find_failures(model: Model, layout: Layout, state: State, before: float) -> list[Failure]:
    failures = []
    codes, times = state.clock[CLOCK.failure], state.clock[CLOCK.end]
    for g in np.flatnonzero((codes > 0) & ((times < before) | (codes == RESTLESS))).tolist():
        island = layout.islands[g]
        blame = state.blame[slice(*model.bounds[BOUNDS.body, g : g + 2])]
        culprit = island.bodies[int(blame.argmax())] if island.bodies else island.links[0]
        if codes[g] == TORN:
            culprit = max(dragging(island) or island.joints, key=lambda j: culprit in parts_of(j))
        cause = CAUSES[int(codes[g])] + (_COLLISION if island.attracting else "")
        cause += _LOCKED if island.joints and codes[g] == TOO_STIFF else ""
        failures.append(Failure(culprit, float(times[g]), cause, island.bodies))
    return failures

"""Why an island stopped, in words."""

from typing import NamedTuple

import numpy as np

from .description import Body, Item
from .packing import Layout
from .tables import (
    BODY,
    BOUNDS,
    CLOCK,
    DIVERGED,
    JOINTED,
    LINK,
    LINK_INDEX,
    RESTLESS,
    TOO_STIFF,
    TORN,
    UNSTABLE,
    Model,
    State,
)

_CAUSES = {
    TOO_STIFF: "its motion is too quick to follow. Lower the stiffness or damping of its links, "
    "raise its mass, or ask for less accuracy",
    DIVERGED: "its motion diverged. Look for a force that grows without limit or, with fixed "
    "steps, raise the steps per second",
    UNSTABLE: "a link is too stiff or too strongly damped for the fixed step. Raise the steps per "
    "second, or use automatic accuracy",
    RESTLESS: "it has no pose of rest to settle in. Hold it with a spring to an anchor, or turn "
    "settling off",
    TORN: "its joints cannot all hold. Keep its anchors within the mechanism's reach",
    JOINTED: "it is in a rig with joints, which cannot be settled. Turn settling off, and use "
    "damping with a pre-roll",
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


def find_failures(model: Model, layout: Layout, state: State, before: float) -> list[Failure]:
    failures = []
    codes, times = state.clock[CLOCK.failure], state.clock[CLOCK.end]
    for g in np.flatnonzero(
        (codes > 0) & ((times < before) | np.isin(codes, (RESTLESS, JOINTED)))
    ).tolist():
        island = layout.islands[g]
        blame = state.blame[slice(*model.bounds[BOUNDS.body, g : g + 2])]
        culprit = island.bodies[int(blame.argmax())] if island.bodies else island.links[0]
        cause = _CAUSES[int(codes[g])] + (_COLLISION if island.attracting else "")
        cause += _LOCKED if island.joints and codes[g] == TOO_STIFF else ""
        failures.append(Failure(culprit, float(times[g]), cause, island.bodies))
    return failures


def mark_unstable(model: Model, layout: Layout, state: State) -> None:
    """Stop islands that a fixed step h is sure to blow up: where h²·k/m + 2·h·c/m exceeds 4."""
    link, step = model.link, 1.0 / model.steps_per_second
    lightness = np.append(1.0 / model.body[BODY.mass], np.zeros(len(layout.anchors)))
    lightness[: len(layout.bodies)] *= model.body[BODY.free]
    ends = model.link_index[[LINK_INDEX.a, LINK_INDEX.b]]
    damping = np.minimum(link[LINK.damping], link[LINK.rebound_damping])
    growth = (step**2 * link[LINK.stiffness] + 2 * step * damping) * lightness[ends].sum(axis=0)
    always_acting = link[LINK.enabled] * (1 - link[LINK.twist]) * (1 - link[LINK.pull_only])
    for i in np.flatnonzero(growth * always_acting > 4).tolist():
        state.clock[CLOCK.failure, model.link_index[LINK_INDEX.island, i]] = UNSTABLE
        state.blame[max(ends[:, i], key=lightness.__getitem__)] = 1.0

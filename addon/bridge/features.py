"""How a package above the runtime takes part in reading, showing and baking a scene."""

from __future__ import annotations

import math
from collections.abc import Generator, Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ..problems import Problem

if TYPE_CHECKING:
    from ..engine import pc
    from .bodies import Figure
    from .plan import Plan
    from .survey import End, Survey


class Keys(NamedTuple):
    """What a bake writes for an object, or for one of its bones."""

    owner: Object
    bone: str  # empty for the object itself
    channels: dict[str, tuple[np.ndarray, np.ndarray]]  # "location": frames, and a row for each
    muted: tuple[str, ...] = ()  # a bone's constraints, whose effect the keys include


class Feature:
    """Each scene's session holds one instance of every class in `FEATURES`.

    The methods stand in the order of their calls. Frames are those of keyframes, and deadlines
    those of `time.monotonic`. A `Refusal` raised by any of them reaches the user.
    """

    def forget_objects(self) -> None:
        """Drop every reference to Blender's data, before a reading, an undo or a load."""

    def members(self, objects: list[Object]) -> Iterable[Object]:
        """Those of a scene's objects that take part. A scene with no member is not read on."""
        return ()

    def takes_over(self, members: list[Object]) -> Iterable[Object]:
        """Colliders that no body is to meet, and ties that are to pull on no body."""
        return ()

    def survey(self, scene: Scene, found: Survey) -> None:
        """Ask for what must be sampled, and note problems. Bodies and ties are known by now."""

    def anchor_pose(
        self, plan: Plan, end: End, point: np.ndarray, turning: bool
    ) -> dict[str, pc.Track] | None:
        """In place of `Values.pose`, for an end of a tie that this feature moves."""
        return None

    def amend(self, plan: Plan, figure: Figure) -> Figure:
        """A body as it was read from its own settings, before it joins the plan."""
        return figure

    def plan(self, scene: Scene, plan: Plan) -> None:
        """Add parts with `plan.add`. Called after each reading, and whenever the samples grow."""

    def signature(self) -> bytes:
        """Differs whenever what was given to the plan changes in a way that its items hide."""
        return b""

    def has_changed(self, scene: Scene) -> bool:
        """Asked at every frame: whether an edit that no setting reports needs a new reading."""
        return False

    def take_hint(self, scene: Scene, graph: Depsgraph) -> bool:
        """The same after Blender has evaluated something, for what is too slow to ask always."""
        return False

    def sample_ahead(self, scene: Scene, frame: float, deadline: float) -> bool:
        """While a window is idle. False if there is more to do."""
        return True

    def show(self, scene: Scene, frame: float, deadline: float = math.inf) -> bool:
        """Pose for a frame that the samples cover. False if the deadline came first."""
        return True

    def show_start(self, scene: Scene) -> None:
        """Take the simulated pose off: for saving, and when the simulation is off or refused."""

    def problems(self, until: float) -> list[Problem]:
        """What went wrong in running up to a frame."""
        return []

    def bake_owners(self, only_selected: bool) -> list[Object]:
        """The objects that `keys` will give keys to."""
        return []

    def keys(
        self, scene: Scene, frames: np.ndarray, only_selected: bool
    ) -> Generator[float, None, list[Keys]]:
        """Work out a bake and change nothing, yielding the share done now and then."""
        yield from ()
        return []

    def after_bake(self, scene: Scene) -> None:
        """The keys are on their owners."""

    def after_free_bake(self, scene: Scene) -> None:
        """The owners have their own animation back."""


FEATURES: list[type[Feature]] = []
"""A package appends its class in `register`, and removes it in `unregister`."""

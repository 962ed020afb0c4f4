"""One run of a scene's chains. Holds numbers only, so it outlives undo."""

from __future__ import annotations

import dataclasses
import math
from typing import NamedTuple

import numpy as np

from ..bridge.rotations import rotation_part, to_quaternions
from ..bridge.timeline import Timeline
from ..engine import chains, pc
from ..runtime import accelerator
from .carriers import Carried
from .poses import Grid


class Things(NamedTuple):
    chains: list[chains.Chain]
    scene: pc.Scene
    ties: list[chains.Tie]
    loads: list[chains.Load]
    timeline: Timeline
    worn: list[pc.Anchor]  # colliders that simulated bodies carry


class Swing:
    """About the animation alone."""

    def __init__(self, animation: chains.Animation, grid: Grid, things: Things) -> None:
        self.animation, self._grid, self._things = animation, grid, things
        self.run: chains.Run | None = None
        self._times: list[float] = []
        self._is_behind = False  # the run has not been given the latest tracks

    def follow(self, things: Things) -> None:
        """The same things, with longer tracks."""
        self._things, self._is_behind = things, True

    def _scene(self) -> pc.Scene:
        return self._things.scene

    def reach(self, place: float, deadline: float = math.inf) -> chains.Run | None:
        """The run, if it got as far as a place in time."""
        things, period = self._things, self._grid.period
        numbers = range(len(self._times), (period or max(math.floor(place), 0) + 1) + 1)
        self._times += [things.timeline.seconds(self._grid.frame(n)) for n in numbers]
        self._is_behind |= bool(numbers and things.worn)
        if self.run is None:
            start = (self.animation, self._times, things.chains, self._scene(), things.ties)
            self.run = chains.Run(*start, period, accelerator.backend(), things.loads)
        elif self._is_behind:
            self.run.follow(things.chains, self._scene(), things.ties)
        self._is_behind = False
        return self.run if self.run.reach(place, deadline) else None


class CarriedSwing(Swing):
    """About the animation as simulated bodies carry it."""

    def __init__(self, own: chains.Animation, grid: Grid, things: Things, source: object) -> None:
        """`source` stands for the motion of those bodies."""
        super().__init__(own.emptied(), grid, things)
        self._own, self.source = own, source
        self._colliders: list[np.ndarray] = []  # their positions and orientations at each sample

    def add(self, carried: Carried) -> None:
        """The next sample."""
        unit = self._things.timeline.metres_per_unit
        moves, colliders = (np.nan_to_num(part) for part in carried)
        linear, shifts = moves[:, :3, :3], moves[:, :3, 3] * unit
        self.animation.extend_moved(
            self._own, linear, shifts, to_quaternions(rotation_part(linear))
        )
        turns = to_quaternions(rotation_part(colliders[:, :3, :3]))
        self._colliders.append(np.hstack([colliders[:, :3, 3] * unit, turns]))

    def _scene(self) -> pc.Scene:
        """The worn colliders' tracks begin where the run has got to."""
        first = self.run.reached() if self.run and not self._grid.period else 0
        times = np.array(self._times[first:])
        lasts = np.diff(times, prepend=-np.inf) > 0.0  # time may stand still
        rows = np.array(self._colliders[first : first + len(times)])[lasts]
        worn = [
            dataclasses.replace(
                anchor,
                position=pc.Track(times[lasts], rows[:, number, :3], "linear"),
                orientation=pc.Track(times[lasts], rows[:, number, 3:], "linear"),
            )
            for number, anchor in enumerate(self._things.worn)
        ]
        return chains.surroundings(self._things.scene, worn)

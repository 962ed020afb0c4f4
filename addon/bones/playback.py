"""Shows a frame of the chains' runs, and works ahead for the next ones."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable
from contextlib import suppress

from bpy.types import Object, Scene

from ..bridge.shadow import switch_off
from ..bridge.timeline import end_of
from ..engine import chains
from ..problems import Refusal
from ..runtime.session import session_of
from .display import LABEL, Display, Picture
from .layout import Layout
from .runs import FIRST_SAMPLES, MOST_SAMPLES, Runs

_AHEAD_SECONDS = 0.012


class Playback:
    def __init__(self, layout: Layout) -> None:
        self._display = Display(layout)
        self.shown: chains.Pose | None = None
        self._pictures: dict[float, Picture] = {}  # of the next frames, by their places
        self._last_frame = math.nan

    def forget_pictures(self) -> None:
        self._pictures = {}

    def is_intact(self) -> bool:
        return self._display.is_intact()

    def dress(self, runs: Runs) -> bool:
        """False if all bones are baked."""
        stretches = any(chain.stretch for chain in runs.setup.things.chains)
        under_stretch = (runs.poses.skeleton.parent >= 0) & stretches
        return self._display.dress(runs.poses.sheared | under_stretch)

    def sample_ahead(self, scene: Scene, runs: Runs, frame: float, deadline: float) -> bool:
        grid, most = runs.poses.grid, MOST_SAMPLES // runs.poses.skeleton.count - FIRST_SAMPLES
        if not self.dress(runs) or (grid.period or 0) > most:
            return True
        is_done = runs.sample(scene, place := min(grid.place(frame), most), deadline)
        self.dress(runs)
        if is_done and runs.is_carried:
            last = grid.frame(chains.samples_needed(place, grid.period))
            return session_of(scene).sample(scene, last, deadline)
        return is_done

    def _run_ahead(self, scene: Scene, runs: Runs, frame: float) -> None:
        """Work out the next frames too. In turns with Blender, each takes far longer."""
        poses, deadline = runs.poses, time.monotonic() + _AHEAD_SECONDS
        last = min(end_of(scene), runs.setup.plan.timeline.known_until - 2)
        while (frame := frame + 1) <= last and time.monotonic() < deadline:
            place = poses.grid.place(frame)
            if chains.samples_needed(place, poses.grid.period) > len(poses):
                return
            with suppress(Refusal):  # it is raised again when that frame is shown
                if runs.reach(scene, place, deadline):
                    self._pictures[place] = runs.picture(scene, frame)

    def show(self, scene: Scene, runs: Runs, frame: float, deadline: float) -> bool:
        """False if the deadline came first."""
        poses, place = runs.poses, runs.poses.grid.place(frame)
        last, self._last_frame = self._last_frame, frame
        if (picture := self._pictures.pop(place, None)) is None:
            if not self.dress(runs):
                return True
            is_start = place <= 0 and not (poses.grid.period or runs.setup.plan.scene.settle)
            if not ((is_start and len(poses)) or runs.reach(scene, place, deadline)):
                return False
            self.dress(runs)
            if is_start:
                self.show_start(runs.setup.layout.armatures.values())
                return True
            picture, self._pictures = runs.picture(scene, frame), {}
            if frame == last + 1 and not runs.is_carried:
                self._run_ahead(scene, runs, frame)
        self.shown = picture.pose
        self._display.show(picture)
        return True

    def show_start(self, armatures: Iterable[Object]) -> None:
        self.shown = None
        for armature in armatures:
            if not self._display.switch_off(armature):
                switch_off(armature, LABEL)

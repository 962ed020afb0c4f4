"""Samples and simulates a scene's chains as far as is asked, and reads their poses."""

from __future__ import annotations

import math
import time
from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ..bridge.dependencies import Node
from ..bridge.plan import Plan
from ..bridge.sampling import Route
from ..bridge.timeline import end_of
from ..engine import chains, pc
from ..problems import Refusal
from ..runtime.session import session_of
from .carriers import Carried, Carriers
from .display import Picture
from .hanging import Hook, Paths
from .layout import Layout
from .poses import Poses
from .reading import comparable
from .swing import CarriedSwing, Swing, Things

MOST_SAMPLES = 5_000_000  # of all bones together
FIRST_SAMPLES = 32


class Setup(NamedTuple):
    """What one plan says about the chains."""

    plan: Plan
    layout: Layout
    tips: list[Node]
    route: Route
    things: Things
    carriers: Carriers
    hooks: list[Hook]

    def key(self) -> object:
        """All that decides their motion, but for their animation. It holds no Blender data."""
        plan, things = self.plan, self.things
        places = [(t.bone_a, t.bone_b, t.link.point_a, t.link.point_b) for t in things.ties]
        settings = list(map(comparable, things.chains)), things.loads
        return plan.values.samples, plan.signature(), settings, places, self.carriers.key()


class Runs:
    """The run about the animation and, if bodies carry any chain, the one about those bodies.

    Only the setup holds Blender data, so the rest outlives undo.
    """

    def __init__(self, poses: Poses, setup: Setup) -> None:
        self.begun = 0  # counts the times that the motion has begun anew
        self._key: object = None
        self.follow(poses, setup)

    def forget_objects(self) -> None:
        self._setup: Setup | None = None

    def follow(self, poses: Poses, setup: Setup) -> None:
        """Take a new plan. What has been run is kept if the motion is the same."""
        things, tree = setup.things._replace(worn=[]), poses.skeleton.tree
        self.poses, self._setup, self.is_carried = poses, setup, bool(setup.carriers)
        self._hung = np.isin(tree, tree[[hook.bone for hook in setup.hooks]])
        self._hung &= ~setup.carriers.is_carried[tree]
        if self._key != (key := (poses, setup.key())):
            self._key, self.begun = key, self.begun + 1
            self._free = Swing(poses.animation, poses.grid, things)
            self._carried: CarriedSwing | None = None
            self._paths: Paths | None = None
            return
        self._free.follow(things)
        if self._carried:
            self._carried.follow(setup.things)

    @property
    def setup(self) -> Setup:
        assert self._setup is not None
        return self._setup

    @property
    def run(self) -> chains.Run | None:
        """The one that is shown."""
        swing = self._carried if self.is_carried else self._free
        return swing.run if swing else None

    def _armature(self) -> Object:
        return next(iter(self.setup.layout.armatures.values()))

    def sample(self, scene: Scene, place: float, deadline: float) -> bool:
        """The animation up to a place, and some more. False if the deadline came first."""
        poses, layout = self.poses, self.setup.layout
        needed = chains.samples_needed(place, poses.grid.period)
        if len(poses) >= needed:
            return True
        most = MOST_SAMPLES // len(layout.springs)
        if needed > most:
            armature = self._armature()
            raise Refusal(
                f'The {len(layout.springs):,} spring bones in the scene of "{armature.name}" can '
                f"be simulated up to frame {poses.grid.frame(most):,.0f}. Start later, or use "
                "fewer bones.",
                armature,
            )
        end = chains.samples_needed(poses.grid.place(end_of(scene)), poses.grid.period)
        ahead = min(max(4 * len(poses), FIRST_SAMPLES), end if needed <= end else needed + 32, most)
        stage = (self.setup.tips, self.setup.route, session_of(scene).keep_edits)
        poses.extend(scene, layout, stage, max(needed, ahead), deadline)
        return len(poses) >= needed

    def _swung(self, swing: Swing, place: float, deadline: float) -> chains.Run | None:
        try:
            return swing.reach(place, deadline)
        except (pc.SceneError, pc.SimulationError) as error:
            raise Refusal(str(error), self._armature()) from error

    def fill_hooks(self, scene: Scene) -> bool:
        """Give the tracks of what hangs from bones their values. False if there is none yet."""
        grid, plan, hooks = self.poses.grid, self.setup.plan, self.setup.hooks
        count = math.floor(grid.place(plan.values.samples.end()))
        if count < 1:
            return False
        self.sample(scene, count - 1, math.inf)
        run = self._swung(self._free, count - 1, math.inf)
        assert run is not None
        bones = sorted({hook.bone for hook in hooks})
        if self._paths is None or self._paths.bones != bones:
            self._paths = Paths(run, bones)
        frames = grid.first + grid.spacing * np.arange(count + 1)
        self._paths.fill(hooks, plan.timeline.seconds(frames))
        return True

    def _carried_at(self, scene: Scene, frame: float) -> Carried:
        session = session_of(scene)
        found = session.frame(scene, frame)
        assert found is not None and session.poser is not None
        return self.setup.carriers.at(session.poser, found.poses, frame)

    def _carry(self, scene: Scene, place: float, deadline: float) -> bool:
        """Run the bodies as far as the chains need them, which may make a new plan; then those."""
        session, grid = session_of(scene), self.poses.grid
        count = chains.samples_needed(place, grid.period)
        if session.frame(scene, grid.frame(count - 1), deadline) is None:
            return False
        if self._carried is None or self._carried.source is not session.cache:
            things = self.setup.things
            self._carried = CarriedSwing(self.poses.animation, grid, things, session.cache)
        for number in range(len(self._carried.animation), count):
            if time.monotonic() > deadline:
                return False
            self._carried.add(self._carried_at(scene, grid.frame(number)))
        return self._swung(self._carried, place, deadline) is not None

    def reach(self, scene: Scene, place: float, deadline: float) -> bool:
        """Simulate up to a place, and say whether that was done in time."""
        if not self.sample(scene, place, deadline):
            return False
        if self.is_carried and not self._carry(scene, place, deadline):
            return False
        is_needed = not self.is_carried or self._hung.any()
        return not is_needed or self._swung(self._free, place, deadline) is not None

    def _pose(self, place: float) -> chains.Pose:
        """A tree from which a body hangs is shown as that body has felt it."""
        run, free = self.run, self._free.run
        assert run is not None
        pose = run.pose(place)
        if free and free is not run and self._hung.any():
            pose = chains.Pose._make(map(np.copy, pose))
            for part, own in zip(pose, free.pose(place), strict=True):
                part[self._hung[: len(part)]] = own[self._hung[: len(part)]]
        return pose

    def _carried_bases(self, scene: Scene, frame: float) -> tuple[np.ndarray, np.ndarray]:
        bases = self.poses.at(self.poses.grid.place(frame)).bases
        return self.setup.carriers.shown_bases(bases, self._carried_at(scene, frame).moves, frame)

    def bases(self, scene: Scene, frame: float) -> np.ndarray:
        """Of the trees, as they are shown in their armatures."""
        if self.is_carried:
            return self._carried_bases(scene, frame)[0]
        return self.poses.at(self.poses.grid.place(frame)).bases

    def picture(self, scene: Scene, frame: float) -> Picture:
        """At a frame that has been reached."""
        place = self.poses.grid.place(frame)
        pose = self._pose(place)
        matrices = self.poses.against_bases(pose, place)
        if self.is_carried and self.setup.carriers.is_adopted:
            shifts = self._carried_bases(scene, frame)[1][self.poses.skeleton.tree, :3]
            matrices = shifts[:, :, :3] @ matrices
            matrices[:, :, 3] += shifts[:, :, 3]
        return Picture(pose, matrices)

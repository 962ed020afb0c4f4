"""Reads a scene's spring bones, and keeps their runs for as long as those hold."""

from __future__ import annotations

import math
from collections.abc import Generator, Iterable
from contextlib import nullcontext

import numpy as np
from bpy.types import Armature, Depsgraph, Object, Scene

from ..bridge.comparer import Comparer
from ..bridge.dependencies import Node, Part, place_node, upstream
from ..bridge.evaluation import on_main_thread
from ..bridge.features import Feature, Keys
from ..bridge.plan import Plan
from ..bridge.sampling import Route, route_of
from ..bridge.shadow import drop_unused_shadows, is_shadow_data, remove_shadow, switch_off
from ..bridge.survey import End, Survey
from ..bridge.timeline import Timeline, remapping
from ..engine import chains, pc
from ..problems import Problem
from ..properties.access import is_editable
from ..runtime.session import session_of
from . import reading
from .baked_actions import free_actions
from .capsules import note_lost_bones
from .carriers import Carriers, worn_colliders
from .deleted import Deleted
from .display import LABEL
from .exporting import put_capsules_away
from .faults import faults
from .hanging import Hook, anchors_of
from .keys import all_keys
from .layout import Layout, has_chains, spring_names
from .playback import Playback
from .poses import Grid, Poses
from .runs import Runs, Setup
from .swing import Things

_LEAST_RATE = 23.0  # samples in a simulated second
_MOST_IN_A_FRAME = 4


def _grid(scene: Scene, timeline: Timeline, route: Route) -> Grid:
    count = min(math.ceil(timeline.seconds_per_frame * _LEAST_RATE), _MOST_IN_A_FRAME)
    count = 1 if route is Route.WHOLE_FRAMES else count
    if not scene.springworks.loop:
        return Grid(timeline.start, 1 / count, None)
    frames = (scene.frame_end + 1 - scene.frame_start) * remapping(scene)
    period = max(math.ceil(frames * count - 1e-6), 2)
    return Grid(scene.frame_start * remapping(scene), frames / period, period)


class SpringBones(Feature):
    def __init__(self) -> None:
        self._poses: Poses | None = None
        self._poses_key: object = None
        self._runs: Runs | None = None
        self._deleted = Deleted("Spring bone", spring_names)
        self.forget_objects()

    def forget_objects(self) -> None:
        self.layout: Layout | None = None
        self.described: list[chains.Chain] = []
        self._armatures: list[Object] = []
        self._planned: Runs | None = None  # `_runs`, once they follow the present plan
        self._hooks: list[Hook] = []
        self._unfelt: list[Problem] | None = None
        self._playback: Playback | None = None
        self._inputs: Comparer | None = None
        self._signature = b""
        if self._runs:
            self._runs.forget_objects()

    def members(self, objects: list[Object]) -> Iterable[Object]:
        self._armatures = list(filter(has_chains, objects))
        self._deleted.look(objects)
        if on_main_thread():
            for obj in objects:
                if obj.pose and is_editable(obj) and obj not in self._armatures:
                    remove_shadow(obj, LABEL)
            drop_unused_shadows()
        if not self._armatures:
            self._poses = self._poses_key = self._runs = None
        return self._armatures

    def takes_over(self, members: list[Object]) -> Iterable[Object]:
        return filter(reading.is_between_springs, members) if self._armatures else ()

    def survey(self, scene: Scene, found: Survey) -> None:
        note_lost_bones(found)
        if not self._armatures:
            return
        self.layout = layout = Layout(found, self._armatures)
        self._tips, self._playback = layout.tips(), Playback(layout)
        # A refused chain is watched too, so that mending it is noticed.
        everything = [
            Node(o, Part.BONE, bone.name) for o in self._armatures for bone in o.pose.bones
        ]
        watched = everything if found.problems else self._tips + layout.followers
        self._inputs = Comparer(upstream(watched), scene.frame_current_final)
        self._route = route_of(scene, *self._tips)
        found.sampled.update(dict.fromkeys(reading.keyed_settings(layout)))
        found.claimed.update(found.colliders)
        for obj, end in reading.ends_of(found):
            if layout.carrier(end.obj, end.bone) is not None:
                found.claimed.update((obj, end.obj))
        for node in [node for node in found.sampled if node.part in (Part.TRANSFORM, Part.BONE)]:
            if (number := layout.carrier(node.owner, node.name)) is not None:  # an end may be there
                spring = layout.springs[number]
                found.need(Node(layout.armatures[spring.uid], Part.BONE, spring.name))
        for obj in worn_colliders(found, layout):
            found.need(place_node(obj))
        for armature in self._armatures if on_main_thread() else ():
            if armature.session_uid not in layout.armatures and is_editable(armature):
                remove_shadow(armature, LABEL)

    def has_changed(self, scene: Scene) -> bool:
        return self._inputs is not None and self._inputs.has_changed(scene.frame_current_final)

    def take_hint(self, scene: Scene, graph: Depsgraph) -> bool:
        if self._inputs is None or self._playback is None or not on_main_thread():
            return False
        if self._inputs.keys_changed(graph):
            return True
        if not graph.id_type_updated("ARMATURE"):
            return False
        edited = [u.id for u in graph.updates if isinstance(u.id, Armature)]
        if all(map(is_shadow_data, edited)):
            return False
        return self._inputs.values_changed() or not self._playback.is_intact()

    def anchor_pose(
        self, plan: Plan, end: End, point: np.ndarray, turning: bool
    ) -> dict[str, pc.Track] | None:
        """The tracks are filled in by `plan`, once all that acts on the bones is known."""
        if self.layout is None or (bone := self.layout.carrier(end.obj, end.bone)) is None:
            return None
        tracks = plan.values.pose(plan.values.place(place_node(end.obj, end.bone)), point, turning)
        frame = reading.on_bone(plan, self.layout, end, point)
        self._hooks.append(
            Hook(bone, frame, tracks, reading.unit_load(plan, self.layout, bone, frame))
        )
        return tracks

    def _poses_for(self, scene: Scene, layout: Layout, timeline: Timeline) -> Poses:
        """Those that were sampled before, if they still hold."""
        assert self._inputs is not None
        grid, unit, render = (
            _grid(scene, timeline, self._route),
            timeline.metres_per_unit,
            scene.render,
        )
        key = (layout.springs, grid, unit, render.fps, render.fps_base, self._inputs.key)
        if self._poses is None or self._poses_key != key:
            self._poses, self._poses_key = Poses(layout, grid, unit), key
        return self._poses

    def plan(self, scene: Scene, plan: Plan) -> None:
        hooks, self._hooks, self._planned, self._signature = self._hooks, [], None, b""
        if (layout := self.layout) is None or not layout.springs or self._playback is None:
            return
        described = [reading.read_chain(plan.values, layout, head) for head in layout.heads]
        ties, poses = reading.read_ties(plan, layout), self._poses_for(scene, layout, plan.timeline)
        if self._unfelt is None:
            self._unfelt = [*reading.unfelt(plan.found, layout), *reading.torn(plan.found, layout)]
        plan.problems += self._unfelt
        carriers = Carriers(plan, layout, session_of(scene).shapes.solid_of)
        anchors = anchors_of(plan, hooks)
        loads = [load for load in chains.loads_in(plan.scene, anchors) if load.mass]
        things = Things(described, plan.scene, ties, loads, plan.timeline, carriers.colliders)
        setup = Setup(plan, layout, self._tips, self._route, things, carriers, hooks)
        if (runs := self._runs) is None:
            self._runs = runs = Runs(poses, setup)
        else:
            runs.follow(poses, setup)
        self._planned, self.described = runs, described
        self._playback.forget_pictures()
        if hooks:
            starts_bent = plan.scene.settle or poses.grid.period
            with chains.rehanging(plan.scene, anchors) if starts_bent else nullcontext():
                if runs.fill_hooks(scene):
                    self._signature = repr((runs.begun, [hook.bone for hook in hooks])).encode()

    def signature(self) -> bytes:
        return self._signature

    def sample_ahead(self, scene: Scene, frame: float, deadline: float) -> bool:
        if self._planned is None or self._playback is None:
            return True
        return self._playback.sample_ahead(scene, self._planned, frame, deadline)

    def show(self, scene: Scene, frame: float, deadline: float = math.inf) -> bool:
        if self._planned is None or self._playback is None:
            self.show_start(scene)
            return True
        return self._playback.show(scene, self._planned, frame, deadline)

    def show_start(self, scene: Scene) -> None:
        if self._playback is not None:
            self._playback.show_start(self._armatures)
            return
        for armature in self._armatures:
            switch_off(armature, LABEL)

    @property
    def shown(self) -> chains.Pose | None:
        return self._playback and self._playback.shown

    def radii(self) -> np.ndarray:
        """Of the bones' capsules, in metres."""
        assert self.layout is not None
        if self._planned and (run := self._planned.run):
            return run.radii()
        return np.array([self.described[spring.chain].radius for spring in self.layout.springs])

    def problems(self, until: float) -> list[Problem]:
        found = self._deleted.problems(
            "Undo that, or check that the bones that are left still swing as they should"
        )
        if runs := self._planned:
            found = found + list(faults(runs.setup.layout, runs.poses, runs.run))
        return found

    def bake_owners(self, only_selected: bool) -> list[Object]:
        armatures = self.layout.armatures.values() if self.layout and self._planned else ()
        return [obj for obj in armatures if not only_selected or obj.select_get()]

    def keys(
        self, scene: Scene, frames: np.ndarray, only_selected: bool
    ) -> Generator[float, None, list[Keys]]:
        return (yield from self.keys_for(scene, frames, self.bake_owners(only_selected)))

    def keys_for(
        self, scene: Scene, frames: np.ndarray, armatures: list[Object]
    ) -> Generator[float, None, list[Keys]]:
        if self._planned is None or not armatures:
            return []
        return (yield from all_keys(scene, self._planned, frames, armatures))

    def after_bake(self, scene: Scene) -> None:
        self._playback = self.layout and Playback(self.layout)
        put_capsules_away(scene)
        if self._planned and self._playback:
            self._playback.dress(self._planned)

    def after_free_bake(self, scene: Scene) -> None:
        self._playback = self.layout and Playback(self.layout)
        put_capsules_away(scene, False)
        free_actions(scene)


def spring_bones_of(scene: Scene) -> SpringBones:
    return next(f for f in session_of(scene).features if isinstance(f, SpringBones))

"""Spring bones in a scene's session: read, sampled, simulated, shown and baked."""

from __future__ import annotations

import math
import time
from collections.abc import Generator, Iterable

import numpy as np
from bpy.types import Armature, Depsgraph, Object, Scene

from ..bridge.comparer import Comparer
from ..bridge.dependencies import Node, Part, place_node, upstream
from ..bridge.evaluation import on_main_thread
from ..bridge.features import Feature, Keys
from ..bridge.plan import Plan
from ..bridge.sampling import Route, route_of
from ..bridge.shadow import Shadow, drop_unused_shadows, is_shadow_data, remove_shadow, switch_off
from ..bridge.survey import End, Survey
from ..bridge.timeline import Timeline, end_of, remapping
from ..engine import chains, pc
from ..problems import Problem, Refusal
from ..properties.access import is_baked, is_editable
from ..runtime import accelerator
from ..runtime.session import session_of
from . import reading
from .baked_actions import free_actions
from .capsules import note_lost_bones
from .deleted import Deleted
from .exporting import put_capsules_away
from .hanging import Hook, Paths
from .keys import keys_of
from .layout import Layout, has_chains, spring_names
from .poses import Grid, Poses

LABEL = "Springworks Chain"
MOST_SAMPLES = 5_000_000  # of all bones together
_LEAST_RATE = 23.0  # samples in a simulated second
_MOST_IN_A_FRAME = 4
_FIRST_SAMPLES = 32
_SLICE = 0.05  # seconds between reports of progress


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
        self._run: chains.Run | None = None
        self._paths: Paths | None = None
        self._poses_key: object = None
        self._run_key: object = None
        self._times: list[float] = []
        self._deleted = Deleted("Spring bone", spring_names)
        self._runs = 0  # counts the runs that were begun
        self.forget_objects()

    def forget_objects(self) -> None:
        self.layout: Layout | None = None
        self.shown: chains.Pose | None = None
        self.described: list[chains.Chain] = []
        self._armatures: list[Object] = []
        self._plan: Plan | None = None
        self._hooks: list[Hook] = []
        self._shadows: dict[int, tuple[Shadow, np.ndarray]] = {}
        self._inputs: Comparer | None = None
        self._signature = b""

    def members(self, objects: list[Object]) -> Iterable[Object]:
        self._armatures = list(filter(has_chains, objects))
        self._deleted.look(objects)
        if on_main_thread():
            for obj in objects:
                if obj.pose and is_editable(obj) and obj not in self._armatures:
                    remove_shadow(obj, LABEL)
            drop_unused_shadows()
        if not self._armatures:
            self._poses = self._run = self._paths = self._poses_key = self._run_key = None
        return self._armatures

    def survey(self, scene: Scene, found: Survey) -> None:
        note_lost_bones(found)
        if not self._armatures:
            return
        self.layout = layout = Layout(found, self._armatures)
        self._tips = layout.tips()
        # A refused chain is watched too, so that mending it is noticed.
        everything = [
            Node(o, Part.BONE, bone.name) for o in self._armatures for bone in o.pose.bones
        ]
        self._inputs = Comparer(upstream(everything if found.problems else self._tips))
        routes = {route_of(scene, node) for node in self._tips} | {Route.HELPER}
        self._route = max(routes, key=list(Route).index)
        found.sampled.update(dict.fromkeys(reading.keyed_settings(layout)))
        found.claimed.update(found.colliders)
        for obj, end in reading.ends_of(found):
            if (number := layout.carrier(end.obj, end.bone)) is not None:
                spring = layout.springs[number]
                found.need(Node(layout.armatures[spring.uid], Part.BONE, spring.name))
                found.claimed.update((obj, end.obj))
        reading.note_what_is_not_felt(found, layout)
        for armature in self._armatures if on_main_thread() else ():
            if armature.session_uid not in layout.armatures and is_editable(armature):
                remove_shadow(armature, LABEL)

    def has_changed(self, scene: Scene) -> bool:
        return self._inputs is not None and self._inputs.has_changed(scene.frame_current_final)

    def take_hint(self, scene: Scene, graph: Depsgraph) -> bool:
        if self._inputs is None or not on_main_thread():
            return False
        if self._inputs.keys_changed(graph):
            return True
        if not graph.id_type_updated("ARMATURE"):
            return False
        edited = [u.id for u in graph.updates if isinstance(u.id, Armature)]
        if all(map(is_shadow_data, edited)):
            return False
        shadows = [shadow for shadow, _ in self._shadows.values()]
        return self._inputs.values_changed() or not all(shadow.is_intact() for shadow in shadows)

    def anchor_pose(
        self, plan: Plan, end: End, point: np.ndarray, turning: bool
    ) -> dict[str, pc.Track] | None:
        """The tracks are filled in by `plan`, once all that acts on the bones is known."""
        if self.layout is None or (bone := self.layout.carrier(end.obj, end.bone)) is None:
            return None
        tracks = plan.values.pose(plan.values.place(place_node(end.obj, end.bone)), point, turning)
        self._hooks.append(Hook(bone, reading.on_bone(plan, self.layout, end, point), tracks))
        return tracks

    def plan(self, scene: Scene, plan: Plan) -> None:
        hooks, self._hooks, self._plan, self._signature = self._hooks, [], None, b""
        if (layout := self.layout) is None or not layout.springs or self._inputs is None:
            return
        described = [reading.read_chain(plan.values, layout, head) for head in layout.heads]
        ties, timeline = reading.read_ties(plan, layout), plan.timeline
        grid, render = _grid(scene, timeline, self._route), scene.render
        key = (layout.springs, grid, timeline.metres_per_unit, render.fps, render.fps_base)
        if self._poses is None or self._poses_key != (key, self._inputs.key):
            self._poses = Poses(layout, grid, timeline.metres_per_unit)
            self._poses_key = (key, self._inputs.key)
        self._plan, self.described = plan, described
        stretches = any(chain.stretch for chain in described)
        self._under_stretch = (self._poses.skeleton.parent >= 0) & stretches
        self._things = (described, plan.scene, ties)
        places = [(t.bone_a, t.bone_b, t.link.point_a, t.link.point_b) for t in ties]
        things = [plan.signature(), list(map(reading.comparable, described)), places]
        if self._run_key != (key := (self._poses, plan.values.samples, things)):
            self._run, self._paths, self._run_key, self._times = None, None, key, []
            self._runs += 1
        elif self._run is not None:
            self._run.follow(*self._things)
        if hooks:
            self._hang(scene, hooks)

    def _hang(self, scene: Scene, hooks: list[Hook]) -> None:
        assert self._plan is not None and self._poses is not None
        grid, timeline = self._poses.grid, self._plan.timeline
        count = math.floor(grid.place(self._plan.values.samples.end()))
        if count < 1:
            return
        run = self._reached(scene, count - 1, math.inf)
        assert run is not None
        bones = sorted({hook.bone for hook in hooks})
        if self._paths is None or self._paths.bones != bones:
            self._paths = Paths(run, bones)
        self._paths.fill(hooks, timeline.seconds(grid.first + grid.spacing * np.arange(count + 1)))
        self._signature = repr((self._runs, [hook.bone for hook in hooks])).encode()

    def signature(self) -> bytes:
        return self._signature

    def _sample(self, scene: Scene, place: float, deadline: float) -> bool:
        poses, layout = self._poses, self.layout
        assert poses is not None and layout is not None
        needed = chains.samples_needed(place, poses.grid.period)
        if len(poses) >= needed:
            return True
        most = MOST_SAMPLES // len(layout.springs)
        if needed > most:
            armature = self._armatures[0]
            raise Refusal(
                f'The {len(layout.springs):,} spring bones in the scene of "{armature.name}" can '
                f"be simulated up to frame {poses.grid.frame(most):,.0f}. Start later, or use "
                "fewer bones.",
                armature,
            )
        end = chains.samples_needed(poses.grid.place(end_of(scene)), poses.grid.period)
        ahead = min(
            max(2 * len(poses), _FIRST_SAMPLES), end if needed <= end else needed + 32, most
        )
        stage = (self._tips, self._route, session_of(scene).keep_edits)
        poses.extend(scene, layout, stage, max(needed, ahead), deadline)
        return len(poses) >= needed

    def _reached(self, scene: Scene, place: float, deadline: float) -> chains.Run | None:
        """The run, if it got as far as a place in time."""
        assert self._plan is not None and self._poses is not None
        if not self._sample(scene, place, deadline):
            return None
        grid, timeline = self._poses.grid, self._plan.timeline
        known = range(len(self._times), (grid.period or max(math.floor(place), 0) + 1) + 1)
        self._times += [timeline.seconds(grid.frame(number)) for number in known]
        try:
            if self._run is None:
                start = (self._poses.animation, self._times, *self._things)
                self._run = chains.Run(*start, grid.period, accelerator.backend())
            return self._run if self._run.reach(place, deadline) else None
        except (pc.SceneError, pc.SimulationError) as error:
            raise Refusal(str(error), self._armatures[0]) from error

    def sample_ahead(self, scene: Scene, frame: float, deadline: float) -> bool:
        if self._plan is None or self._poses is None or not self._dress():
            return True
        most = MOST_SAMPLES // self._poses.skeleton.count - _FIRST_SAMPLES
        if (self._poses.grid.period or 0) > most:
            return True
        is_done = self._sample(scene, min(self._poses.grid.place(frame), most), deadline)
        self._dress()
        return is_done

    def _dress(self) -> bool:
        """Give the bones that are not baked their constraints. False if there is none."""
        layout, poses = self.layout, self._poses
        assert layout is not None and poses is not None
        sheared = poses.sheared | self._under_stretch
        for uid, armature in layout.armatures.items():
            if (known := self._shadows.get(uid)) is not None:
                shadow, numbers = known
                will_do = shadow.is_ready and (shadow.can_shear or not sheared[numbers].any())
                if will_do or not on_main_thread():
                    continue
            live = [n for n in layout.of(uid) if not is_baked(layout.bone(layout.springs[n]))]
            names, bases = ([getattr(layout.springs[n], f) for n in live] for f in ("name", "base"))
            shadow = Shadow(armature, LABEL, names, bases, bool(sheared[live].any()))
            self._shadows[uid] = shadow, np.array(live, dtype=int)
        return any(len(numbers) for _, numbers in self._shadows.values())

    def show(self, scene: Scene, frame: float, deadline: float = math.inf) -> bool:
        if self._plan is None or self._poses is None:
            self.show_start(scene)
            return True
        poses, place = self._poses, self._poses.grid.place(frame)
        if not self._dress():
            return True
        is_start = place <= 0 and not (poses.grid.period or self._plan.scene.settle)
        if is_start and len(poses):
            self.show_start(scene)
            return True
        if (run := self._reached(scene, place, deadline)) is None:
            return False
        self._dress()
        self.shown = pose = run.pose(place)
        matrices = poses.against_bases(pose, place)
        for shadow, numbers in self._shadows.values():
            shadow.write(matrices.take(numbers, axis=0))
            shadow.switch((pose.influence.take(numbers) > 0.0) & (not is_start))
        return True

    def show_start(self, scene: Scene) -> None:
        self.shown = None
        for shadow, _ in self._shadows.values():
            shadow.switch(False)
        for armature in self._armatures:
            if armature.session_uid not in self._shadows:
                switch_off(armature, LABEL)

    def radii(self) -> np.ndarray:
        """Of the bones' capsules, in metres."""
        assert self.layout is not None
        if self._run is not None:
            return self._run.radii()
        return np.array([self.described[spring.chain].radius for spring in self.layout.springs])

    def problems(self, until: float) -> list[Problem]:
        layout, poses, run = self.layout, self._poses, self._run
        found = self._deleted.problems(
            "Undo that, or check that the bones that are left still swing as they should"
        )
        if layout is None or poses is None or self._plan is None:
            return found

        def note(number: int, cause: str) -> None:
            spring = layout.springs[number]
            name = f'Spring bone "{spring.name}" of "{layout.armatures[spring.uid].name}"'
            found.append(Problem(spring.uid, f"{name} {cause}.", blocking=False))

        for number, frame in poses.vanished.items():
            if layout.springs[number].parent not in poses.vanished:
                fix = "Give it a length and a scale above zero"
                note(number, f"has zero length at frame {frame:g}, and cannot swing there. {fix}")
        for number in run.unlooped if run else ():
            fix = "End the animation on the frame before it repeats, or turn off Loop"
            note(number, f"jumps from the last frame to the first, so its loop pops. {fix}")
        for number in run.unrepeated if run else ():
            fix = "Raise its Damping Ratio, or change its Frequency"
            note(number, f"settles into no repeating motion, so its loop pops. {fix}")
        by_armature: dict[int, list[chains.Sunk]] = {}
        for root, sunk in run.sunk.items() if run else ():
            by_armature.setdefault(layout.springs[root].uid, []).append(sunk)
        for trees in by_armature.values() if run else ():
            deepest = max(trees)
            others = f", like {len(trees) - 1} more of its chains," * (len(trees) > 1)
            note(
                deepest.bone,
                f'sinks {1000 * deepest.depth:.3g} mm into "{run.collider_name(deepest)}" at frame '
                f"{poses.grid.frame(deepest.place):g}{others} and has no way out. Leave more room "
                "there, lower the chain's Radius, or put the collider in another group",
            )
        return found

    def bake_owners(self, only_selected: bool) -> list[Object]:
        armatures = self.layout.armatures.values() if self.layout and self._plan else ()
        return [obj for obj in armatures if not only_selected or obj.select_get()]

    def keys(
        self, scene: Scene, frames: np.ndarray, only_selected: bool
    ) -> Generator[float, None, list[Keys]]:
        return (yield from self.keys_for(scene, frames, self.bake_owners(only_selected)))

    def keys_for(
        self, scene: Scene, frames: np.ndarray, armatures: list[Object]
    ) -> Generator[float, None, list[Keys]]:
        layout, poses = self.layout, self._poses
        if layout is None or poses is None or not armatures:
            return []
        if len(frames) * len(layout.springs) > MOST_SAMPLES:
            raise Refusal(
                f"{len(layout.springs):,} spring bones × {len(frames):,} keys is past the limit "
                f"of {MOST_SAMPLES:,}. Bake fewer frames, or use a larger step."
            )
        places = list(map(poses.grid.place, frames.tolist()))
        while (run := self._reached(scene, places[-1], time.monotonic() + _SLICE)) is None:
            yield 0.0
        matrices = np.zeros((len(places), len(layout.springs), 4, 4))
        matrices[..., 3, 3], reported = 1.0, time.monotonic()
        for row, place in enumerate(places):
            matrices[row, :, :3] = poses.against_bases(run.pose(place), place)
            if time.monotonic() > reported + _SLICE:
                yield 0.5 * row / len(places)
                reported = time.monotonic()
        bases = np.array([poses.at(place).bases for place in places])
        found = []
        for number in sorted(n for obj in armatures for n in layout.of(obj.session_uid)):
            spring, base = layout.springs[number], bases[:, poses.skeleton.tree[number]]
            parents = base if spring.parent < 0 else matrices[:, spring.parent]
            wanted = base @ matrices[:, number]
            keys, matrices[:, number] = keys_of(layout.bone(spring), frames, wanted, parents)
            found.append(keys)
            if time.monotonic() > reported + _SLICE:
                yield 0.5 + 0.5 * number / len(layout.springs)
                reported = time.monotonic()
        return found

    def after_bake(self, scene: Scene) -> None:
        self._shadows = {}
        put_capsules_away(scene)
        if self._plan is not None:
            self._dress()

    def after_free_bake(self, scene: Scene) -> None:
        self._shadows = {}
        put_capsules_away(scene, False)
        free_actions(scene)


def spring_bones_of(scene: Scene) -> SpringBones:
    return next(f for f in session_of(scene).features if isinstance(f, SpringBones))

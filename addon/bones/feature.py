"""Spring bones in a scene's session: read, sampled, simulated, shown and baked."""

from __future__ import annotations

import math
import time
from collections.abc import Generator, Iterable
from contextlib import nullcontext, suppress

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
from ..bridge.timeline import Timeline, end_of, remapping
from ..engine import chains, pc
from ..problems import Problem, Refusal
from ..properties.access import is_editable
from ..runtime.session import session_of
from . import reading
from .baked_actions import free_actions
from .capsules import note_lost_bones
from .carriers import Carried, Carriers, worn_colliders
from .deleted import Deleted
from .display import LABEL, Display, Picture
from .exporting import put_capsules_away
from .faults import faults
from .hanging import Hook, Paths, anchors_of
from .keys import keys_of
from .layout import Layout, has_chains, spring_names
from .poses import Grid, Poses
from .swing import CarriedSwing, Swing, Things

MOST_SAMPLES = 5_000_000  # of all bones together
_LEAST_RATE = 23.0  # samples in a simulated second
_MOST_IN_A_FRAME = 4
_FIRST_SAMPLES = 32
_AHEAD_SECONDS = 0.012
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
        self._free: Swing | None = None
        self._carried: CarriedSwing | None = None
        self._paths: Paths | None = None
        self._poses_key: object = None
        self._run_key: object = None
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
        self._carriers: Carriers | None = None
        self._unfelt: list[Problem] | None = None
        self._display: Display | None = None
        self._pictures: dict[float, Picture] = {}  # of the next frames, by their places
        self._last_frame = math.nan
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
            self._poses = self._poses_key = self._run_key = None
            self._free = self._carried = self._paths = None
        return self._armatures

    def takes_over(self, members: list[Object]) -> Iterable[Object]:
        return filter(reading.is_between_springs, members) if self._armatures else ()

    def survey(self, scene: Scene, found: Survey) -> None:
        note_lost_bones(found)
        if not self._armatures:
            return
        self.layout = layout = Layout(found, self._armatures)
        self._tips, self._display = layout.tips(), Display(layout)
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
        if self._inputs is None or self._display is None or not on_main_thread():
            return False
        if self._inputs.keys_changed(graph):
            return True
        if not graph.id_type_updated("ARMATURE"):
            return False
        edited = [u.id for u in graph.updates if isinstance(u.id, Armature)]
        if all(map(is_shadow_data, edited)):
            return False
        return self._inputs.values_changed() or not self._display.is_intact()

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
        self._plan, self.described, self._pictures = plan, described, {}
        stretches = any(chain.stretch for chain in described)
        self._under_stretch = (self._poses.skeleton.parent >= 0) & stretches
        if self._unfelt is None:
            self._unfelt = [*reading.unfelt(plan.found, layout), *reading.torn(plan.found, layout)]
        plan.problems += self._unfelt
        self._carriers = carriers = Carriers(plan, layout, session_of(scene).shapes.solid_of)
        anchors = anchors_of(plan, hooks)
        loads = [load for load in chains.loads_in(plan.scene, anchors) if load.mass]
        things = Things(described, plan.scene, ties, loads, timeline, carriers.colliders)
        self._things = things
        self._hung = np.isin(
            self._poses.skeleton.tree, self._poses.skeleton.tree[[h.bone for h in hooks]]
        )
        self._hung &= ~carriers.is_carried[self._poses.skeleton.tree]
        places = [(t.bone_a, t.bone_b, t.link.point_a, t.link.point_b) for t in ties]
        settings = list(map(reading.comparable, described)), loads
        key = (self._poses, plan.values.samples, plan.signature(), settings, places, carriers.key())
        if self._free is None or self._run_key != key:
            self._free = Swing(self._poses.animation, grid, things._replace(worn=[]))
            self._carried, self._paths, self._run_key = None, None, key
            self._runs += 1
        else:
            self._free.follow(things._replace(worn=[]))
            if self._carried:
                self._carried.follow(things)
        if hooks:
            starts_bent = plan.scene.settle or grid.period
            with chains.rehanging(plan.scene, anchors) if starts_bent else nullcontext():
                self._hang(scene, hooks)

    def _hang(self, scene: Scene, hooks: list[Hook]) -> None:
        assert self._plan is not None and self._poses is not None
        grid, timeline = self._poses.grid, self._plan.timeline
        count = math.floor(grid.place(self._plan.values.samples.end()))
        if count < 1:
            return
        self._sample(scene, count - 1, math.inf)
        run = self._swung(self._free, count - 1, math.inf)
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
            max(4 * len(poses), _FIRST_SAMPLES), end if needed <= end else needed + 32, most
        )
        stage = (self._tips, self._route, session_of(scene).keep_edits)
        poses.extend(scene, layout, stage, max(needed, ahead), deadline)
        return len(poses) >= needed

    def _swung(self, swing: Swing | None, place: float, deadline: float) -> chains.Run | None:
        assert swing is not None
        try:
            return swing.reach(place, deadline)
        except (pc.SceneError, pc.SimulationError) as error:
            raise Refusal(str(error), self._armatures[0]) from error

    def _carried_at(self, scene: Scene, frame: float) -> Carried:
        session = session_of(scene)
        found = session.frame(scene, frame)
        assert found is not None and session.poser is not None and self._carriers is not None
        return self._carriers.at(session.poser, found.poses, frame)

    def _carry(self, scene: Scene, place: float, deadline: float) -> bool:
        """Run the bodies as far as the chains need them. That may make a new plan."""
        assert self._poses is not None
        session, grid = session_of(scene), self._poses.grid
        count = chains.samples_needed(place, grid.period)
        if session.frame(scene, grid.frame(count - 1), deadline) is None:
            return False
        if self._carried is None or self._carried.source is not session.cache:
            self._carried = CarriedSwing(self._poses.animation, grid, self._things, session.cache)
        for number in range(len(self._carried.animation), count):
            if time.monotonic() > deadline:
                return False
            self._carried.add(self._carried_at(scene, grid.frame(number)))
        return True

    def _reach(self, scene: Scene, place: float, deadline: float) -> bool:
        """Simulate up to a place, and say whether that was done in time."""
        if not self._sample(scene, place, deadline):
            return False
        if self._carriers and not (
            self._carry(scene, place, deadline) and self._swung(self._carried, place, deadline)
        ):
            return False
        is_needed = not self._carriers or self._hung.any()
        return not is_needed or self._swung(self._free, place, deadline) is not None

    def _run(self) -> chains.Run | None:
        swing = self._carried if self._carriers else self._free
        return swing.run if swing else None

    def _pose(self, place: float) -> chains.Pose:
        """A tree from which a body hangs is shown as that body has felt it."""
        run, free = self._run(), self._free and self._free.run
        assert run is not None
        pose = run.pose(place)
        if free and free is not run and self._hung.any():
            pose = chains.Pose._make(map(np.copy, pose))
            for part, own in zip(pose, free.pose(place), strict=True):
                part[self._hung[: len(part)]] = own[self._hung[: len(part)]]
        return pose

    def sample_ahead(self, scene: Scene, frame: float, deadline: float) -> bool:
        if self._plan is None or self._poses is None or not self._dress():
            return True
        most = MOST_SAMPLES // self._poses.skeleton.count - _FIRST_SAMPLES
        if (self._poses.grid.period or 0) > most:
            return True
        grid = self._poses.grid
        is_done = self._sample(scene, place := min(grid.place(frame), most), deadline)
        self._dress()
        if is_done and self._carriers:
            last = grid.frame(chains.samples_needed(place, grid.period))
            return session_of(scene).sample(scene, last, deadline)
        return is_done

    def _dress(self) -> bool:
        assert self._display is not None and self._poses is not None
        return self._display.dress(self._poses.sheared | self._under_stretch)

    def _picture(self, scene: Scene, frame: float) -> Picture:
        assert self._poses is not None
        place = self._poses.grid.place(frame)
        pose = self._pose(place)
        matrices = self._poses.against_bases(pose, place)
        if self._carriers and self._carriers.is_adopted:
            shifts = self._bases(scene, frame)[1][self._poses.skeleton.tree, :3]
            matrices = shifts[:, :, :3] @ matrices
            matrices[:, :, 3] += shifts[:, :, 3]
        return Picture(pose, matrices)

    def _bases(self, scene: Scene, frame: float) -> tuple[np.ndarray, np.ndarray]:
        assert self._poses is not None and self._carriers is not None
        bases = self._poses.at(self._poses.grid.place(frame)).bases
        return self._carriers.shown_bases(bases, self._carried_at(scene, frame).moves, frame)

    def _run_ahead(self, scene: Scene, frame: float) -> None:
        """Work out the next frames too. In turns with Blender, each takes far longer."""
        assert self._plan is not None and self._poses is not None
        poses, deadline = self._poses, time.monotonic() + _AHEAD_SECONDS
        last = min(end_of(scene), self._plan.timeline.known_until - 2)
        while (frame := frame + 1) <= last and time.monotonic() < deadline:
            place = poses.grid.place(frame)
            if chains.samples_needed(place, poses.grid.period) > len(poses):
                return
            with suppress(Refusal):  # it is raised again when that frame is shown
                if self._swung(self._free, place, deadline):
                    self._pictures[place] = self._picture(scene, frame)

    def show(self, scene: Scene, frame: float, deadline: float = math.inf) -> bool:
        if self._plan is None or self._poses is None or self._display is None:
            self.show_start(scene)
            return True
        poses, place = self._poses, self._poses.grid.place(frame)
        last, self._last_frame = self._last_frame, frame
        if (picture := self._pictures.pop(place, None)) is None:
            if not self._dress():
                return True
            is_start = place <= 0 and not (poses.grid.period or self._plan.scene.settle)
            if not ((is_start and len(poses)) or self._reach(scene, place, deadline)):
                return False
            self._dress()
            if is_start:
                self.show_start(scene)
                return True
            picture, self._pictures = self._picture(scene, frame), {}
            if frame == last + 1 and not self._carriers:
                self._run_ahead(scene, frame)
        self.shown = picture.pose
        self._display.show(picture)
        return True

    def show_start(self, scene: Scene) -> None:
        self.shown = None
        for armature in self._armatures:
            if self._display is None or not self._display.switch_off(armature):
                switch_off(armature, LABEL)

    def radii(self) -> np.ndarray:
        """Of the bones' capsules, in metres."""
        assert self.layout is not None
        if run := self._run():
            return run.radii()
        return np.array([self.described[spring.chain].radius for spring in self.layout.springs])

    def problems(self, until: float) -> list[Problem]:
        layout, poses, run = self.layout, self._poses, self._run()
        found = self._deleted.problems(
            "Undo that, or check that the bones that are left still swing as they should"
        )
        if layout is None or poses is None or self._plan is None:
            return found

        return found + list(faults(layout, poses, run))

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
        while not self._reach(scene, places[-1], time.monotonic() + _SLICE):
            yield 0.0
        matrices = np.zeros((len(places), len(layout.springs), 4, 4))
        bases = np.empty((len(places), layout.trees, 4, 4))
        matrices[..., 3, 3], reported = 1.0, time.monotonic()
        for row, (frame, place) in enumerate(zip(frames.tolist(), places, strict=True)):
            matrices[row, :, :3] = self._picture(scene, frame).matrices
            bases[row] = self._bases(scene, frame)[0] if self._carriers else poses.at(place).bases
            if time.monotonic() > reported + _SLICE:
                yield 0.5 * row / len(places)
                reported = time.monotonic()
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

    def _forget_display(self) -> None:
        self._display, self._pictures = self.layout and Display(self.layout), {}

    def after_bake(self, scene: Scene) -> None:
        self._forget_display()
        put_capsules_away(scene)
        if self._plan is not None:
            self._dress()

    def after_free_bake(self, scene: Scene) -> None:
        self._forget_display()
        put_capsules_away(scene, False)
        free_actions(scene)


def spring_bones_of(scene: Scene) -> SpringBones:
    return next(f for f in session_of(scene).features if isinstance(f, SpringBones))

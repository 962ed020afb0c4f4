"""How couplings and ropes take part in reading, showing and baking a scene."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Generator, Iterable

import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ..bridge.evaluation import on_main_thread
from ..bridge.features import Feature, Keys
from ..bridge.plan import Plan
from ..bridge.survey import End, Survey
from ..bridge.values import Array
from ..engine import embedding, pc
from ..problems import Problem, Refusal
from ..properties.access import is_baked, is_machine_part, is_rope
from ..properties.versions import is_newer
from ..runtime.session import Session
from . import rope_look
from .gearing import Dials, Gearing, check_joints, read_coupling
from .ropes import Reeving, find_ends, read_rope
from .spots import unit


def _listed(obj: Object) -> list[tuple]:
    """Adding, removing and moving the items of a list calls no update."""
    return [(point.object, point.bone, point.point[:]) for point in obj.springworks.rope.points]


def _is_all_baked(reeving: Reeving) -> bool:
    return all(is_baked(spot.end.carrier) for spot in reeving.spots if spot.end.carrier)


class Machines(Feature):
    def __init__(self) -> None:
        self._baked_frames: Array = np.zeros(0)
        self.forget_objects()

    def forget_objects(self) -> None:
        self.reevings: dict[Object, Reeving] = {}
        self.gearings: dict[Object, Gearing] = {}
        self._members: list[Object] = []
        self._lists: dict[Object, list[tuple]] = {}
        self._meshes: dict[Object, bytes] = {}
        self._ends: dict[Object, list[End]] = {}
        self._couplings: list[Object] = []
        self._down, self._start, self._is_dressed = np.array([0.0, 0.0, -1.0]), 0.0, False

    def members(self, objects: list[Object]) -> Iterable[Object]:
        ours = filter(is_machine_part, objects)
        self._members = [obj for obj in ours if not is_newer(obj)]
        for obj in filter(is_rope, self._members):
            rope_look.adopt_renamed_bones(obj)
            self._lists[obj] = _listed(obj)
        return self._members

    def survey(self, scene: Scene, found: Survey) -> None:
        present = set(scene.objects) if self._members else set()
        for obj in self._members:
            try:
                if is_rope(obj):
                    self._ends[obj] = find_ends(found, scene, present, obj)
                else:
                    check_joints(present, obj)
                    self._couplings.append(obj)
            except Refusal as refusal:
                found.problems.append(refusal.problem)

    def has_changed(self, scene: Scene) -> bool:
        return any(_listed(obj) != known for obj, known in self._lists.items())

    def take_hint(self, scene: Scene, graph: Depsgraph) -> bool:
        return any(rope_look.mesh_digest(obj) != known for obj, known in self._meshes.items())

    def plan(self, scene: Scene, plan: Plan) -> None:
        dials: Dials = {}

        def add_rope(obj: Object) -> None:
            self.reevings[obj] = read_rope(plan, obj, self._ends[obj])

        def read_gearing(obj: Object) -> None:
            if gearing := read_coupling(plan, dials, obj):
                self.gearings[obj] = gearing

        self.reevings, self.gearings, self._start = {}, {}, plan.timeline.start
        for obj in self._ends:
            plan.attempt(add_rope, obj)
        for obj in self._couplings:
            plan.attempt(read_gearing, obj)
        self._drop_contradictions(plan)
        plan.add(*dials.values())
        for obj, gearing in self.gearings.items():
            self._add_coupling(plan, obj, gearing)
        if self.reevings:
            gravity = plan.scene.gravity
            pull = np.ravel(gravity.values)[:3] if isinstance(gravity, pc.Track) else gravity
            self._down = unit(np.array(pull)) if np.any(pull) else self._down

    def _drop_contradictions(self, plan: Plan) -> None:
        """The last coupling of a ring that cannot turn is left out."""

        def fault(count: int) -> str:
            try:
                embedding.trains_of([g.coupling for g in list(self.gearings.values())[:count]])
            except pc.SceneError as error:
                return str(error)
            return ""

        while message := fault(len(self.gearings)):
            counts = range(1, len(self.gearings) + 1)
            obj = list(self.gearings)[bisect_left(counts, True, key=lambda n: bool(fault(n)))]
            plan.problems.append(Problem(obj.session_uid, message))
            del self.gearings[obj]

    @staticmethod
    def _add_coupling(plan: Plan, obj: Object, gearing: Gearing) -> None:
        plan.couplings[obj] = gearing.coupling
        plan.add(gearing.coupling)
        if not obj.springworks.coupling.collide:
            a, b = gearing.spots
            plan.keep_apart((a.end, b.end))
            if a.end.carrier in plan.figures and b.end.carrier in plan.figures:
                bodies = plan.figures[a.end.carrier].body, plan.figures[b.end.carrier].body
                plan.scene.exclude_collision(*bodies)

    def _show_ropes(self, frame: float) -> None:
        shown = [obj for obj, reeving in self.reevings.items() if reeving.is_winched]
        if not self._is_dressed and on_main_thread():  # no other thread may make node groups
            self._is_dressed, shown = True, list(self.reevings)
            for obj in self._lists:
                rope_look.dress(obj, reeving := self.reevings.get(obj), self._down)
                self._meshes[obj] = rope_look.mesh_digest(obj)
                if reeving and not _is_all_baked(reeving):
                    rope_look.forget_length(obj)
        for obj in shown:
            rope_look.show_length(obj, self.reevings[obj].length_at(max(frame, self._start)))

    def show(self, scene: Scene, frame: float, deadline: float = math.inf) -> bool:
        self._show_ropes(frame)
        return True

    def show_start(self, scene: Scene) -> None:
        self._show_ropes(self._start)

    def keys(
        self, scene: Scene, frames: np.ndarray, only_selected: bool
    ) -> Generator[float, None, list[Keys]]:
        self._baked_frames = frames
        return super().keys(scene, frames, only_selected)

    def after_bake(self, scene: Scene) -> None:
        frames = self._baked_frames
        for obj, reeving in self.reevings.items():
            if reeving.is_winched and _is_all_baked(reeving):
                lengths = [reeving.length_at(max(frame, self._start)) for frame in frames.tolist()]
                rope_look.record_length(obj, frames, np.array(lengths))

    def after_free_bake(self, scene: Scene) -> None:
        for obj in filter(is_rope, scene.objects):
            rope_look.forget_length(obj)


def machines_of(session: Session) -> Machines:
    return next(feature for feature in session.features if isinstance(feature, Machines))

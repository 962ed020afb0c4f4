"""Dresses a plan's links, and keeps the state of those that are live in step with the frame."""

import numpy as np
from bpy.types import Object, Scene
from mathutils import Vector

from ..bridge.evaluation import on_main_thread
from ..bridge.plan import Plan, SolidOf
from ..bridge.survey import End, Survey
from ..bridge.values import Array
from ..properties.access import is_baked, is_editable
from ..visuals import modifiers
from ..visuals.states import Fitted, States, mounts_of
from ..visuals.styles import style_of
from . import recordings
from .cache import Frame, FrameCache


def has_live_end(ends: tuple[End, End]) -> bool:
    return any(end.carrier is not None and not is_baked(end.carrier) for end in ends)


def _is_undressed(obj: Object) -> bool:
    return not any(m.object if m.type == "HOOK" else m.show_viewport for m in obj.modifiers[:])


def _set_state(obj: Object, state: Array) -> None:
    if look := modifiers.look_of(obj):
        *heading, measure, broken = state.tolist()
        modifiers.set_inputs(look, Heading=tuple(heading), Measure=measure, Broken=broken)


class Looks:
    def __init__(self, scene: Scene, found: Survey, plan: Plan, solid_of: SolidOf) -> None:
        self.is_dressed = on_main_thread()  # no other thread may make node groups
        recorded, dressed = set[Object](), list[Object]()
        for obj in found.link_objects:
            link = obj.springworks.link
            if recordings.is_in(link) and obj in found.links:
                recorded.add(obj)
            if link.display != "NONE" or not _is_undressed(obj):
                dressed.append(obj)
        if self.is_dressed:
            recordings.free([obj for obj in recorded if has_live_end(found.links[obj])])
        live, baked = [], []
        in_use = {obj.parent for obj in scene.objects} | {*found.still} if dressed else set()
        for obj in dressed:
            link, ends, mounts = obj.springworks.link, found.links.get(obj), None
            if ends and obj in plan.links:
                mounts = mounts_of(plan, solid_of, obj, ends)
                if self.is_dressed and obj not in in_use:
                    modifiers.centre_origin(obj, mounts)
            fit = (modifiers.fit_look if self.is_dressed else modifiers.measure_look)(obj, mounts)
            if fit and ends:
                is_idle = obj not in recorded and not any(end.carrier for end in ends)
                group = live if is_idle or has_live_end(ends) else baked
                group.append(Fitted(obj, ends, style_of(link) or "", fit))
        self._objects, self._states = [link.obj for link in live], States(plan, live)
        self._written: Array | None = None
        self._aim_ropes(scene, plan, [link.obj for link in live + baked if link.style == "Cord"])
        for link, start in zip(baked, States(plan, baked).at(None, None, 0.0), strict=True):
            _set_state(link.obj, start)
        for obj in filter(is_editable, recorded if self.is_dressed else ()):
            recordings.key_look(obj)

    @staticmethod
    def _aim_ropes(scene: Scene, plan: Plan, ropes: list[Object]) -> None:
        pull = Vector(plan.values.constant(scene, "gravity") if ropes else (0, 0, 0))
        for look in filter(None, map(modifiers.look_of, ropes)):
            modifiers.set_inputs(look, Down=pull.normalized()[:] if pull.length else (0, 0, -1.0))

    def show(self, cache: FrameCache | None, found: Frame | None, frame: float) -> None:
        """Writes only what has changed, which for most links is nothing."""
        if not self._objects:
            return
        state, before = self._states.at(cache, found, frame), self._written
        self._written = state
        changed = range(len(state)) if before is None else np.flatnonzero((state != before).any(1))
        for i in changed:
            _set_state(self._objects[i], state[i])

    def forget_shown(self) -> None:
        self._written = None

"""The links' part of a bake."""

from collections.abc import Iterable
from typing import TypeGuard

import numpy as np
from bpy.types import Object, Scene

from ..bridge.adapter import Body
from ..bridge.features import Keys
from ..bridge.values import Array
from ..properties.access import is_baked, is_editable
from ..properties.hooks import hooks
from ..properties.versions import is_newer
from ..runtime import gauges, recordings
from ..runtime.cache import Frame
from ..runtime.session import Session
from ..visuals.sizing import fit
from ..visuals.states import COLUMNS, Fitted, States, mounts_of
from ..visuals.styles import model_of
from .export import stand_ins
from .loads import LoadBake


class LinkBake:
    """Records each link that is left with no live end, shown or not: it may be shown later."""

    def __init__(self, session: Session, bodies: list[Body], frames: Array) -> None:
        plan, chosen, links = session.plan, set(bodies), []
        assert plan is not None
        for obj in filter(is_editable, plan.links):
            ends, link = session.found.links[obj], obj.springworks.link
            carriers = {end.carrier for end in ends} - {None}
            if all(map(is_baked, carriers - chosen)) and (carriers & chosen or not carriers):
                style, mounts = model_of(link), mounts_of(plan, session.shapes.solid_of, obj, ends)
                links.append(Fitted(obj, ends, style, fit(link, style, *mounts)))
        self._session, self._frames, self._states = session, frames, States(plan, links)
        self._objects, self._bodies = [link.obj for link in links], chosen
        self._loads = LoadBake(session, chosen, frames)
        unit = plan.timeline.metres_per_unit
        self._units = np.array([1.0 if link.style == "Spiral" else unit for link in links])
        self._table = np.empty((len(frames), len(links), 2 + len(COLUMNS)), np.float32)

    def take(self, index: int, found: Frame) -> None:
        self._loads.take(index)
        rows = self._table[index]
        rows[:, :2] = found.readings[self._states.numbers]
        rows[:, 0] /= self._units
        rows[:, 2:] = self._states.at(self._session.cache, found, self._frames[index])

    def clocks(self) -> list[Keys]:
        """For a body of each part whose look or driven readouts need more than the poses."""
        states, ties = self._table[:, :, 2:], self._session.found.links
        changes = (states != states[0]).any(axis=(0, 2)).tolist()
        needs: list[list[Body | None]] = [
            list(carriers) for carriers in self._loads.carriers.values()
        ]
        for obj, has_changes in zip(self._objects, changes, strict=True):
            if has_changes or gauges.gauges_of([obj]):
                needs.append([end.carrier for end in ties[obj]])
        choices = (
            [body for body in some if _can_keep_a_clock(body) and body in self._bodies]
            for some in needs
        )
        clock = {f'["{recordings.CLOCK}"]': (self._frames, self._frames)}
        return [Keys(body, "", clock) for body in dict.fromkeys(c[-1] for c in choices if c)]

    def commit(self, scene: Scene, for_export: bool) -> None:
        """After the bodies have their keys."""
        stand_ins.remove(scene)
        _remove_clocks(self._bodies)
        for keys in self.clocks():
            keys.owner[recordings.CLOCK] = scene.frame_current_final
        recordings.free(list(filter(recordings.is_recorded, self._objects)))
        for i, obj in enumerate(self._objects):
            recordings.record(obj, self._frames, self._table[:, i])
        gauges.connect(self._objects)
        self._loads.commit()
        self._dress(scene)
        if for_export:
            action = next((o.springworks.bake.baked_action for o in self._bodies), None)
            real_scene = self._session.steps_real_scene()
            stand_ins.add(scene, self._objects, self._frames, action, real_scene)
            self._dress(scene)

    def _dress(self, scene: Scene) -> None:
        self._session.looks = None
        self._session.dress(scene)


def _can_keep_a_clock(body: Body | None) -> TypeGuard[Object]:
    """A library override loses a property that its library lacks when the file is opened."""
    return isinstance(body, Object) and body.override_library is None


def _remove_clocks(objects: Iterable[Body]) -> None:
    for obj in objects:
        if isinstance(obj, Object) and recordings.CLOCK in obj and is_editable(obj):
            del obj[recordings.CLOCK]


def free_links(scene: Scene) -> None:
    recordings.free([o for o in scene.objects if recordings.is_recorded(o) and not is_newer(o)])
    recordings.free_loads(scene.objects)
    _remove_clocks(scene.objects)
    hooks.edits += 1

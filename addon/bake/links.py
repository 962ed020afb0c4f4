"""The links' part of a bake."""

import numpy as np
from bpy.types import Object, Scene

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


class LinkBake:
    """Records each link that is left with no live end, shown or not: it may be shown later."""

    def __init__(self, session: Session, bodies: list[Object], frames: Array) -> None:
        plan, chosen, links = session.plan, set(bodies), []
        assert plan is not None
        for obj in filter(is_editable, plan.links):
            ends, link = session.found.links[obj], obj.springworks.link
            carriers = {end.carrier for end in ends} - {None}
            if all(map(is_baked, carriers - chosen)) and (carriers & chosen or not carriers):
                style, mounts = model_of(link), mounts_of(plan, session.shapes.solid_of, obj, ends)
                links.append(Fitted(obj, ends, style, fit(link, style, *mounts)))
        self._session, self._frames, self._states = session, frames, States(plan, links)
        self._objects = [link.obj for link in links]
        unit = plan.timeline.metres_per_unit
        self._units = np.array([1.0 if link.style == "Spiral" else unit for link in links])
        self._table = np.empty((len(frames), len(links), 2 + len(COLUMNS)), np.float32)

    def take(self, index: int, found: Frame) -> None:
        rows = self._table[index]
        rows[:, :2] = found.readings[self._states.numbers]
        rows[:, 0] /= self._units
        rows[:, 2:] = self._states.at(self._session.cache, found, self._frames[index])

    def commit(self, scene: Scene) -> None:
        recordings.free(list(filter(recordings.is_recorded, self._objects)))
        for i, obj in enumerate(self._objects):
            recordings.record(obj, self._frames, self._table[:, i])
        gauges.connect(self._objects)
        self._session.looks = None
        self._session.dress(scene)


def free_links(scene: Scene) -> None:
    recordings.free([o for o in scene.objects if recordings.is_recorded(o) and not is_newer(o)])
    hooks.edits += 1

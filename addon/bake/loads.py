"""What a bake keeps of the loads that drivers read, so that they play without the extension."""

import numpy as np
from bpy.types import Object

from ..bridge.adapter import Body
from ..bridge.values import Array
from ..properties.access import is_baked
from ..properties.loads import LOADS
from ..runtime import gauges, loads, recordings
from ..runtime.session import Session


class LoadBake:
    def __init__(self, session: Session, bodies: set[Body], frames: Array) -> None:
        self._session, self._frames = session, frames
        self.carriers = {
            (obj, name): carriers
            for obj, name in gauges.gauges_of(session.found.members)
            if name in LOADS
            and (carriers := self._carriers(obj, name)) & bodies
            and all(map(is_baked, carriers - bodies))
        }
        self._values: dict[tuple[Object, str], list] = {gauge: [] for gauge in self.carriers}

    def _carriers(self, obj: Object, name: str) -> set[Body]:
        plan, subject = self._session.plan, LOADS[name].subject
        assert plan is not None
        if (number := loads.number_of(plan, obj, subject)) is None:
            return set()
        bodies = list(plan.figures)
        return {bodies[n] for n in loads.bodies_of(plan, subject)[number]}

    def take(self, index: int) -> None:
        plan, cache = self._session.plan, self._session.cache
        assert plan is not None and cache is not None
        for (obj, name), values in self._values.items():
            value = loads.read(plan, cache, float(self._frames[index]), obj, name)
            values.append(value or gauges.zero(name))

    def commit(self) -> None:
        for (obj, name), values in self._values.items():
            recordings.key_load(obj, name, self._frames, np.reshape(values, (len(values), -1)))

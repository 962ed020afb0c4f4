"""Shows the poses of spring bones on their armatures."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ..bridge.evaluation import on_main_thread
from ..bridge.shadow import Shadow
from ..engine import chains
from ..properties.access import is_baked
from .layout import Layout

LABEL = "Springworks Chain"


class Picture(NamedTuple):
    pose: chains.Pose
    matrices: np.ndarray  # (bones, 3, 4), each in the space of its base


class Display:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._shadows: dict[int, tuple[Shadow, np.ndarray]] = {}

    def dress(self, sheared: np.ndarray) -> bool:
        """Give the bones that are not baked their constraints. False if there is none."""
        layout = self._layout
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

    def is_intact(self) -> bool:
        return all(shadow.is_intact() for shadow, _ in self._shadows.values())

    def show(self, picture: Picture) -> None:
        for shadow, numbers in self._shadows.values():
            shadow.write(picture.matrices.take(numbers, axis=0))
            shadow.switch(picture.pose.influence.take(numbers) > 0.0)

    def switch_off(self, armature: Object) -> bool:
        """False if it is not dressed."""
        if known := self._shadows.get(armature.session_uid):
            known[0].switch(False)
        return known is not None

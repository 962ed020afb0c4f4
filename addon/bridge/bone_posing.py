"""From the poses of bodies to the bones that they are."""

import math
from collections.abc import Collection, Iterable

import numpy as np
from bpy.types import Object

from ..properties.access import is_baked
from .adapter import BoneBody
from .dependencies import own_node, place_node
from .evaluation import on_main_thread
from .plan import Plan
from .rotations import rotation_part
from .shadow import Shadow, remove_shadow

_LABEL = "Springworks Body"


class BonePoser:
    def __init__(self, plan: Plan) -> None:
        self._values = plan.values
        self._rows = {b: row for row, b in enumerate(plan.figures) if isinstance(b, BoneBody)}
        self.rows = list(self._rows.values())
        self._centres = np.array([plan.figures[body].centre for body in self._rows])
        self._unstretch = np.linalg.pinv(
            np.reshape([plan.figures[body].stretch for body in self._rows], (-1, 3, 3))
        )
        settings = [body.springworks.body for body in self._rows]
        self._releases = [
            max(body.release_frame, plan.timeline.start) if body.use_release else math.inf
            for body in settings
        ]
        self.riders = {b: body for b, body in plan.found.riders.items() if body in self._rows}
        self.live: dict[Object, list[BoneBody]] = {}
        for bone in (*self._rows, *self.riders):
            if not is_baked(bone):
                self.live.setdefault(bone.armature, []).append(bone)
        self._shadows = {
            rig: Shadow(rig, _LABEL, [bone.bone for bone in bones], can_shear=True)
            for rig, bones in self.live.items()
        }

    def stretched(self, worlds: np.ndarray, frame: float) -> np.ndarray:
        """With each bone's animated scale, which stays as it was once the bone is released."""
        frames = [min(frame, release) for release in self._releases]
        own = np.array(list(map(self._values.world_at, map(own_node, self._rows), frames)))
        own, worlds, rows = own[:, :3, :3], worlds.copy(), self.rows
        before = worlds[rows, :3, :3]
        after = before @ self._unstretch @ np.swapaxes(rotation_part(own), 1, 2) @ own
        worlds[rows, :3, :3] = after
        worlds[rows, :3, 3] += np.einsum("nij,nj->ni", before - after, self._centres)
        return worlds

    def places(self, worlds: np.ndarray, frame: float) -> dict[BoneBody, np.ndarray]:
        """In the world, of the bones among the bodies and of those that ride on them."""
        found = {body: worlds[row] for body, row in self._rows.items()}
        moves = {
            body: found[body] @ np.linalg.pinv(self._values.world_at(own_node(body), frame))
            for body in set(self.riders.values())
        }
        for rider, body in self.riders.items():
            found[rider] = moves[body] @ self._values.world_at(own_node(rider), frame)
        return found

    def show(self, worlds: np.ndarray, frame: float) -> None:
        places = self.places(worlds, frame)
        for rig, bones in self.live.items():
            inwards = np.linalg.pinv(self._values.world_at(place_node(rig), frame))
            self._shadows[rig].write(inwards @ np.array([places[bone] for bone in bones]))
        self.show_again()

    def is_intact(self) -> bool:
        return all(shadow.is_intact() for shadow in self._shadows.values())

    def show_again(self) -> None:
        for shadow in self._shadows.values():
            shadow.switch(True)

    def show_start(self) -> None:
        for shadow in self._shadows.values():
            shadow.switch(False)


def release_bones(objects: Iterable[Object], posed: Collection[Object]) -> None:
    """Take the constraints off the armatures that have no live body any more."""
    for obj in objects if on_main_thread() else ():
        if obj.pose and obj not in posed and obj.library is None:
            remove_shadow(obj, _LABEL)

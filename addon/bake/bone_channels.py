"""From simulated frames to the keys of the bones that are bodies."""

import numpy as np
from mathutils import Matrix

from ..bridge.adapter import BoneBody, bone_at
from ..bridge.animation import animated_paths, rotation_path
from ..bridge.bone_posing import BonePoser
from ..bridge.dependencies import active_constraints, own_node, place_node
from ..bridge.displacement import own_bone_value
from ..bridge.features import Keys
from ..bridge.plan import Plan
from .rotation_keys import rotation_keys


def _nearest_above(body: BoneBody, posed: set[BoneBody]) -> BoneBody | None:
    above = (bone_at(body.armature, bone.name) for bone in body.pose_bone.parent_recursive)
    return next((bone for bone in above if bone in posed), None)


class BoneChannels:
    def __init__(
        self, plan: Plan, poser: BonePoser, bodies: list[BoneBody], frames: np.ndarray
    ) -> None:
        self._values, self._poser, self._frames = plan.values, poser, frames
        self._bones = bodies + [rider for rider, body in poser.riders.items() if body in bodies]
        posed = set(self._bones)
        self._carriers = {bone: _nearest_above(bone, posed) for bone in self._bones}
        self._channels = np.empty((len(self._bones), len(frames), 10))

    def _parent_world(
        self, body: BoneBody, places: dict[BoneBody, np.ndarray], frame: float
    ) -> np.ndarray:
        """As it is shown: its animation, carried along by the nearest posed bone above it."""
        parent, carrier = body.pose_bone.parent, self._carriers[body]
        if carrier and parent and carrier.bone == parent.name:
            return places[carrier]
        own = self._values.world_at(place_node(body.armature, parent.name if parent else ""), frame)
        if carrier is None:
            return own
        animated = self._values.world_at(own_node(carrier), frame)
        return places[carrier] @ np.linalg.pinv(animated) @ own

    def take(self, index: int, worlds: np.ndarray, frame: float) -> None:
        places = self._poser.places(worlds, frame)
        into = {
            rig: np.linalg.pinv(self._values.world_at(place_node(rig), frame))
            for rig in {body.armature for body in self._bones}
        }
        for body, channels in zip(self._bones, self._channels, strict=True):
            inwards = into[body.armature]
            bone, above = body.pose_bone.bone, self._parent_world(body, places, frame)
            basis = bone.convert_local_to_pose(
                Matrix((inwards @ places[body]).tolist()),
                bone.matrix_local,
                parent_matrix=Matrix((inwards @ above).tolist()),
                parent_matrix_local=bone.parent.matrix_local if bone.parent else Matrix(),
                invert=True,
            )
            channels[index] = [number for part in basis.decompose() for number in part[:]]

    def keys(self, may_add: bool) -> list[Keys]:
        """They include what a bone's own constraints did, which are therefore muted."""
        frames, found = self._frames, []
        keyed = {rig: animated_paths(rig) for rig in {body.armature for body in self._bones}}
        motion = (np.zeros((1, len(frames), 3)), frames) if may_add else None
        for body, channels in zip(self._bones, self._channels, strict=True):
            bone, (locations, turns, scales) = body.pose_bone, np.hsplit(channels, [3, 7])
            mode, muted = bone.rotation_mode, tuple(c.name for c in active_constraints(bone))
            start = np.array([own_bone_value(bone, rotation_path(mode))[:]])
            (rotations,) = rotation_keys(frames, turns[None], mode, start, motion)
            tables = {"location": (frames, locations), rotation_path(mode): rotations}
            is_keyed = bone.path_from_id("scale") in keyed[body.armature]
            if muted or is_keyed or np.abs(scales - own_bone_value(bone, "scale")).max() > 1e-5:
                tables["scale"] = (frames, scales)
            found.append(Keys(body.armature, body.bone, tables, muted))
        return found

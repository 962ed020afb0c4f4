"""A quick look at the channels of bones that no animation moves."""

import numpy as np
from bpy.types import Object

from ..bridge.animation import animated_paths, baked_paths
from ..bridge.dependencies import Node, Part
from ..bridge.digests import bulk

_WIDTHS = {
    "location": 3,
    "rotation_euler": 3,
    "rotation_quaternion": 4,
    "rotation_axis_angle": 4,
    "scale": 3,
}


class UnkeyedChannels:
    """For an armature with drivers of its own, which Blender reports as edited at every frame."""

    def __init__(self, rig: Object, nodes: list[Node]) -> None:
        self._rig, bones, moving = rig, rig.pose.bones, {*animated_paths(rig), *baked_paths(rig)}
        names = [node.name for node in nodes if node.part is Part.BONE and node.name in bones]
        self._rows = {
            path: [bones.find(n) for n in names if bones[n].path_from_id(path) not in moving]
            for path in _WIDTHS
        }
        self._count, self._known = len(bones), self._read()

    def _read(self) -> list[bytes]:
        bones = self._rig.pose.bones
        return [
            np.take(bulk(bones, path, _WIDTHS[path]), rows, axis=0).tobytes()
            for path, rows in self._rows.items()
            if rows
        ]

    def has_changed(self) -> bool:
        return len(self._rig.pose.bones) != self._count or self._read() != self._known

"""Which bone of a ragdoll carries a chain."""

import numpy as np
from bpy.types import Object, PoseBone

from ..properties.access import has_settings


def parts_of(rig: Object) -> list[str]:
    bones = rig.pose.bones if rig.pose else ()
    return [bone.name for bone in bones if has_settings(bone) and bone.springworks.ragdoll.is_part]


def distances_to(points: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """From points to line segments, which broadcast together."""
    along, way = ends - starts, points - starts
    shares = (way * along).sum(axis=-1) / np.maximum((along * along).sum(axis=-1), 1e-30)
    return np.linalg.norm(way - shares.clip(0.0, 1.0)[..., None] * along, axis=-1)


def holder_of(root: PoseBone, parts: list[PoseBone]) -> str:
    """The bone whose simulated motion a tree shares: its parent, unless that stays behind.

    A ragdoll moves only its `parts`, which deform. A tree that hangs on none of them, as in a
    generated rig, goes with the nearest.
    """
    if not parts or not set(parts).isdisjoint(root.parent_recursive):
        return root.parent.name if root.parent else ""
    ends = np.array([(part.bone.head_local, part.bone.tail_local) for part in parts])
    return parts[distances_to(np.array(root.bone.head_local), ends[:, 0], ends[:, 1]).argmin()].name

"""A frame of first playback with spring bones in chains of ten, against the same bones keyed."""

import math
from statistics import median
from typing import Any

import blender_process
from measuring import show

_FRAMES = 120
_CHAIN = 10


def _keyed_rig(count: int) -> Any:
    """Every bone has rotation keys, and the chains hang from one bone that moves."""
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.frame_end = _FRAMES
    bpy.ops.object.armature_add(enter_editmode=True)
    rig: Any = bpy.context.object
    bones = rig.data.edit_bones
    base = parent = bones[0]
    for number in range(count):
        x, y = 0.1 * (number // _CHAIN), 0.1 * (number % _CHAIN)
        bone = bones.new(f"Bone {number}")
        bone.head, bone.tail = (x, y, 1), (x, y + 0.1, 1)
        bone.parent, parent = parent if number % _CHAIN else base, bone
    bpy.ops.object.mode_set(mode="OBJECT")
    for frame in range(1, _FRAMES + 13, 12):
        for bone in rig.pose.bones:
            bone.rotation_quaternion = (1, 0.03 * math.sin(frame), 0, 0)
            bone.keyframe_insert("rotation_quaternion", frame=frame)
        rig.pose.bones[0].location.x = 0.4 * math.cos(frame)
        rig.pose.bones[0].keyframe_insert("location", frame=frame)
    return rig


def _frame_cost() -> float:
    """Milliseconds for each frame after the first."""
    import bpy

    began = blender_process.clock()
    for frame in range(2, _FRAMES + 1):
        bpy.context.scene.frame_set(frame)
    return 1000 * (blender_process.clock() - began) / (_FRAMES - 1)


def _turn(count: int) -> tuple[float, float, float]:
    """Keyed; the first frame with spring bones, which reads them and samples ahead; the rest."""
    import bpy

    rig = _keyed_rig(count)
    bpy.context.scene.frame_set(1)
    keyed = _frame_cost()
    for number in range(0, count, _CHAIN):
        chain = rig.pose.bones[f"Bone {number}"].springworks.chain
        chain.enabled, chain.gravity = True, 1.0
    began = blender_process.clock()
    bpy.context.scene.frame_set(1)
    return keyed, 1000 * (blender_process.clock() - began), _frame_cost()


def play(count: int, turns: int) -> dict[str, float]:
    """Each turn is a new file. The figures are medians, but for the range of the ratios."""
    keyed, first, sprung = zip(*(_turn(count) for _ in range(turns)), strict=True)
    ratios = [b / a for a, b in zip(keyed, sprung, strict=True)]
    found = {"keyed": median(keyed), "sprung": median(sprung), "ratio": median(ratios)}
    return found | {"first": median(first), "least": min(ratios), "most": max(ratios)}


def main() -> None:
    show("", "keyed", "spring bones", "ratio", "range", "first frame")
    for backend in ("numpy", "numba"):
        for count, turns in ((100, 11), (1000, 3)):
            found = blender_process.run("spring_bones.play", backend, count, turns)
            times = (f"{found.keyed:.2f} ms", f"{found.sprung:.2f} ms")
            ratios = (f"{found.ratio:.1f}", f"{found.least:.1f} to {found.most:.1f}")
            show(f"{count} bones, {backend}", *times, *ratios, f"{found.first:.0f} ms")

"""Makes an armature whose bones are keyed, and binds vertices to it."""

from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Action, Collection, Object

from ... import compat
from ...bridge.rotations import to_quaternions
from ...bridge.values import Array
from ..curves import fill

MODIFIER = "Springworks Export"
_GONE = 1e-4  # the scale of a bone whose part is not shown; FBX cannot hold a scale of 0


class Motion(NamedTuple):
    """Of one bone, in its armature's space. It rests at `head`, with no rotation."""

    name: str
    head: Array
    length: float
    heads: Array  # (frames, 3)
    turns: Array  # (frames, 3, 3)
    is_shown: Array | None = None


def _make_bones(obj: Object, motions: list[Motion]) -> None:
    """In a scene of its own, which leaves the user's mode and selection alone."""
    scene = bpy.data.scenes.new(".Springworks")
    try:
        scene.collection.objects.link(obj)
        layer = scene.view_layers[0]
        layer.objects.active = obj
        with bpy.context.temp_override(
            scene=scene, view_layer=layer, active_object=obj, object=obj
        ):
            bpy.ops.object.mode_set(mode="EDIT")
            for motion in motions:
                bone = obj.data.edit_bones.new(motion.name)
                bone.head, bone.tail = motion.head, motion.head + np.array([0, motion.length, 0])
            bpy.ops.object.mode_set(mode="OBJECT")
    finally:
        bpy.data.scenes.remove(scene)


def _quaternions(turns: Array) -> Array:
    """With the signs that interpolate the short way."""
    found = to_quaternions(turns)
    flips = np.where(np.sum(found[1:] * found[:-1], axis=1) < 0, -1.0, 1.0)
    return found * np.cumprod(np.append(1.0, flips))[:, None]


def new_armature(name: str, home: Collection) -> Object:
    obj = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    obj.data.display_type, obj.rotation_mode = "STICK", "QUATERNION"
    home.objects.link(obj)
    return obj


def animate(
    obj: Object, motions: list[Motion], frames: Array, action: Action, worlds: Array | None
) -> None:
    """Give an armature its bones and their keys, and keys for its own matrices if there are any."""
    _make_bones(obj, motions)
    channels = compat.Channels(action, obj)

    def key(bone: str, **tables: Array) -> None:
        for name, table in tables.items():
            path = f'pose.bones["{bone}"].{name}' if bone else name
            for index, column in enumerate(table.T):
                fill(channels.new(path, index, bone), frames, column)

    for motion in motions:
        turns = _quaternions(motion.turns)
        key(motion.name, location=motion.heads - motion.head, rotation_quaternion=turns)
        if motion.is_shown is not None:
            key(motion.name, scale=np.outer(np.where(motion.is_shown, 1.0, _GONE), np.ones(3)))
    if worlds is not None:
        linear = worlds[:, :3, :3]
        scales = np.linalg.norm(linear, axis=1) * np.sign(np.linalg.det(linear))[:, None]
        turns = _quaternions(linear / np.where(scales, scales, 1.0)[:, None])
        key("", location=worlds[:, :3, 3], rotation_quaternion=turns, scale=scales)
    compat.assign_action(obj.animation_data_create(), action, channels.slot)


def bind(obj: Object, armature: Object, names: list[str], pairs: Array, shares: Array) -> None:
    """Each vertex has two bones, and `shares` of the second. The modifier comes first."""
    groups = [obj.vertex_groups.new(name=name) for name in names]
    for vertex, (pair, share) in enumerate(zip(pairs.tolist(), shares.tolist(), strict=True)):
        for bone, weight in zip(pair, (1 - share, share), strict=True):
            if weight:
                groups[bone].add([vertex], weight, "ADD")
    obj.modifiers.new(MODIFIER, "ARMATURE").object = armature
    obj.modifiers.move(obj.modifiers.find(MODIFIER), 0)

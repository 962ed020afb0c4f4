"""`object.springworks.ragdoll` and `pose_bone.springworks.ragdoll`"""

import math

import bpy
from bpy.types import PropertyGroup

from .access import role_of
from .body import BodySettings
from .fields import NO_KEYS, number, switch, vector


def _bodies(ragdoll: PropertyGroup) -> list[BodySettings]:
    bones = ragdoll.id_data.pose.bones if ragdoll.id_data.pose else ()
    return [bone.springworks.body for bone in bones if role_of(bone) == "DYNAMIC"]


def _first_release(ragdoll: PropertyGroup) -> int:
    return min((body.release_frame for body in _bodies(ragdoll)), default=1)


def _release_all(ragdoll: PropertyGroup, frame: int) -> None:
    for body in _bodies(ragdoll):
        body.use_release, body.release_frame = True, frame


class RagdollSettings(PropertyGroup):
    release_frame: bpy.props.IntProperty(
        name="Release Frame",
        description="It follows its animation up to this frame, and then falls at the speed it had",
        get=_first_release,
        set=_release_all,
        **NO_KEYS,
    )
    strength: number(
        "Strength",
        "How firmly it is pulled back to its animation. At 0 it is limp, and at 1 it holds its own "
        "weight",
        min=0.0,
        max=1.0,
        subtype="FACTOR",
    )
    frequency: number(
        "Frequency (Hz)", "How quickly it returns at full strength", 4.0, soft_max=20.0, **NO_KEYS
    )
    self_collide: switch(
        "Self Collision", "Let its limbs touch, unless they overlap as it is released", True
    )


class LimbSettings(PropertyGroup):
    """The joint at a bone's head. Its angles count from the rest pose."""

    is_part: switch("Part of Ragdoll", "A body of the ragdoll if dynamic, or else carried by one")
    cone: number(
        "Cone",
        "How far the bone may swing from the middle of its cone",
        math.radians(45),
        soft_max=math.pi,
        subtype="ANGLE",
        **NO_KEYS,
    )
    lean: vector(
        "Lean",
        "Turns the cone about the bone's own axes, so that a knee bends only one way",
        subtype="EULER",
        **NO_KEYS,
    )
    twist_limits: vector(
        "Twist",
        "The least and the greatest turn about the bone",
        (-math.radians(25), math.radians(25)),
        size=2,
        subtype="NONE",
        unit="ROTATION",
        **NO_KEYS,
    )
    stiffness: number("Stiffness (N·m/rad)", "Of a spring to the middle of the cone", **NO_KEYS)
    damping: number(
        "Damping (N·m·s/rad)", "Resists the bone's turning against the one above", **NO_KEYS
    )

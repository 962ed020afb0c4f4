"""`pose_bone.springworks.chain`"""

import math

import bpy

from .fields import Definition, Option, number, signed, switch, switches
from .on_bones import OnBone

KEYABLE = ("frequency", "damping_ratio", "gravity", "influence", "reset")
_SHARE = {"soft_max": 1.0, "subtype": "FACTOR"}
_KEYS: dict[str, Option] = {"options": {"ANIMATABLE"}}


def _fixed(name: str, description: str, default: float, **options: Option) -> Definition:
    return number(name, description, default, options=set(), **options)


class ChainSettings(OnBone, bpy.types.PropertyGroup):  # pyright: ignore[reportIncompatibleMethodOverride]
    enabled: switch("Spring Bones", "This bone and all below it swing about their animation")
    frequency: number(
        "Frequency (Hz)", "How often the whole chain swings in a second, without gravity", 2.0,
        soft_max=20.0,
    )  # fmt: skip
    damping_ratio: number(
        "Damping Ratio", "At 0 it swings for ever, and at 1 it returns without overshoot", 0.3,
        soft_max=2.0,
    )  # fmt: skip
    gravity: signed("Gravity", "The share of the scene's gravity that the chain feels", 0.0)
    influence: number("Influence", "At 0 the pose is exactly the animation", 1.0, **_SHARE)
    reset: switch("Reset", "While on, the chain is put back on its animation", **_KEYS)

    taper: _fixed("Taper", "How much thinner and softer the chain gets at its tip", 0.0, **_SHARE)
    use_angle_limit: switch("Limit Angle", "Keep each bone near its animated pose")
    angle_limit: _fixed(
        "Angle", "The most that a bone turns from its animation, against its parent",
        math.radians(45), subtype="ANGLE", soft_max=math.pi,
    )  # fmt: skip
    stretch: _fixed("Stretch", "How much the chain also gives along its length", 0.0, **_SHARE)
    travel: _fixed(
        "Travel", "How much the chain feels of the motion of the armature and its topmost bone",
        1.0, **_SHARE,
    )  # fmt: skip
    drag: _fixed("Wind Drag (1/m)", "The acceleration in a wind of 1 m/s", 0.2)
    field_weight: _fixed("Force Fields", "The share of force fields that the chain feels", 1.0)
    mass: _fixed("Mass (kg)", "Of the whole chain, against links, loads and force fields", 1.0)
    load_weight: _fixed(
        "Hanging Loads", "The share of the mass of hanging objects that the chain feels", 1.0,
        **_SHARE,
    )  # fmt: skip

    collide: switch("Collide", "Meet the scene's colliders", True)
    radius: _fixed("Radius", "Of each bone's capsule", 0.02, subtype="DISTANCE")
    collision_groups: switches(
        "Groups", "It meets colliders that share a group", (True,) + (False,) * 19, subtype="LAYER"
    )

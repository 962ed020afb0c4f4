"""The user's own values, kept on an object while Springworks has its channels in use."""

import bpy
from bpy.props import (
    BoolProperty,
    FloatProperty,
    FloatVectorProperty,
    PointerProperty,
    StringProperty,
)

from .fields import hidden


class Displacement(bpy.types.PropertyGroup):
    """While a live pose is shown. Axis-angle has no delta, so that channel itself is borrowed."""

    is_displaced: hidden(BoolProperty)
    delta_location: hidden(FloatVectorProperty)
    delta_rotation_euler: hidden(FloatVectorProperty)
    delta_rotation_quaternion: hidden(FloatVectorProperty, size=4)
    has_axis_angle: hidden(BoolProperty)
    rotation_axis_angle: hidden(FloatVectorProperty, size=4)
    shown_axis_angle: hidden(FloatVectorProperty, size=4)


class BakeRecord(bpy.types.PropertyGroup):
    """While an object or a bone is baked. The action and the drivers are the object's alone."""

    is_baked: hidden(BoolProperty)  # its own location and rotation
    has_baked_bones: hidden(BoolProperty)
    owner: hidden(StringProperty)  # its name at the bake, which tells a duplicate or a renaming
    channels: hidden(StringProperty)  # the others that are baked, one to a line
    muted_constraints: hidden(StringProperty)
    scale: hidden(FloatVectorProperty)
    had_animation_data: hidden(BoolProperty)
    action: hidden(PointerProperty, type=bpy.types.Action)
    slot: hidden(StringProperty)
    blend_type: hidden(StringProperty)
    extrapolation: hidden(StringProperty)
    influence: hidden(FloatProperty)
    muted_drivers: hidden(StringProperty)
    baked_action: hidden(PointerProperty, type=bpy.types.Action)
    location: hidden(FloatVectorProperty)
    rotation_mode: hidden(StringProperty)
    rotation_euler: hidden(FloatVectorProperty)
    rotation_quaternion: hidden(FloatVectorProperty, size=4)
    rotation_axis_angle: hidden(FloatVectorProperty, size=4)

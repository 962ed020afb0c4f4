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
    """While the object is baked."""

    is_baked: hidden(BoolProperty)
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

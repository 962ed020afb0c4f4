"""`object.springworks.rope`"""

import bpy
from bpy.types import Context

from .declared import Settings
from .fields import NO_KEYS, choice, hidden, number, pointer, switch, text, vector
from .hooks import edited
from .joint_kinds.kind import switching_on

MOST_POINTS = 200  # as in the core
_SIDES = (
    ("AUTO", "Automatic", "The side that lies away from the neighbors at the start", 0),
    ("ANTICLOCKWISE", "Counterclockwise", "About the axis, from the first point to the last", 1),
    ("CLOCKWISE", "Clockwise", "About the axis, from the first point to the last", 2),
)
_LIST: dict = {"override": {"LIBRARY_OVERRIDABLE"}}


def _rest_length_typed(rope: Settings, _context: Context) -> None:
    rope.auto_rest_length = False


class RopePoint(Settings):
    object: pointer("Object", "What the rope is tied to, runs through or runs around")
    bone: text("Bone", "The bone that holds the rope")
    hooked_bone: hidden(bpy.props.StringProperty)
    use_point: switch("Off Center", "Use a point of the object instead of its center of mass")
    point: vector(
        "Point",
        "In the space of the object or bone",
        subtype="TRANSLATION",
        update=switching_on("use_point"),
        **NO_KEYS,
    )
    use_wheel: switch("Wheel", "Run around a pulley wheel here instead of through a point")
    radius: number(
        "Radius",
        "From the wheel's axis to the middle of the rope",
        0.1,
        subtype="DISTANCE",
        update=switching_on("use_wheel"),
        **NO_KEYS,
    )
    axis: vector("Axis", "The wheel's, in the space of the object or bone", (0, 0, 1), **NO_KEYS)
    side: choice("Side", "Which way the rope runs around the wheel", _SIDES)


class RopeSettings(Settings):
    is_rope: hidden(bpy.props.BoolProperty, update=edited)
    points: bpy.props.CollectionProperty(type=RopePoint, **_LIST)
    active_point: bpy.props.IntProperty(name="Active Point", **NO_KEYS, **_LIST)

    auto_rest_length: switch("Taut at Start", "Take the length from the start pose", True)
    rest_length: number(
        "Length",
        "The rope is slack while its path is shorter than this. Key it to winch",
        1.0,
        subtype="DISTANCE",
        update=_rest_length_typed,
    )
    use_stiffness: switch("Springy", "Let the rope stretch")
    stiffness: number(
        "Stiffness (N/m)",
        "The tension for each meter that the whole rope is stretched",
        1000.0,
        update=switching_on("use_stiffness"),
    )
    damping: number("Damping (N·s/m)", "Resists the speed of stretching")

    thickness: number("Thickness", "Of the rope as drawn", 0.02, subtype="DISTANCE", **NO_KEYS)
    material: pointer("Material", "In place of the usual one", bpy.types.Material)

"""`object.springworks.joint`. The object's origin and Z axis are the joint's point and axis."""

import math
from typing import Any

import bpy

from .fields import NO_KEYS, choice, number, pointer, signed, switch, text, vector
from .hooks import hooks

KINDS = (
    ("BALL", "Ball", "Turns freely about a point", "SPHERE", 1),
    ("HINGE", "Hinge", "Turns about the joint's Z axis", "DRIVER_ROTATIONAL_DIFFERENCE", 2),
    ("SLIDER", "Slider", "Shifts along the joint's Z axis", "DRIVER_DISTANCE", 3),
    ("FIXED", "Fixed", "Makes the two move as one", "LOCKED", 4),
    ("GENERIC", "Generic", "Each of six axes is free, locked or limited", "EMPTY_AXIS", 5),
)
_FREEDOMS = (
    ("FREE", "Free", "Moves freely", 0),
    ("LOCKED", "Locked", "Does not move", 1),
    ("LIMITED", "Limited", "Moves between two limits", 2),
)
_QUARTER = math.pi / 4


def _freedom(name: str) -> Any:
    return choice(name, "What B may do, in the joint's own axes", _FREEDOMS, default="LOCKED")


def _reaction(name: str, field: str) -> Any:
    return bpy.props.FloatVectorProperty(
        name=name,
        description="What the joint exerts on B at the frame shown, in world axes",
        subtype="XYZ",
        precision=3,
        get=lambda joint: hooks.reaction(joint.id_data, field),
        **NO_KEYS,
    )


class JointSettings(bpy.types.PropertyGroup):
    kind: choice("Kind", "What stays free", (("NONE", "None", "Not a joint", "X", 0), *KINDS))
    object_a: pointer("End A", "The object at one end")
    object_b: pointer("End B", "The object at the other end")
    bone_a: text("Bone", "The bone of end A that holds the joint")
    bone_b: text("Bone", "The bone of end B that holds the joint")
    collide: switch("Ends Collide", "Let the two ends touch, if both have a collision shape")

    use_limits: switch("Limits", "Stop B, without a bounce, at a least and a greatest travel")
    lower_angle: signed("Lower", "The least turn from the start", -_QUARTER, subtype="ANGLE")
    upper_angle: signed("Upper", "The greatest turn from the start", _QUARTER, subtype="ANGLE")
    lower_shift: signed("Lower", "The least shift from the start", -1.0, subtype="DISTANCE")
    upper_shift: signed("Upper", "The greatest shift from the start", 1.0, subtype="DISTANCE")
    use_motor: switch("Motor", "Drive B along or about the axis")
    motor_speed: signed("Speed", "The speed that the motor seeks, in rad/s or m/s", 1.0)
    motor_force: number("Strength", "The most torque or force that it gives, in N·m or N", 1000.0)

    shift_x: _freedom("Shift X")
    shift_y: _freedom("Shift Y")
    shift_z: _freedom("Shift Z")
    turn_x: _freedom("Turn X")
    turn_y: _freedom("Turn Y")
    turn_z: _freedom("Turn Z")
    lower_shifts: vector("Lower", "The least shifts", (-1.0,) * 3, subtype="TRANSLATION")
    upper_shifts: vector("Upper", "The greatest shifts", (1.0,) * 3, subtype="TRANSLATION")
    lower_turns: vector("Lower", "The least turns", (-_QUARTER,) * 3, subtype="EULER")
    upper_turns: vector("Upper", "The greatest turns", (_QUARTER,) * 3, subtype="EULER")

    reaction_force: _reaction("Force (N)", "force")
    reaction_torque: _reaction("Torque (N·m)", "torque")

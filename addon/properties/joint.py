"""`object.springworks.joint`. The object's origin and Z axis are the joint's point and axis."""

from collections.abc import Sequence

import bpy

from .declared import Settings
from .fields import NO_KEYS, Definition, choice, number, pointer, signed, switch, text
from .hooks import hooks
from .joint_kinds import JOINT_KINDS
from .joint_kinds.kind import QUARTER, switching_on

KINDS = tuple((name, *kind[:4]) for name, kind in JOINT_KINDS.items())


def _reaction(name: str, field: str) -> Definition:
    def read(joint: Settings) -> Sequence[float]:
        return hooks.reaction(joint.id_data, field)

    return bpy.props.FloatVectorProperty(
        name=name,
        description="What the joint exerts on B at the frame shown, in world axes",
        subtype="XYZ",
        precision=3,
        get=read,
        **NO_KEYS,
    )


class JointSettings(Settings):
    kind: choice("Kind", "What stays free", (("NONE", "None", "Not a joint", "X", 0), *KINDS))
    object_a: pointer("End A", "The object at one end")
    object_b: pointer("End B", "The object at the other end")
    bone_a: text("Bone", "The bone of end A that holds the joint")
    bone_b: text("Bone", "The bone of end B that holds the joint")
    collide: switch("Ends Collide", "Let the two ends touch, if both have a collision shape")

    use_limits: switch("Limits", "Stop B, without a bounce, at a least and a greatest travel")
    lower_angle: signed("Lower", "The least turn from the start", -QUARTER, subtype="ANGLE")
    upper_angle: signed("Upper", "The greatest turn from the start", QUARTER, subtype="ANGLE")
    lower_shift: signed("Lower", "The least shift from the start", -1.0, subtype="DISTANCE")
    upper_shift: signed("Upper", "The greatest shift from the start", 1.0, subtype="DISTANCE")
    use_motor: switch("Motor", "Drive B along or about the axis")
    motor_speed: signed("Speed", "The speed that the motor seeks, in rad/s or m/s", 1.0)
    motor_force: number("Strength", "The most torque or force that it gives, in N·m or N", 1000.0)
    use_target: switch("Servo", "Follow a keyed travel instead of holding a speed")
    motor_target: signed(
        "Target",
        "The travel from the start that the servo follows, in rad or m",
        update=switching_on("use_motor", "use_target"),
    )
    stiffness: number("Stiffness", "Draws each free axis to the start pose, in N·m/rad or N/m")
    damping: number("Damping", "Resists motion on each free axis, in N·m·s/rad or N·s/m")

    reaction_force: _reaction("Force (N)", "force")
    reaction_torque: _reaction("Torque (N·m)", "torque")


for _kind in JOINT_KINDS.values():
    JointSettings.__annotations__.update(_kind.settings)

"""`object.springworks.joint`. The object's origin and Z axis are the joint's point and axis."""

import bpy

from .fields import choice, pointer, text

KINDS = (
    ("BALL", "Ball", "Turns freely about a point", "SPHERE", 1),
    ("HINGE", "Hinge", "Turns about the joint's Z axis", "DRIVER_ROTATIONAL_DIFFERENCE", 2),
    ("SLIDER", "Slider", "Shifts along the joint's Z axis", "DRIVER_DISTANCE", 3),
    ("FIXED", "Fixed", "Makes the two move as one", "LOCKED", 4),
)


class JointSettings(bpy.types.PropertyGroup):
    kind: choice("Kind", "What stays free", (("NONE", "None", "Not a joint", "X", 0), *KINDS))
    object_a: pointer("End A", "The object at one end")
    object_b: pointer("End B", "The object at the other end")
    bone_a: text("Bone", "The bone of end A that holds the joint")
    bone_b: text("Bone", "The bone of end B that holds the joint")

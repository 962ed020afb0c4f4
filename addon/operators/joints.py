"""Making a joint between two objects."""

from typing import Any

import bpy
from bpy.props import EnumProperty
from mathutils import Vector

from ..properties.joint import KINDS
from .linking import PairCommand, join, start_matrix, start_point


def add_joint(context: Any, a: Any, b: Any, kind: str, roles: tuple[str, str]) -> None:
    """At A's centre, and a child of A, so that it is seen to move with it."""
    obj: Any = bpy.data.objects.new(next(label for name, label, *_ in KINDS if name == kind), None)
    bones = join(context, obj, "joint", kind, (a, b), roles)
    start_a, start_b = (Vector(start_point(*end)[1]) for end in zip((a, b), bones, strict=True))
    along = start_b - start_a
    across = along.cross(Vector((0, 0, 1)))  # so that gravity can swing B
    axis: Any = along if kind == "SLIDER" else across
    axis = axis if axis.length > 1e-6 * along.length else Vector((0, 1, 0))
    obj.empty_display_type = {"BALL": "SPHERE", "FIXED": "CUBE", "GENERIC": "ARROWS"}.get(
        kind, "SINGLE_ARROW"
    )
    obj.empty_display_size = (along.length or 1.0) * (0.1 if kind in ("BALL", "FIXED") else 0.5)
    obj.location, obj.rotation_euler = start_a, axis.to_track_quat("Z", "Y").to_euler()
    if kind == "GENERIC":
        obj.rotation_euler = (0, 0, 0)
    obj.show_in_front = True
    if not bones[0] and start_matrix(a).determinant():
        obj.parent, obj.matrix_parent_inverse = a, start_matrix(a).inverted()


class SPRINGWORKS_OT_add_joint(PairCommand):
    """Join the two selected objects rigidly, but for the motion that the kind leaves free"""

    bl_idname = "springworks.add_joint"
    bl_label = "Add Joint"

    kind: EnumProperty(name="Kind", items=KINDS, default="HINGE")

    def run(self, context: Any) -> None:
        a, b = self.selected_pair(context)
        add_joint(context, a, b, self.kind, (self.role_a, self.role_b))


CLASSES = (SPRINGWORKS_OT_add_joint,)

"""Making a joint between two objects."""

import bpy
import numpy as np
from bpy.props import EnumProperty
from bpy.types import Context, Object
from mathutils import Euler, Matrix, Vector

from ..properties.access import is_joint
from ..properties.joint import KINDS
from ..properties.joint_kinds import JOINT_KINDS
from .linking import PairCommand, join, start_matrix, start_point


def _heading(towards_b: str, along: Vector) -> Euler:
    """Unless it leads to B, Z is level and square to that line, so that gravity can swing B."""
    if not towards_b:
        return Euler()
    axis = along if towards_b == "Z" else Vector((along.y, -along.x, 0.0))
    axis = (axis if axis.length > 1e-6 * along.length else Vector((0, 1, 0))).normalized()
    if towards_b == "Y" and along.length:
        ahead = along.normalized()
        columns = np.array([np.cross(ahead, axis), ahead, axis]).T
        return Matrix(columns.tolist()).to_euler()
    return axis.to_track_quat("Z", "Y").to_euler()


def _shaft_of(context: Context, obj: Object) -> Matrix | None:
    """The start matrix of the hinge that holds an object, if just one does."""
    joints = ((other, other.springworks.joint) for other in filter(is_joint, context.scene.objects))
    found = [o for o, j in joints if j.kind == "HINGE" and obj in (j.object_a, j.object_b)]
    return start_matrix(found[0]) if len(found) == 1 else None


def add_joint(context: Context, a: Object, b: Object, name: str, roles: tuple[str, str]) -> Object:
    """At A's centre, and a child of A, so that it is seen to move with it."""
    kind = JOINT_KINDS[name]
    obj = bpy.data.objects.new(kind.label, None)
    bones = join(context, obj, "joint", name, (a, b), roles)
    start_a, start_b = (
        Vector(start_point(*end)[1].tolist()) for end in zip((a, b), bones, strict=True)
    )
    along = start_b - start_a
    obj.empty_display_type = kind.display
    obj.empty_display_size = (along.length or 1.0) * kind.size
    obj.location, obj.rotation_euler = start_a, _heading(kind.towards_b, along)
    obj.show_in_front = True
    if not bones[0] and start_matrix(a).determinant():
        obj.parent, obj.matrix_parent_inverse = a, start_matrix(a).inverted()
    return obj


class SPRINGWORKS_OT_add_joint(PairCommand):
    """Join the two selected objects rigidly, but for the motion that the kind leaves free"""

    bl_idname = "springworks.add_joint"
    bl_label = "Add Joint"

    kind: EnumProperty(name="Kind", items=KINDS, default="HINGE")

    def run(self, context: Context) -> None:
        a, b = self.selected_pair(context)
        on_a, on_b = _shaft_of(context, a), _shaft_of(context, b)
        obj = add_joint(context, a, b, self.kind, (self.role_a, self.role_b))
        if on_a and on_b and (matrix := JOINT_KINDS[self.kind].between_shafts(on_a, on_b)):
            obj.matrix_basis = matrix


CLASSES = (SPRINGWORKS_OT_add_joint,)

"""Operators on bodies."""

import math

import bmesh
import bpy
from bpy.props import EnumProperty, IntProperty
from bpy.types import Context, Object
from mathutils import Matrix

from ..bridge.displacement import own_basis, parent_frame
from ..bridge.masses import estimated_mass
from ..bridge.timeline import metres_per_unit
from ..problems import Refusal
from ..properties.access import is_connector, is_editable, role_of
from ..properties.body import ROLES
from ..properties.scene import select_only
from .base import Command, check_versions


def box_edges(obj: Object) -> list[float]:
    """In metres. A solid box has I₁ = m·(b² + c²)/12, so a² = 6·(I₂ + I₃ − I₁)/m."""
    body, mass = obj.springworks.body, estimated_mass(bpy.context.scene, obj)
    excess = [sum(body.inertia) - 2 * moment for moment in body.inertia]
    if not (mass > 0 and min(body.inertia) > 0 and min(excess) >= -1e-6 * sum(body.inertia)):
        raise Refusal(
            f'No solid has the moments of "{obj.name}". Make the mass and each moment positive, '
            "and no moment more than the other two together."
        )
    edges = [math.sqrt(6 * max(value, 0.0) / mass) for value in excess]
    return [max(edge, 1e-3 * max(edges)) for edge in edges]  # a plate, such as (1, 2, 3)


def shape_box(obj: Object, unit: float) -> None:
    """Give the object a new mesh. The old one stays in the file."""
    sizes = (parent_frame(obj) @ own_basis(obj)).to_scale()
    if obj.type != "MESH" or not is_editable(obj) or min(map(abs, sizes)) == 0:
        raise Refusal(f'"{obj.name}" cannot take a box. Use a local mesh with a scale above zero.')
    edges = [edge / unit / abs(size) for edge, size in zip(box_edges(obj), sizes, strict=True)]
    body, box, mesh = obj.springworks.body, bmesh.new(), bpy.data.meshes.new(f"{obj.name} Box")
    centre = body.center_of_mass if body.use_center_of_mass else (0, 0, 0)
    bmesh.ops.create_cube(box, size=1.0, matrix=Matrix.LocRotScale(centre, None, edges))
    box.to_mesh(mesh)
    box.free()
    for material in obj.data.materials:
        mesh.materials.append(material)
    obj.data.use_fake_user = True
    body.mass, body.mass_from = estimated_mass(bpy.context.scene, obj), "MASS"
    obj.data, body.use_inertia = mesh, True


class SPRINGWORKS_OT_set_role(Command):
    """Set how the selected objects take part in the simulation"""

    bl_idname = "springworks.set_role"
    bl_label = "Set Role"

    role: EnumProperty(name="Role", items=ROLES, default="DYNAMIC")

    def run(self, context: Context) -> None:
        chosen = [obj for obj in {context.object, *context.selected_objects} if obj]
        check_versions(*chosen)
        for obj in chosen:
            if is_editable(obj) and not is_connector(obj):
                obj.springworks.body.role = self.role


class SPRINGWORKS_OT_shape_box(Command):
    """Replace the mesh with the solid box that has this mass and these moments"""

    bl_idname = "springworks.shape_box"
    bl_label = "Shape Box to Match"

    def run(self, context: Context) -> None:
        if role_of(context.object) != "DYNAMIC":
            raise Refusal("The active object is no dynamic body. Select one.")
        shape_box(context.object, metres_per_unit(context.scene))


class SPRINGWORKS_OT_select(Command):
    """Select the object that this problem is about"""

    bl_idname = "springworks.select"
    bl_label = "Select"
    bl_options = {"UNDO", "INTERNAL"}

    uid: IntProperty(options={"HIDDEN"})

    def run(self, context: Context) -> None:
        layer = context.view_layer
        obj = next((obj for obj in layer.objects if obj.session_uid == self.uid), None)
        if obj is None:
            raise Refusal("That object is not in this view layer. Include its collection first.")
        select_only(layer, obj)


CLASSES = (SPRINGWORKS_OT_set_role, SPRINGWORKS_OT_shape_box, SPRINGWORKS_OT_select)

"""Making floors and colliders."""

import numpy as np
from bpy.props import BoolProperty, EnumProperty
from bpy.types import Context, Object

from ..bridge.solids import Solid, measure
from ..problems import Refusal
from ..properties.access import is_connector, is_editable, role_of
from ..properties.body import SHAPES
from .base import FORGOTTEN, Command, check_versions

_ALIKE = 0.03
# Each edge squared over the mean of r² along it, and how many of the edges must be equal.
_SPREADS = {"BOX": ((12, 12, 12), 1), "SPHERE": ((20, 20, 20), 3), "CYLINDER": ((16, 16, 12), 2)}


def evaluated_solid(context: Context, obj: Object) -> Solid:
    if obj.type not in ("MESH", "CURVE", "FONT", "SURFACE"):
        return measure(None)
    if obj.type == "MESH" and not obj.modifiers:
        return measure(obj.data)
    shown = obj.evaluated_get(context.evaluated_depsgraph_get())
    solid = measure(shown.to_mesh())
    shown.to_mesh_clear()
    return solid


def fitting_shape(obj: Object, solid: Solid) -> str:
    """The simple shape that spreads its mass as a dynamic body does, or else its hull."""
    if solid.spread is None:
        return "BOX" if len(solid.points) <= 8 else "CONVEX_HULL"
    spread, size = solid.spread / np.outer(solid.size, solid.size), np.abs(solid.size * obj.scale)
    for shape, (inverse, even) in _SPREADS.items():
        is_even = np.ptp(size[:even]) < _ALIKE * size.max()
        if is_even and np.abs(spread * inverse - np.eye(3)).max() < _ALIKE:
            return shape
    return "CONVEX_HULL"


def _collider_shape(solid: Solid) -> str:
    return "MESH" if len(solid.triangles) else "WALLS" if len(solid.edges) else "PLANE"


def make_colliders(context: Context, shape: str, with_bodies: bool) -> None:
    chosen = [obj for obj in context.selected_objects if not is_connector(obj)]
    check_versions(*chosen)
    if not chosen:
        raise Refusal("No object is selected. Select the floor, or what bodies should hit.")
    for obj in chosen:
        if not is_editable(obj):
            raise Refusal(f'"{obj.name}" is linked from a library. Make a library override of it.')
    only_bodies = all(role_of(obj) == "DYNAMIC" for obj in chosen)
    for obj in chosen:
        if only_bodies or role_of(obj) != "DYNAMIC":
            own = _collider_shape(evaluated_solid(context, obj)) if shape == "AUTO" else shape
            obj.springworks.body.role, obj.springworks.body.collision_shape = "ANCHOR", own
    for obj in context.scene.objects if with_bodies else chosen:
        if (
            role_of(obj) == "DYNAMIC"
            and is_editable(obj)
            and obj.springworks.body.collision_shape == "NONE"
        ):
            obj.springworks.body.collision_shape = fitting_shape(obj, evaluated_solid(context, obj))


class SPRINGWORKS_OT_make_collider(Command):
    """Make the selected objects anchors that bodies land on and bump into"""

    bl_idname = "springworks.make_collider"
    bl_label = "Make Collider"

    shape: EnumProperty(
        name="Shape",
        items=(
            (
                "AUTO",
                "Automatic",
                "Its mesh; walls for an outline; a floor for an empty",
                "AUTO",
                0,
            ),
            *SHAPES[1:],
        ),
        options=FORGOTTEN,
    )
    with_bodies: BoolProperty(
        name="Shape All Bodies",
        description="Give each dynamic body that has no collision shape one that fits",
        default=True,
    )

    def run(self, context: Context) -> None:
        make_colliders(context, self.shape, self.with_bodies)


CLASSES = (SPRINGWORKS_OT_make_collider,)

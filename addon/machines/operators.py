"""Operators that make and change couplings and ropes, and put joints on circular edges."""

import bpy
from bpy.props import EnumProperty, IntProperty
from bpy.types import Context, Object, OperatorProperties
from mathutils import Matrix, Vector

from ..bridge.displacement import parent_frame
from ..operators.base import FORGOTTEN, Command
from ..operators.joints import add_joint
from ..operators.linking import ROLE_CHOICES, PairCommand, home_collection
from ..problems import Refusal
from ..properties import coupling, joint
from ..properties.access import is_coupling, is_editable, is_joint, is_rope
from ..properties.hooks import edited
from .circles import Circle, selected_circle
from .new_coupling import add_coupling, measure_wheels, selected_joints
from .new_rope import add_rope, insert_selected
from .tackle import add_tackle

_EDITS = (
    ("ADD", "Add", "Add the other selected objects after the active point", 0),
    ("REMOVE", "Remove", "Remove the active point", 1),
    ("UP", "Up", "Move the active point towards the first", 2),
    ("DOWN", "Down", "Move the active point towards the last", 3),
)


class SPRINGWORKS_OT_add_coupling(Command):
    """Make two selected joints move in a fixed ratio"""

    bl_idname = "springworks.add_coupling"
    bl_label = "Couple Joints"

    kind: EnumProperty(name="Kind", items=coupling.KINDS, default="GEARS")

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        how = next(text for name, _, text, *_ in coupling.KINDS if name == properties.kind)
        return f"Couple the two selected joints. {how}"

    def run(self, context: Context) -> None:
        add_coupling(context, *selected_joints(context), self.kind)


class SPRINGWORKS_OT_measure_wheels(Command):
    """Take the active coupling's radii from the meshes of its wheels"""

    bl_idname = "springworks.measure_wheels"
    bl_label = "Measure Wheels"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a coupling")
        return is_coupling(context.object) and is_editable(context.object)

    def run(self, context: Context) -> None:
        if not measure_wheels(context.scene, obj := context.object):
            raise Refusal(f'Coupling "{obj.name}" has no wheels with meshes. Type its radii.')


def _put_on(obj: Object, circle: Circle) -> None:
    turn = Vector((0, 0, 1)).rotation_difference(circle.axis.tolist())
    world = Matrix.LocRotScale(circle.centre.tolist(), turn, None)
    obj.matrix_basis = parent_frame(obj).inverted_safe() @ world
    obj.empty_display_size = max(2 * circle.radius, circle.depth)


class SPRINGWORKS_OT_joint_on_edges(PairCommand):
    """Put a joint on the axis of the selected circular edges, such as the rim of a hole.
    It joins the two selected objects, or one object to the world. A selected joint is moved"""

    bl_idname = "springworks.joint_on_edges"
    bl_label = "Joint on Edges"

    kind: EnumProperty(name="Kind", items=joint.KINDS, default="HINGE")

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select circular edges in Edit Mode")
        return context.mode in ("EDIT_MESH", "OBJECT")

    def _new_joint(self, context: Context, chosen: list[Object], circle: Circle) -> Object:
        if len(chosen) != 1:
            pair = self.selected_pair(context)
        else:
            pair = [bpy.data.objects.new("Mount", None), chosen[0]]
            pair[0].location, pair[0].empty_display_size = circle.centre.tolist(), circle.radius
        self._leave_edit_mode(context)
        if len(chosen) == 1:
            home_collection(context).objects.link(pair[0])
            pair[0].springworks.body.role = "ANCHOR"
        return add_joint(context, pair[0], pair[1], self.kind, (self.role_a, self.role_b))

    @staticmethod
    def _leave_edit_mode(context: Context) -> None:
        """Its undo steps would not hold a change to objects."""
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")

    def run(self, context: Context) -> None:
        edited_now = list(context.objects_in_mode) if context.mode == "EDIT_MESH" else []
        for obj in edited_now:
            obj.update_from_editmode()
        chosen = list(dict.fromkeys([*context.selected_objects, *edited_now]))
        joints = list(filter(is_joint, chosen))
        circle = selected_circle(edited_now or chosen)
        if joints:
            self._leave_edit_mode(context)
        for obj in joints or [self._new_joint(context, chosen, circle)]:
            _put_on(obj, circle)


class SPRINGWORKS_OT_add_rope(Command):
    """Run a rope between two selected objects, around or through any others that are selected"""

    bl_idname = "springworks.add_rope"
    bl_label = "Rope"

    role_a: EnumProperty(name="First End", items=ROLE_CHOICES, options=FORGOTTEN)
    role_b: EnumProperty(name="Last End", items=ROLE_CHOICES, options=FORGOTTEN)

    def run(self, context: Context) -> None:
        add_rope(context, (self.role_a, self.role_b))


class SPRINGWORKS_OT_add_tackle(Command):
    """Hang the selected load from the active object on sheaves and a rope"""

    bl_idname = "springworks.add_tackle"
    bl_label = "Block and Tackle"

    falls: IntProperty(
        name="Falls",
        description="The lengths of rope that share the load",
        default=4,
        min=1,
        max=16,
    )

    def run(self, context: Context) -> None:
        add_tackle(context, self.falls)


class SPRINGWORKS_OT_edit_rope(Command):
    """Change the points of the active rope"""

    bl_idname = "springworks.edit_rope"
    bl_label = "Edit Rope"

    action: EnumProperty(name="Action", items=_EDITS)

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        return next(text for name, _, text, _ in _EDITS if name == properties.action)

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a rope that is not from a library")
        obj = context.object
        return is_rope(obj) and is_editable(obj) and obj.override_library is None

    def run(self, context: Context) -> None:
        rope = context.object.springworks.rope
        now, last = rope.active_point, len(rope.points) - 1
        if self.action == "ADD":
            insert_selected(context, context.object)
        elif not 0 <= now <= last:
            raise Refusal(f'Rope "{context.object.name}" has no active point. Click one.')
        elif self.action == "REMOVE":
            rope.points.remove(now)
            rope.active_point = max(now - 1, 0)
        else:
            rope.active_point = min(max(now + (1 if self.action == "DOWN" else -1), 0), last)
            rope.points.move(now, rope.active_point)
        edited(rope)
        context.object.update_tag()


CLASSES = (
    SPRINGWORKS_OT_add_coupling,
    SPRINGWORKS_OT_measure_wheels,
    SPRINGWORKS_OT_joint_on_edges,
    SPRINGWORKS_OT_add_rope,
    SPRINGWORKS_OT_add_tackle,
    SPRINGWORKS_OT_edit_rope,
)

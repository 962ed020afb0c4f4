"""The active joint's settings."""

from bpy.types import Context, UILayout

from ..properties.access import is_joint
from ..properties.joint import JointSettings
from ..properties.joint_kinds import JOINT_KINDS
from .base import FOLDED, Panel, end_pickers, is_usable, optional, paragraph


class _JointPanel(Panel):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_joint(context.object) and is_usable(context.object)


def _draw_travel(layout: UILayout, joint: JointSettings, travel: str) -> None:
    unit, force = ("rad", "Torque (N·m)") if travel == "angle" else ("m", "Force (N)")
    optional(layout, joint, "use_limits", f"lower_{travel}", f"upper_{travel}")
    row = layout.row()
    row.prop(joint, "use_motor")
    if joint.use_motor:
        row.prop(joint, "use_target")
        column = layout.column(align=True)
        if joint.use_target:
            column.prop(joint, "motor_target", text=f"Target ({unit})")
        else:
            column.prop(joint, "motor_speed", text=f"Speed ({unit}/s)")
        column.prop(joint, "motor_force", text=f"Most {force}")


class SPRINGWORKS_PT_joint(_JointPanel):
    bl_label = "Joint"

    def draw(self, context: Context) -> None:
        layout, joint = self.layout, context.object.springworks.joint
        kind = JOINT_KINDS[joint.kind]
        layout.prop(joint, "kind", text="")
        end_pickers(layout, joint)
        paragraph(layout, context, f"Move this object to place the joint. {kind.hint}")
        kind.draw(layout, joint)
        if kind.travel:
            _draw_travel(layout, joint, kind.travel)
        layout.prop(joint, "collide")


def _spring_units(joint: JointSettings) -> set[bool]:
    """For each unit that the spring has, whether it is that of turning."""
    kind = JOINT_KINDS[joint.kind]
    return {freedom.turns for freedom in kind.freedoms(joint) if freedom.is_sprung}


class SPRINGWORKS_PT_joint_spring(_JointPanel):
    bl_label = "Spring"
    bl_parent_id = "SPRINGWORKS_PT_joint"
    bl_options = FOLDED

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and bool(_spring_units(context.object.springworks.joint))

    def draw(self, context: Context) -> None:
        joint, column = context.object.springworks.joint, self.layout.column(align=True)
        for name, units in (("stiffness", ("N/m", "N·m/rad")), ("damping", ("N·s/m", "N·m·s/rad"))):
            shown = ", ".join(units[turns] for turns in sorted(_spring_units(joint)))
            column.prop(joint, name, text=f"{name.title()} ({shown})")


CLASSES = (SPRINGWORKS_PT_joint, SPRINGWORKS_PT_joint_spring)

"""The active joint's settings."""

from typing import Any

from ..properties.access import is_joint
from .base import FOLDED, Panel, end_pickers, is_usable, numbers, optional, paragraph


class _JointPanel(Panel):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return is_joint(context.object) and is_usable(context.object)


def _draw_one_axis(layout: Any, joint: Any) -> None:
    turns = joint.kind == "HINGE"
    travel = "angle" if turns else "shift"
    optional(layout, joint, "use_limits", f"lower_{travel}", f"upper_{travel}")
    layout.prop(joint, "use_motor")
    if joint.use_motor:
        column = layout.column(align=True)
        column.prop(joint, "motor_speed", text="Speed (rad/s)" if turns else "Speed (m/s)")
        column.prop(joint, "motor_force", text="Most Torque (N·m)" if turns else "Most Force (N)")


def _draw_six_axes(layout: Any, joint: Any) -> None:
    for motion in ("shift", "turn"):
        column = layout.column(align=True)
        for i, axis in enumerate("xyz"):
            row = column.split(factor=0.4, align=True)
            row.label(text=f"{motion} {axis}".title())
            row.prop(joint, f"{motion}_{axis}", text="")
            if getattr(joint, f"{motion}_{axis}") == "LIMITED":
                row = column.row(align=True)
                for end in ("lower", "upper"):
                    row.prop(joint, f"{end}_{motion}s", index=i, text="")


class SPRINGWORKS_PT_joint(_JointPanel):
    bl_label = "Joint"

    def draw(self, context: Any) -> None:
        layout, joint = self.layout, context.object.springworks.joint
        layout.prop(joint, "kind", text="")
        end_pickers(layout, joint)
        paragraph(layout, context, "Move this object to place the joint. Its Z is the axis.")
        if joint.kind in ("HINGE", "SLIDER"):
            _draw_one_axis(layout, joint)
        elif joint.kind == "GENERIC":
            _draw_six_axes(layout, joint)
        layout.prop(joint, "collide")


class SPRINGWORKS_PT_joint_reaction(_JointPanel):
    bl_label = "Reaction"
    bl_parent_id = "SPRINGWORKS_PT_joint"
    bl_options = FOLDED

    def draw(self, context: Any) -> None:
        numbers(self.layout, context.object.springworks.joint, "reaction_force", "reaction_torque")


CLASSES = (SPRINGWORKS_PT_joint, SPRINGWORKS_PT_joint_reaction)

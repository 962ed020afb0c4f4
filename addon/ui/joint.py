"""The active joint's settings."""

from typing import Any

from ..properties.access import is_joint
from .base import Panel, end_pickers, is_usable, paragraph


class SPRINGWORKS_PT_joint(Panel):
    bl_label = "Joint"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return is_joint(context.object) and is_usable(context.object)

    def draw(self, context: Any) -> None:
        joint = context.object.springworks.joint
        self.layout.prop(joint, "kind", text="")
        end_pickers(self.layout, joint)
        paragraph(self.layout, context, "Move this object to place the joint. Its Z is the axis.")


CLASSES = (SPRINGWORKS_PT_joint,)

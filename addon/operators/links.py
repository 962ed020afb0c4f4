"""Operators on links."""

import bpy
from bpy.props import EnumProperty
from bpy.types import Context, OperatorProperties

from ..bridge.drawn_curve import new_curve
from ..properties.access import is_connector, is_link
from ..properties.link import KINDS
from .base import Command
from .linking import PairCommand, add_link
from .tuning import PRESETS, apply_preset, carry_load


class SPRINGWORKS_OT_add_link(PairCommand):
    """Join the two selected objects"""

    bl_idname = "springworks.add_link"
    bl_label = "Add Link"

    kind: EnumProperty(name="Kind", items=KINDS, default="KELVIN_VOIGT")

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        law = next(text for name, _, text, *_ in KINDS if name == properties.kind)
        return f"Join the two selected objects. {law}"

    def run(self, context: Context) -> None:
        a, b = self.selected_pair(context)
        add_link(context, a, b, self.kind, (self.role_a, self.role_b))


class _LinkCommand(Command):
    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a link")
        return is_link(context.object)


class SPRINGWORKS_OT_remove_link(Command):
    """Delete the active link, joint, coupling or rope. Its ends keep their roles"""

    bl_idname = "springworks.remove_link"
    bl_label = "Remove"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_connector(context.object)

    def run(self, context: Context) -> None:
        bpy.data.objects.remove(context.object)


class SPRINGWORKS_OT_apply_preset(_LinkCommand):
    """Set the frequency and damping ratio of the active link"""

    bl_idname = "springworks.apply_preset"
    bl_label = "Preset"

    preset: EnumProperty(
        name="Preset",
        items=[
            (name, label, f"{frequency:g} Hz with a damping ratio of {ratio:g}", number)
            for name, (label, frequency, ratio, number) in PRESETS.items()
        ],
    )

    def run(self, context: Context) -> None:
        apply_preset(context.object.springworks.link, self.preset)


class SPRINGWORKS_OT_carry_load(_LinkCommand):
    """Set the rest length of each selected link so that it holds its load in the start pose"""

    bl_idname = "springworks.carry_load"
    bl_label = "Carry Load"

    def run(self, context: Context) -> None:
        chosen = dict.fromkeys([context.object, *context.selected_objects])
        carry_load(context.scene, list(filter(is_link, chosen)))


class SPRINGWORKS_OT_new_curve(_LinkCommand):
    """Give the active link a force–stretch curve of its own"""

    bl_idname = "springworks.new_curve"
    bl_label = "New Curve"

    def run(self, context: Context) -> None:
        link = context.object.springworks.link
        link.curve, link.use_curve = link.curve.copy() if link.curve else new_curve(), True


CLASSES = (
    SPRINGWORKS_OT_add_link,
    SPRINGWORKS_OT_remove_link,
    SPRINGWORKS_OT_apply_preset,
    SPRINGWORKS_OT_carry_load,
    SPRINGWORKS_OT_new_curve,
)

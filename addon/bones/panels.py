"""The Spring Bones panel, which shows only for an armature."""

from bpy.types import Context, PoseBone, UILayout

from ..properties.access import has_settings, is_baked
from ..properties.versions import is_newer
from ..ui.base import FOLDED, Panel, numbers, optional, paragraph
from .layout import chain_head, has_chains
from .operators import key_state

_KEY_ICONS = {"KEYED": "DECORATE_KEYFRAME", "ANIMATED": "DECORATE_ANIMATE", "": "DECORATE"}


def _keyable(layout: UILayout, context: Context, head: PoseBone, *names: str) -> None:
    """Each has a button for its key, since Blender's I key cannot reach a bone's settings."""
    column = layout.column(align=True)
    for name in names:
        row, state = column.row(align=True), key_state(head, name, context.scene.frame_current)
        row.prop(head.springworks.chain, name)
        row.operator("springworks.key_chain", text="", icon=_KEY_ICONS[state]).setting = name


class SPRINGWORKS_PT_chain(Panel):
    bl_label = "Spring Bones"
    bl_order = 0  # after the main panels, which are registered first

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = context.object
        return (
            obj is not None and obj.type == "ARMATURE" and not (has_settings(obj) and is_newer(obj))
        )

    def draw(self, context: Context) -> None:
        layout, head = self.layout, chain_head(context.active_pose_bone)
        if context.mode != "POSE":
            paragraph(layout, context, "Select bones in Pose Mode to add or change spring bones.")
        else:
            row = layout.row(align=True)
            row.operator("springworks.add_spring_bones", icon="BONE_DATA")
            row.operator_menu_enum("springworks.add_spring_bones", "preset", text="", icon="PRESET")
        if head is not None:
            row = layout.row(align=True)
            row.label(text=head.name, icon="GROUP_BONE", translate=False)
            row.operator("springworks.copy_chain_settings", text="", icon="DUPLICATE")
            row.operator("springworks.remove_spring_bones", text="", icon="X")
            if is_baked(head):
                paragraph(layout, context, "Baked. Changes show after Free Bake or another Bake.")
            chain = head.springworks.chain
            _keyable(layout, context, head, "frequency", "damping_ratio", "gravity", "influence")
            optional(layout, chain, "collide", "radius")
        if context.object and has_chains(context.object):
            row = layout.row(align=True)
            row.operator("springworks.fit_colliders")
            row.operator("springworks.bake_actions")


class SPRINGWORKS_PT_chain_more(Panel):
    bl_label = "More"
    bl_parent_id = "SPRINGWORKS_PT_chain"
    bl_options = FOLDED

    @classmethod
    def poll(cls, context: Context) -> bool:
        return chain_head(context.active_pose_bone) is not None

    def draw(self, context: Context) -> None:
        layout, head = self.layout, chain_head(context.active_pose_bone)
        assert head is not None
        chain = head.springworks.chain
        numbers(layout, chain, "taper", "stretch", "travel")
        optional(layout, chain, "use_angle_limit", "angle_limit")
        _keyable(layout, context, head, "reset")
        numbers(layout, chain, "drag", "field_weight", "mass", "load_weight")
        if chain.collide:
            layout.column().prop(chain, "collision_groups")
        layout.operator("springworks.tie_chains")


CLASSES = (SPRINGWORKS_PT_chain, SPRINGWORKS_PT_chain_more)

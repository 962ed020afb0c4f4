"""The Ragdoll panel, which shows only for an armature or its skin."""

from bpy.types import Context

from ..bones.holders import parts_of
from ..properties.access import has_settings, role_of
from ..properties.versions import is_newer
from ..ui.base import Panel, numbers, optional, paragraph
from .operators import character_of


class SPRINGWORKS_PT_ragdoll(Panel):
    bl_label = "Ragdoll"
    bl_order = 1

    @classmethod
    def poll(cls, context: Context) -> bool:
        rig = character_of(context)
        return rig is not None and not (has_settings(rig) and is_newer(rig))

    def draw(self, context: Context) -> None:
        layout, rig = self.layout, character_of(context)
        assert rig is not None
        row = layout.row(align=True)
        row.operator("springworks.make_ragdoll", icon="ARMATURE_DATA")
        if not parts_of(rig):
            return
        row.operator("springworks.remove_ragdoll", text="", icon="X")
        ragdoll = rig.springworks.ragdoll
        numbers(layout, ragdoll, "release_frame", "strength", "frequency")
        layout.prop(ragdoll, "self_collide")
        if context.mode != "POSE":
            paragraph(layout, context, "Click a bone in Pose Mode to change its mass or limits.")


class SPRINGWORKS_PT_ragdoll_limb(Panel):
    bl_label = "Bone"
    bl_parent_id = "SPRINGWORKS_PT_ragdoll"

    @classmethod
    def poll(cls, context: Context) -> bool:
        bone = context.active_pose_bone if context.mode == "POSE" else None
        return bone is not None and has_settings(bone) and bone.springworks.ragdoll.is_part

    def draw_header_preset(self, context: Context) -> None:
        if bone := context.active_pose_bone:
            self.layout.label(text=bone.name, translate=False)

    def draw(self, context: Context) -> None:
        layout, bone = self.layout, context.active_pose_bone
        assert bone is not None
        settings = bone.springworks
        if role_of(bone) != "DYNAMIC":
            return paragraph(layout, context, "This bone moves with the body above it.")
        numbers(layout, settings.body, "mass", "friction", "restitution")
        numbers(layout, settings.ragdoll, "cone", "twist_limits", "lean", "stiffness", "damping")
        layout.prop(settings, "radius")
        optional(layout, settings, "use_ends", "end_a", "end_b")


CLASSES = (SPRINGWORKS_PT_ragdoll, SPRINGWORKS_PT_ragdoll_limb)

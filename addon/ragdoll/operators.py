"""Making a ragdoll, and taking it off."""

import math

from bpy.props import BoolProperty, FloatProperty, IntProperty
from bpy.types import Context, Object

from ..bridge.timeline import remapping
from ..operators.base import FORGOTTEN, Command
from ..problems import Refusal
from .making import MOST_LIMBS, make_ragdoll, remove_ragdoll


def character_of(context: Context) -> Object | None:
    """The active armature, or that of the active skin."""
    obj = context.object
    return obj and (obj if obj.type == "ARMATURE" else obj.find_armature())


def _character(context: Context) -> Object:
    if (rig := character_of(context)) is None:
        raise Refusal("The active object is no armature. Click the character's armature first.")
    return rig


class SPRINGWORKS_OT_make_ragdoll(Command):
    """Turn the armature's main bones into jointed bodies, which fall from a release frame on"""

    bl_idname = "springworks.make_ragdoll"
    bl_label = "Make Ragdoll"

    release_frame: IntProperty(
        name="Release Frame",
        description="Up to this frame it follows its animation. The current frame, unless set",
        options=FORGOTTEN,
    )
    bodies: IntProperty(
        name="Bodies",
        description="The most bones that become bodies. The others are carried by them",
        default=14,
        min=1,
        max=MOST_LIMBS,
    )
    only_selected: BoolProperty(
        name="Only Selected Bones",
        description="Make bodies of the selected bones. Those above them keep their animation",
        options=FORGOTTEN,
    )
    mass: FloatProperty(
        name="Mass (kg)",
        description="Of all its bodies together. At 0, the skin is filled with water",
        min=0.0,
        options=FORGOTTEN,
    )

    def run(self, context: Context) -> None:
        scene, rig, chosen = context.scene, _character(context), None
        if not self.properties.is_property_set("release_frame"):
            self.release_frame = math.ceil(scene.frame_current * remapping(scene))
        if self.only_selected:
            chosen = [b.name for b in context.selected_pose_bones or () if b.id_data == rig]
        report = make_ragdoll(scene, rig, self.bodies, chosen, self.mass, self.release_frame)
        self.report({"INFO"}, report)


class SPRINGWORKS_OT_remove_ragdoll(Command):
    """Give the armature back to its animation"""

    bl_idname = "springworks.remove_ragdoll"
    bl_label = "Remove Ragdoll"

    def run(self, context: Context) -> None:
        remove_ragdoll(context.scene, _character(context))


CLASSES = (SPRINGWORKS_OT_make_ragdoll, SPRINGWORKS_OT_remove_ragdoll)

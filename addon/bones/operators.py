"""The commands for spring bones. What does heavy work is imported on use."""

import math
from collections.abc import Generator

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty
from bpy.types import Context, Event, Object, PoseBone

from ..compat import curves_of
from ..operators.base import FORGOTTEN, Command, Outcome, check_versions
from ..operators.long_work import LongCommand
from ..problems import Refusal
from ..properties.access import is_editable
from ..properties.chain import KEYABLE, ChainSettings
from .capsules import fit_colliders
from .layout import begins_chain, chain_head, has_chains
from .tying import tie_chains

PRESETS = (
    ("HAIR", "Hair", "Soft, and hangs under its weight", "STRANDS", 0),
    ("TAIL", "Tail", "Keeps its shape, and follows through", "CURVE_PATH", 1),
    ("EAR", "Ear", "Quick and springy", "CONE", 2),
    ("STRAP", "Strap", "Limp, like a belt or a chain", "LINKED", 3),
    ("JIGGLE", "Jiggle", "Wobbles in every direction, like flesh", "MOD_SOFT", 4),
)
_PRESET_FIELDS = ("frequency", "damping_ratio", "gravity", "taper", "stretch", "drag")
_PRESET_VALUES = {
    "HAIR": (0.9, 0.5, 1.0, 0.4, 0.0, 0.4),
    "TAIL": (1.8, 0.35, 0.15, 0.5, 0.0, 0.1),
    "EAR": (3.5, 0.25, 0.1, 0.2, 0.0, 0.1),
    "STRAP": (0.35, 1.0, 1.0, 0.0, 0.0, 0.2),
    "JIGGLE": (4.0, 0.2, 0.0, 0.0, 1.0, 0.0),
}
_PRESET_LIMITS = {"EAR": math.radians(60), "JIGGLE": math.radians(30)}
_RADIUS = 0.04  # of the chain's length


def _selected(context: Context) -> list[PoseBone]:
    bones = list(context.selected_pose_bones or ())
    if not bones:
        raise Refusal("No bone is selected. Select the first bone of each chain in Pose Mode.")
    for armature in {bone.id_data for bone in bones}:
        check_versions(armature)  # pyright: ignore[reportArgumentType]
        if not is_editable(armature):
            raise Refusal(f'"{armature.name}" is linked from a library. Make a library override.')
    return bones


def _selected_heads(context: Context) -> list[PoseBone]:
    return list(dict.fromkeys(filter(None, map(chain_head, _selected(context)))))


def _reach(bone: PoseBone) -> float:
    """From its head to the farthest tail below it, in the world."""
    turn = bone.id_data.matrix_world.to_3x3()  # pyright: ignore
    return max((turn @ (b.tail - bone.head)).length for b in (bone, *bone.children_recursive))


def _apply_preset(bone: PoseBone, preset: str) -> None:
    chain = bone.springworks.chain
    for name, value in zip(_PRESET_FIELDS, _PRESET_VALUES[preset], strict=True):
        setattr(chain, name, value)
    chain.collide = preset != "JIGGLE"  # flesh lies inside its own body's colliders
    chain.use_angle_limit = preset in _PRESET_LIMITS
    chain.angle_limit = _PRESET_LIMITS.get(preset, chain.angle_limit)
    if not chain.is_property_set("radius"):
        chain.radius = float(f"{_RADIUS * _reach(bone):.2g}")
    chain.enabled = True


def key_state(head: PoseBone, setting: str, frame: int) -> str:
    """It is keyed if a key at this frame holds its value, and animated if it has other keys."""
    chain, data = head.springworks.chain, head.id_data.animation_data  # pyright: ignore
    curves = curves_of(data) if data else None
    if not curves or (curve := curves.find(chain.path_from_id(setting))) is None:
        return ""
    now = (frame, getattr(chain, setting))
    return "KEYED" if any(key.co[:] == now for key in curve.keyframe_points) else "ANIMATED"


def _armature(context: Context) -> Object:
    obj = context.object
    if obj is None or obj.type != "ARMATURE":
        raise Refusal("The active object is no armature. Click the character's armature first.")
    return obj


class _InPoseMode(Command):
    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select bones in Pose Mode")
        return context.mode == "POSE"


class SPRINGWORKS_OT_add_spring_bones(_InPoseMode):
    """Let the selected bones, and all below them, swing about their animation"""

    bl_idname = "springworks.add_spring_bones"
    bl_label = "Add Spring Bones"

    preset: EnumProperty(name="Preset", items=PRESETS, default="TAIL")

    def run(self, context: Context) -> None:
        bones = _selected(context)
        chosen = set(bones)
        for bone in bones:
            if begins_chain(bone) or chosen.isdisjoint(bone.parent_recursive):
                _apply_preset(bone, self.preset)


class SPRINGWORKS_OT_remove_spring_bones(_InPoseMode):
    """Turn off the chains that the selected bones are in. They keep their settings"""

    bl_idname = "springworks.remove_spring_bones"
    bl_label = "Remove Spring Bones"

    def run(self, context: Context) -> None:
        for head in _selected_heads(context):
            head.springworks.chain.enabled = False


class SPRINGWORKS_OT_copy_chain_settings(_InPoseMode):
    """Give the selected chains the settings of the active bone's chain"""

    bl_idname = "springworks.copy_chain_settings"
    bl_label = "Copy to Selected Chains"

    def run(self, context: Context) -> None:
        source = chain_head(context.active_pose_bone)
        heads = [head for head in _selected_heads(context) if head != source]
        if source is None or not heads:
            raise Refusal(
                "There are no two chains to copy between. Select bones of the chains to change, "
                "then shift-select one of the chain to copy from."
            )
        for head in heads:
            for name in ChainSettings.__annotations__:
                setattr(head.springworks.chain, name, getattr(source.springworks.chain, name))
        self.report({"INFO"}, f"Copied to {len(heads)} {'chain' if len(heads) == 1 else 'chains'}")


class SPRINGWORKS_OT_tie_chains(_InPoseMode):
    """Link each selected spring bone to its neighbours in other chains, as around a skirt"""

    bl_idname = "springworks.tie_chains"
    bl_label = "Tie Chains"

    def run(self, context: Context) -> None:
        count = tie_chains(context, _selected(context))
        self.report({"INFO"}, f"Made {count} {'tie' if count == 1 else 'ties'}")


class SPRINGWORKS_OT_key_chain(_InPoseMode):
    """Key this setting at the current frame, or remove the key that holds its present value"""

    bl_idname = "springworks.key_chain"
    bl_label = "Key Chain Setting"
    bl_options = {"UNDO", "INTERNAL"}

    setting: EnumProperty(items=[(name, name, "", number) for number, name in enumerate(KEYABLE)])

    def run(self, context: Context) -> None:
        if (head := chain_head(context.active_pose_bone)) is None:
            raise Refusal("The active bone is no spring bone. Click one that is.")
        chain = head.springworks.chain
        if key_state(head, self.setting, context.scene.frame_current) == "KEYED":
            chain.keyframe_delete(self.setting)
        else:
            chain.keyframe_insert(self.setting, group=head.name)


class SPRINGWORKS_OT_fit_colliders(Command):
    """Put capsules on the bones of the active armature, sized from its skin"""

    bl_idname = "springworks.fit_colliders"
    bl_label = "Fit Colliders"

    only_selected: BoolProperty(name="Only Selected Bones", options=FORGOTTEN)
    smallest: FloatProperty(
        name="Smallest",
        description="Leave out capsules that are thinner than this share of the thickest",
        default=0.2,
        min=0.0,
        max=1.0,
        subtype="FACTOR",
    )

    def run(self, context: Context) -> None:
        armature = _armature(context)
        bones = _selected(context) if self.only_selected else armature.pose.bones
        names = {bone.name for bone in bones if bone.id_data == armature}
        made = fit_colliders(context.scene, armature, names, self.smallest)
        self.report({"INFO"}, f"Fitted {len(made)} {'capsule' if len(made) == 1 else 'capsules'}")


class ActionChoice(bpy.types.PropertyGroup):
    use: BoolProperty(name="Bake", default=True)


class SPRINGWORKS_OT_bake_actions(LongCommand):
    """Make a copy of each action of the active armature, with its spring bones baked in"""

    bl_idname = "springworks.bake_actions"
    bl_label = "Bake Actions"
    doing = "Baking"

    actions: CollectionProperty(
        type=ActionChoice, description="By name; all that fit, unless set", options=FORGOTTEN
    )

    def begin(self, context: Context) -> Generator[float, None, None]:
        from .batch import actions_for, bake_actions

        armature = _armature(context)
        if not has_chains(armature):
            raise Refusal(f'"{armature.name}" has no spring bones. Add some in Pose Mode.')
        known = {action.name: action for action in actions_for(armature)}
        names = [choice.name for choice in self.actions if choice.use] if self.actions else known
        if strangers := [name for name in names if name not in known]:
            raise Refusal(f'No action "{strangers[0]}" poses "{armature.name}". Pick another.')
        if not names:
            raise Refusal(f'There is no action to bake for "{armature.name}". Key or tick one.')
        self._count = len(names)
        return bake_actions(context.scene, armature, [known[name] for name in names])

    def finish(self) -> None:
        self.report({"INFO"}, f"Baked {self._count} {'action' if self._count == 1 else 'actions'}")

    def draw(self, context: Context) -> None:
        column = self.layout.column_flow(columns=1 + len(self.actions) // 20, align=True)
        for choice in self.actions:
            column.prop(choice, "use", text=choice.name, translate=False)

    def invoke(self, context: Context, event: Event) -> Outcome:
        from .batch import actions_for

        obj = context.object
        for action in actions_for(obj) if obj and obj.pose and not self.actions else ():
            self.actions.add().name = action.name
        if bpy.app.background or not self.actions:
            return self.execute(context)
        return context.window_manager.invoke_props_dialog(self, confirm_text="Bake")


CLASSES = (
    SPRINGWORKS_OT_add_spring_bones,
    SPRINGWORKS_OT_remove_spring_bones,
    SPRINGWORKS_OT_copy_chain_settings,
    SPRINGWORKS_OT_tie_chains,
    SPRINGWORKS_OT_key_chain,
    SPRINGWORKS_OT_fit_colliders,
    ActionChoice,
    SPRINGWORKS_OT_bake_actions,
)

"""Bake and Free Bake. What does the work is imported on use, to keep enabling quick."""

from collections.abc import Generator

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty
from bpy.types import Context, Event, Scene

from ..runtime.handlers import exclusively
from .base import FORGOTTEN, Command, Outcome
from .long_work import LongCommand


class SPRINGWORKS_OT_bake(LongCommand):
    """Write the motion as location and rotation keyframes, which play without Springworks"""

    bl_idname = "springworks.bake"
    bl_label = "Bake"
    doing = "Baking"

    frame_start: IntProperty(name="Start", description="The scene's, unless set", options=FORGOTTEN)
    frame_end: IntProperty(name="End", description="The scene's, unless set", options=FORGOTTEN)
    step: FloatProperty(
        name="Step",
        description="Frames between keys. Below 1 keeps fast spins right under motion blur",
        default=1.0,
        min=0.02,  # Blender merges keys that are closer than 0.01
        soft_max=10.0,
        options=FORGOTTEN,
    )
    only_selected: BoolProperty(
        name="Only Selected", description="Leave the other bodies live", options=FORGOTTEN
    )
    for_export: BoolProperty(
        name="For Export",
        description="Also give coils and rigged meshes bones and skin, which glTF and FBX keep",
    )
    ask: BoolProperty(description="Show these options first", options={"HIDDEN", "SKIP_SAVE"})

    def _fill_in_range(self, scene: Scene) -> None:
        for end in ("frame_start", "frame_end"):
            if not self.properties.is_property_set(end):
                setattr(self, end, getattr(scene, end))

    def begin(self, context: Context) -> Generator[float, None, None]:
        from ..bake.job import Bake

        self._fill_in_range(context.scene)
        with exclusively():
            self._bake = Bake(
                context.scene,
                self.frame_start,
                self.frame_end,
                self.step,
                self.only_selected,
                self.for_export,
            )
        return self._bake.work()

    def finish(self) -> None:
        with exclusively():
            self._bake.commit()
        count = len(self._bake.objects)
        self.report({"INFO"}, f"Baked {count} {'body' if count == 1 else 'bodies'}")

    def execute(self, context: Context) -> Outcome:
        if self.ask:  # the dialog was confirmed
            self.ask = False
            return self.invoke(context, None)
        return super().execute(context)

    def invoke(self, context: Context, event: Event | None) -> Outcome:
        if bpy.app.background:
            return super().execute(context)
        if self.ask:
            self._fill_in_range(context.scene)
            return context.window_manager.invoke_props_dialog(self, confirm_text="Bake")
        return self.run_in_slices(context)


class SPRINGWORKS_OT_free_bake(Command):
    """Remove the baked keyframes, and return to the live simulation"""

    bl_idname = "springworks.free_bake"
    bl_label = "Free Bake"

    def run(self, context: Context) -> None:
        from ..bake.job import free_bake

        with exclusively():
            free_bake(context.scene)


CLASSES = (SPRINGWORKS_OT_bake, SPRINGWORKS_OT_free_bake)

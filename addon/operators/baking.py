"""Bake and Free Bake."""

from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty

from ..bake.actions import free_keys
from ..bake.job import Bake, baked_objects
from ..bake.links import free_links
from ..problems import Refusal
from ..runtime.handlers import exclusively
from .base import FORGOTTEN, Command, check_versions


class SPRINGWORKS_OT_bake(Command):
    """Write the motion as location and rotation keyframes, which play without Springworks"""

    bl_idname = "springworks.bake"
    bl_label = "Bake"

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
    ask: BoolProperty(description="Show these options first", options={"HIDDEN", "SKIP_SAVE"})

    def _fill_in_range(self, scene: Any) -> None:
        for end in ("frame_start", "frame_end"):
            if not self.properties.is_property_set(end):
                setattr(self, end, getattr(scene, end))

    def _begin(self, context: Any) -> Bake:
        self._fill_in_range(context.scene)
        with exclusively():
            return Bake(
                context.scene, self.frame_start, self.frame_end, self.step, self.only_selected
            )

    def _finish(self, bake: Bake) -> None:
        with exclusively():
            bake.commit()
        count = len(bake.objects)
        self.report({"INFO"}, f"Baked {count} {'body' if count == 1 else 'bodies'}")

    def run(self, context: Any) -> None:
        bake = self._begin(context)
        with exclusively():
            for _ in bake.work():
                pass
        self._finish(bake)

    def execute(self, context: Any) -> Any:
        if self.ask:  # the dialog was confirmed
            self.ask = False
            return self.invoke(context, None)
        return super().execute(context)

    def invoke(self, context: Any, event: Any) -> Any:
        if bpy.app.background:
            return super().execute(context)
        manager = context.window_manager
        if self.ask:
            self._fill_in_range(context.scene)
            return manager.invoke_props_dialog(self, confirm_text="Bake")
        try:
            check_versions(context.scene)
            self._bake = self._begin(context)
        except Refusal as refusal:
            return self.refuse(refusal)
        self._work = self._bake.work()
        self._timer = manager.event_timer_add(0.01, window=context.window)
        manager.progress_begin(0, 100)
        manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        """Takes every event, so that the scene cannot change under the bake."""
        if event.type == "ESC":
            self.cancel(context)
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        try:
            with exclusively():
                done = next(self._work, None)
        except Refusal as refusal:
            self.cancel(context)
            return self.refuse(refusal)
        if done is None:
            self.cancel(context)
            self._finish(self._bake)
            return {"FINISHED"}
        context.window_manager.progress_update(int(100 * done))
        context.workspace.status_text_set(f"Baking: {done:.0%}. Press Esc to cancel")
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        context.window_manager.event_timer_remove(self._timer)
        context.window_manager.progress_end()
        context.workspace.status_text_set(None)


class SPRINGWORKS_OT_free_bake(Command):
    """Remove the baked keyframes, and return to the live simulation"""

    bl_idname = "springworks.free_bake"
    bl_label = "Free Bake"

    def run(self, context: Any) -> None:
        with exclusively():
            for obj in baked_objects(context.scene):
                free_keys(obj)
            free_links(context.scene)


CLASSES = (SPRINGWORKS_OT_bake, SPRINGWORKS_OT_free_bake)

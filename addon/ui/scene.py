"""The scene's settings."""

from bpy.types import Context

from ..runtime import accelerator
from ..runtime.session import sessions
from . import pace
from .base import FOLDED, Panel, is_usable, numbers, optional, paragraph
from .stale_notice import STALE


class _ScenePanel(Panel):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_usable(context.scene)


class SPRINGWORKS_PT_simulation(_ScenePanel):
    bl_label = "Simulation"

    def draw_header(self, context: Context) -> None:
        self.layout.prop(context.scene.springworks, "enabled", text="")

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.springworks
        layout.prop(settings, "accuracy")
        if settings.accuracy == "FIXED":
            layout.prop(settings, "steps_per_second")
        if hint := pace.hint(context.scene):
            paragraph(layout.box(), context, hint, margin=60)
        session = sessions.get(context.scene.session_uid)
        if session is not None and session.is_stale:
            layout.label(text=STALE, icon="TIME")
        elif session is not None and session.cache is not None:
            line, trouble = accelerator.summary(session.cache.backend)
            note = layout.row()
            note.active = False
            note.label(text=line)
            if trouble:
                box = layout.box()
                box.label(text="Not accelerated", icon="ERROR")
                paragraph(box, context, trouble, margin=60)


class _SceneSection(_ScenePanel):
    bl_parent_id = "SPRINGWORKS_PT_simulation"
    bl_options = FOLDED


class SPRINGWORKS_PT_time(_SceneSection):
    bl_label = "Start and Time"

    def draw(self, context: Context) -> None:
        settings = context.scene.springworks
        optional(self.layout, settings, "use_start_frame", "start_frame")
        numbers(self.layout, settings, "preroll", "time_scale")
        self.layout.prop(settings, "settle")
        self.layout.prop(settings, "loop")


class SPRINGWORKS_PT_world(_SceneSection):
    bl_label = "Gravity, Air and Attraction"

    def draw(self, context: Context) -> None:
        layout, scene = self.layout, context.scene
        layout.prop(scene, "use_gravity", text="Gravity")
        column = layout.column()
        column.active = scene.use_gravity
        column.prop(scene, "gravity", text="")
        numbers(layout, scene.springworks, "air_density", "wind")
        numbers(layout, scene.springworks, "attraction", "softening")


CLASSES = (SPRINGWORKS_PT_simulation, SPRINGWORKS_PT_time, SPRINGWORKS_PT_world)

"""Export CSV."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty
from bpy_extras.io_utils import ExportHelper

from ..operators.base import Command, check_versions
from ..problems import Refusal
from ..runtime.handlers import exclusively
from .table import Export


class SPRINGWORKS_OT_export_csv(Command, ExportHelper):  # pyright: ignore[reportIncompatibleMethodOverride]
    """Save lengths, tensions, positions, velocities and energy over the scene's range"""

    bl_idname = "springworks.export_csv"
    bl_label = "Export CSV"
    bl_options = set()
    filename_ext = ".csv"

    filepath: StringProperty(name="File Path", subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.csv", options={"HIDDEN"})
    step: FloatProperty(
        name="Step",
        description="Frames between rows",
        default=1.0,
        min=0.01,
        soft_max=10.0,
        options={"SKIP_SAVE"},
    )
    only_selected: BoolProperty(
        name="Only Selected",
        description="Leave out the other links and bodies. Energy is still the whole scene's",
        options={"SKIP_SAVE"},
    )

    def _begin(self, context: Any) -> None:
        path = Path(bpy.path.abspath(self.filepath))
        if not path.name or path.is_dir():
            raise Refusal(f'"{self.filepath}" is not the name of a file. Choose one.')
        step = float(f"{self.step:.6g}")  # as typed, without the error of a 32-bit float
        with exclusively():
            self._export = Export(context.scene, path, step, self.only_selected)
        self._work: Any = self._export.work()

    def _finish(self) -> None:
        self.report({"INFO"}, f"Exported {len(self._export.frames):,} rows to {self.filepath}")

    def run(self, context: Any) -> None:
        self._begin(context)
        with exclusively():
            for _ in self._work:
                pass
        self._finish()

    def execute(self, context: Any) -> Any:
        if bpy.app.background or not self.options.is_invoke:
            return super().execute(context)
        try:
            check_versions(context.scene)
            self._begin(context)
        except Refusal as refusal:
            return self.refuse(refusal)
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        """Takes every event, so that the scene cannot change under the export."""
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
            self._finish()
            return {"FINISHED"}
        context.workspace.status_text_set(f"Exporting: {done:.0%}. Press Esc to cancel")
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        if hasattr(self, "_timer"):  # closing the file browser comes here too
            self._work.close()
            context.window_manager.event_timer_remove(self._timer)
            context.workspace.status_text_set(None)

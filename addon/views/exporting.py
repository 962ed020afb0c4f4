"""Export CSV."""

from collections.abc import Generator
from pathlib import Path

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty
from bpy.types import Context
from bpy_extras.io_utils import ExportHelper

from ..operators.base import Outcome
from ..operators.long_work import LongCommand
from ..problems import Refusal
from ..runtime.handlers import exclusively


class SPRINGWORKS_OT_export_csv(LongCommand, ExportHelper):  # pyright: ignore[reportIncompatibleMethodOverride]
    """Save lengths, tensions, positions, velocities and energy over the scene's range"""

    bl_idname = "springworks.export_csv"
    bl_label = "Export CSV"
    doing = "Exporting"
    bl_options = {"UNDO"}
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

    def begin(self, context: Context) -> Generator[float, None, None]:
        from .csv_file import Export  # not needed for enabling, which must be quick

        path = Path(bpy.path.abspath(self.filepath))
        if not path.name or path.is_dir():
            raise Refusal(f'"{self.filepath}" is not the name of a file. Choose one.')
        step = float(f"{self.step:.6g}")  # as typed, without the error of a 32-bit float
        with exclusively():
            self._export = Export(context.scene, path, step, self.only_selected)
        return self._export.work()

    def finish(self) -> None:
        self.report({"INFO"}, f"Exported {len(self._export.frames):,} rows to {self.filepath}")

    def execute(self, context: Context) -> Outcome:
        if bpy.app.background or not self.options.is_invoke:
            return super().execute(context)
        return self.run_in_slices(context)

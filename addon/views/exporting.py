"""Export CSV."""

from collections.abc import Generator

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context
from bpy_extras.io_utils import ExportHelper

from ..operators.base import Outcome
from ..operators.long_work import LongCommand
from ..runtime.handlers import exclusively


class SPRINGWORKS_OT_export_csv(LongCommand, ExportHelper):  # pyright: ignore[reportIncompatibleMethodOverride]
    """Save lengths, tensions, positions, velocities, energy and loads over the scene's range"""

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
        description="Leave out the other objects. Energy is still the whole scene's",
        options={"SKIP_SAVE"},
    )
    separator: EnumProperty(
        name="Separator",
        items=(
            ("COMMA", "Commas", "Commas between the numbers, and decimal points: 1.5,2", 0),
            ("SEMICOLON", "Semicolons", "Semicolons between them, and decimal commas: 1,5;2", 1),
        ),
    )

    def begin(self, context: Context) -> Generator[float, None, None]:
        from .csv_file import Export  # not needed for enabling, which must be quick

        step = float(f"{self.step:.6g}")  # as typed, without the error of a 32-bit float
        with exclusively():
            self._export = Export(
                context.scene, self.filepath, step, self.only_selected, self.separator != "COMMA"
            )
        return self._export.work()

    def finish(self) -> None:
        self.report({"INFO"}, f"Exported {len(self._export.frames):,} rows to {self.filepath}")

    def execute(self, context: Context) -> Outcome:
        if bpy.app.background or not self.options.is_invoke:
            return super().execute(context)
        return self.run_in_slices(context)

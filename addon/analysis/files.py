"""The operators that read a table, or save an answer."""

import csv
from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event

from ..operators.base import FORGOTTEN, Command, Outcome
from ..problems import Refusal
from ..properties.access import is_link
from ..views.files import whole_file
from .questions import TOPICS, Question, Work
from .results import Answer, results_of

_TABLES = "*.csv;*.tsv;*.txt;*.dat"
_LAWS = [
    ("SPRING", "Spring", "Force against stretch", 0),
    ("DAMPER", "Damper", "Force against speed", 1),
]
_AXES = [
    ("NAMED", "As Named", "Each column is called x, y or z", 0),
    *(
        (name, name, "For a single column called position or height", n)
        for n, name in enumerate("XYZ", 1)
    ),
]


def _browse(operator: bpy.types.Operator, context: Context) -> Outcome:
    context.window_manager.fileselect_add(operator)
    return {"RUNNING_MODAL"}


class SPRINGWORKS_OT_import_motion(Command):
    """Read a table of time and position into a keyed empty, to be a target or an anchor"""

    bl_idname = "springworks.import_motion"
    bl_label = "Import Motion"
    bl_options = {"UNDO"}

    filepath: StringProperty(name="File Path", subtype="FILE_PATH")
    filter_glob: StringProperty(default=_TABLES, options={"HIDDEN"})
    axis: EnumProperty(name="Axis", items=_AXES, options=FORGOTTEN)

    def invoke(self, context: Context, event: Event) -> Outcome:
        return _browse(self, context)

    def run(self, context: Context) -> None:
        from .importing import import_motion

        axis = None if self.axis == "NAMED" else "XYZ".index(self.axis)
        empty, lost = import_motion(context, self.filepath, axis)
        self.report({"INFO"}, f'Imported "{empty.name}"')
        if lost:
            cause = "are within a hundredth of a frame of another, and were left out"
            self.report({"WARNING"}, f"{lost:,} rows {cause}. Lower Time Scale to keep them.")


class _LawCommand(Command):
    bl_options = {"UNDO"}

    law: EnumProperty(name="Law", items=_LAWS)

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a link")
        return is_link(context.object)


class SPRINGWORKS_OT_import_law(_LawCommand):
    """Take the active link's force from a table, against its stretch or its speed"""

    bl_idname = "springworks.import_law"
    bl_label = "Import Table"

    filepath: StringProperty(name="File Path", subtype="FILE_PATH")
    filter_glob: StringProperty(default=_TABLES, options={"HIDDEN"})

    def invoke(self, context: Context, event: Event) -> Outcome:
        return _browse(self, context)

    def run(self, context: Context) -> None:
        from .importing import import_law

        assert context.object is not None
        for note in import_law(context.object, self.filepath, self.law == "DAMPER"):
            self.report({"WARNING"}, note)


class SPRINGWORKS_OT_clear_law(_LawCommand):
    """Drop the table, and return to the link's own numbers"""

    bl_idname = "springworks.clear_law"
    bl_label = "Clear Table"

    def run(self, context: Context) -> None:
        assert context.object is not None
        setattr(context.object.springworks.link, f"{self.law.lower()}_table", "")


class _Saving(Question):
    suffix = ""
    doing = "Saving"

    filepath: StringProperty(name="File Path", subtype="FILE_PATH")
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    topic: EnumProperty(items=TOPICS, options={"HIDDEN"})

    def invoke(self, context: Context, event: Event) -> Outcome:
        self.filepath = str(Path(self.filepath).parent / (self.topic.lower() + self.suffix))
        return _browse(self, context)

    def check(self, context: Context) -> bool:
        typed, self.filepath = self.filepath, bpy.path.ensure_ext(self.filepath, self.suffix)
        return typed != self.filepath

    def execute(self, context: Context) -> Outcome:
        if bpy.app.background or not self.options.is_invoke:
            return super().execute(context)
        return self.run_in_slices(context)

    def answer(self, context: Context) -> Answer:
        answer = results_of(context.scene).answers.get(self.topic)
        if answer is None:
            raise Refusal(f"There is no result of {self.topic.title()} to save. Run it first.")
        return answer

    def finish(self) -> None:
        super().finish()
        self.report({"INFO"}, f"Saved {self.filepath}")


class SPRINGWORKS_OT_save_svg(_Saving):
    """Save the graphs with their axes and units, for a report"""

    bl_idname = "springworks.save_svg"
    bl_label = "Save SVG"
    suffix = ".svg"

    filter_glob: StringProperty(default="*.svg", options={"HIDDEN"})

    def begin(self, context: Context) -> Work:
        from ..views.svg import svg_of
        from .compare import Graphs

        if self.topic == "GRAPHS":
            figures = yield from Graphs(context).figures()
        else:
            figures = self.answer(context).figures
        if not figures:
            raise Refusal("The modes have no graph. Save them as CSV.")
        with whole_file(self.filepath, "utf-8") as file:
            file.write(svg_of(figures))


class SPRINGWORKS_OT_save_table(_Saving):
    """Save these numbers for a spreadsheet"""

    bl_idname = "springworks.save_table"
    bl_label = "Save CSV"
    suffix = ".csv"

    filter_glob: StringProperty(default="*.csv", options={"HIDDEN"})
    decimal_comma: BoolProperty(
        name="Decimal Commas", description="Write 1,5 for 1.5, with semicolons between the cells"
    )

    def begin(self, context: Context) -> Work:
        headings, rows = self.answer(context).table
        separator, mark = ";," if self.decimal_comma else ",."
        with whole_file(self.filepath, "utf-8-sig") as file:
            writer = csv.writer(file, delimiter=separator)
            writer.writerow(headings)
            writer.writerows([f"{n + 0.0:.9g}".replace(".", mark) for n in row] for row in rows)
        yield 1.0


CLASSES = (
    SPRINGWORKS_OT_import_motion,
    SPRINGWORKS_OT_import_law,
    SPRINGWORKS_OT_clear_law,
    SPRINGWORKS_OT_save_svg,
    SPRINGWORKS_OT_save_table,
)

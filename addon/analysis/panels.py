"""The Analysis panel, and its sections in the Link and Graphs panels."""

import bpy
from bpy.types import Context, UILayout

from ..properties.access import is_link
from ..properties.analysis import ChosenNumber
from ..ui.base import FOLDED, Panel, is_usable, numbers, optional, paragraph
from ..views.pinned import pinned_in
from .numbers import find_number
from .results import is_outdated, results_of


def _draw_notes(layout: UILayout, context: Context, topic: str) -> None:
    answer = results_of(context.scene).answers[topic]
    for note in answer.notes:
        paragraph(layout, context, note, margin=60)
    if is_outdated(context.scene, answer):
        layout.label(text="From before an edit", icon="INFO")


def _draw_answer(layout: UILayout, context: Context, topic: str) -> None:
    results = results_of(context.scene)
    if topic not in results.answers:
        return
    box = layout.box()
    column = box.column(align=True)
    for cells in results.answers[topic].summary:
        row = column.row(align=True)
        for cell in cells:
            row.label(text=cell, translate=False)
    _draw_notes(box, context, topic)
    row, is_shown = box.row(align=True), results.shown == topic
    icon = "HIDE_OFF" if is_shown else "HIDE_ON"
    row.operator("springworks.show_answer", text="", icon=icon, depress=is_shown).topic = topic
    row.operator("springworks.save_svg", text="SVG").topic = topic
    row.operator("springworks.save_table", text="CSV").topic = topic


def _draw_number(layout: UILayout, context: Context, chosen: ChosenNumber) -> None:
    owner = chosen.owner or context.scene
    number = find_number(owner, chosen.path)
    quantity = number.quantity().partition(" (")[0] if number else chosen.path
    layout.label(text=f"{quantity} · {owner.name}", translate=False)


class SPRINGWORKS_PT_analysis(Panel):
    bl_label = "Analysis"
    bl_options = FOLDED

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_usable(context.scene)

    def draw(self, context: Context) -> None:
        pass


class _Section(Panel):
    bl_parent_id = "SPRINGWORKS_PT_analysis"
    bl_options = FOLDED


class SPRINGWORKS_UL_modes(bpy.types.UIList):
    """Its items only give it rows: the modes are in the scene's results."""

    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        data: object,
        item: object,
        icon: int | None,
        active_data: object,
        active_property: str | None,
        index: int | None,
        flt_flag: int | None,
    ) -> None:
        results = results_of(context.scene)
        frequency, ratio = results.answers["MODES"].summary[index or 0]
        sign, row = "PAUSE" if results.playing == index else "PLAY", layout.row(align=True)
        row.operator("springworks.play_mode", text=frequency, icon=sign, emboss=False).index = index
        row.operator("springworks.play_mode", text=ratio or " ", emboss=False).index = index

    def filter_items(
        self, context: Context, data: object, property: str
    ) -> tuple[list[int], list[int]]:
        count = len(results_of(context.scene).answers["MODES"].summary)
        return [
            self.bitflag_filter_item * (n < count) for n in range(len(getattr(data, property)))
        ], []


class SPRINGWORKS_PT_modes(_Section):
    bl_label = "Modes"

    def draw(self, context: Context) -> None:
        layout, manager = self.layout, context.window_manager
        layout.prop(context.scene.springworks.analysis, "only_selected")
        layout.operator("springworks.find_modes")
        if answer := results_of(context.scene).answers.get("MODES"):
            rows = min(len(answer.summary), 8)
            listed = (manager, "springworks_modes", manager, "springworks_mode")
            layout.template_list(SPRINGWORKS_UL_modes.__name__, "", *listed, rows=max(rows, 1))
            _draw_notes(layout, context, "MODES")
            layout.operator("springworks.save_table").topic = "MODES"


class SPRINGWORKS_PT_response(_Section):
    bl_label = "Frequency Response"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.springworks.analysis
        for label, *names in (
            ("Drive", "driven", "drive", "drive_axis"),
            ("Watch", "watched", "measure", "watch_axis"),
        ):
            column = layout.column(align=True)
            column.prop(settings, names[0], text=label)
            for name in names[1:]:
                column.row(align=True).prop(settings, name, expand=True)
        optional(layout, settings, "use_range", "lowest", "highest")
        layout.operator("springworks.find_response")
        _draw_answer(layout, context, "RESPONSE")


class SPRINGWORKS_PT_fit(_Section):
    bl_label = "Fit"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.springworks.analysis
        layout.operator("springworks.import_motion", icon="IMPORT")
        numbers(layout, settings, "body", "target")
        column = layout.column(align=True)
        for index, chosen in enumerate(settings.unknowns):
            _draw_number(row := column.row(align=True), context, chosen)
            row.operator(
                "springworks.remove_unknown", text="", icon="X", emboss=False
            ).index = index
        if settings.unknowns:
            layout.operator("springworks.fit")
        else:
            paragraph(layout, context, "Right-click a field, and choose Fit This Number.")
        _draw_answer(layout, context, "FIT")


class SPRINGWORKS_PT_sweep(_Section):
    bl_label = "Sweep"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.springworks.analysis
        if settings.swept.path:
            _draw_number(layout, context, settings.swept)
            numbers(layout, settings, "first", "last", "runs")
            layout.operator("springworks.sweep")
        else:
            paragraph(layout, context, "Right-click a field, and choose Sweep This Number.")
        _draw_answer(layout, context, "SWEEP")


class SPRINGWORKS_PT_reference(Panel):
    bl_label = "Reference"
    bl_parent_id = "SPRINGWORKS_PT_graphs"
    bl_options = {"HIDE_HEADER"}

    def draw(self, context: Context) -> None:
        column = self.layout.column()
        row = column.row(align=True)
        row.operator("springworks.keep_reference", icon="PINNED")
        if pinned_in(context.scene).references:
            row.operator("springworks.clear_reference", text="", icon="X")
        column.operator("springworks.save_svg", icon="EXPORT").topic = "GRAPHS"


class SPRINGWORKS_PT_link_tables(Panel):
    bl_label = "Measured Force"
    bl_parent_id = "SPRINGWORKS_PT_link"
    bl_options = FOLDED

    def draw(self, context: Context) -> None:
        if context.object is None or not is_link(context.object):
            return
        for law, against in (("SPRING", "Stretch"), ("DAMPER", "Speed")):
            table = getattr(context.object.springworks.link, f"{law.lower()}_table")
            text = f"{against}: {table.count('[') - 1:,} Points" if table else f"Against {against}"
            row = self.layout.row(align=True)
            row.operator("springworks.import_law", text=text, icon="IMPORT").law = law
            if table:
                row.operator("springworks.clear_law", text="", icon="X").law = law


CLASSES = (
    SPRINGWORKS_PT_analysis,
    SPRINGWORKS_UL_modes,
    SPRINGWORKS_PT_modes,
    SPRINGWORKS_PT_response,
    SPRINGWORKS_PT_fit,
    SPRINGWORKS_PT_sweep,
    SPRINGWORKS_PT_reference,
    SPRINGWORKS_PT_link_tables,
)

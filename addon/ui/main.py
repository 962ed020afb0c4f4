"""The top of the tab: adding links, the list of links, and problems."""

from typing import Any

import bpy

from ..properties.access import has_settings, is_link
from ..properties.link import KINDS
from ..runtime.session import sessions
from .base import Panel, is_usable, paragraph

_BUTTONS = 5
_MOST_PROBLEMS = 8


def _add_buttons(layout: Any, kinds: Any) -> None:
    for name, label, _, icon, _ in kinds:
        layout.operator("springworks.add_link", text=label, icon=icon).kind = name


class SPRINGWORKS_MT_add(bpy.types.Menu):
    bl_label = "Springworks Link"

    def draw(self, context: Any) -> None:
        _add_buttons(self.layout, KINDS)


class SPRINGWORKS_UL_links(bpy.types.UIList):
    def draw_item(
        self,
        context: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        active_data: Any,
        active_property: Any,
        index: Any,
        flt_flag: Any,
    ) -> None:
        link = item.springworks.link
        layout.prop(
            item,
            "name",
            text="",
            emboss=False,
            icon_value=layout.enum_item_icon(link, "kind", link.kind),
        )
        layout.prop(link, "enabled", text="")

    def filter_items(self, context: Any, data: Any, property: str) -> Any:
        wanted = self.filter_name.lower()
        objects = getattr(data, property)
        shown = [is_link(obj) and wanted in obj.name.lower() for obj in objects]
        return [self.bitflag_filter_item * flag for flag in shown], []


class SPRINGWORKS_PT_problems(Panel):
    bl_label = "Problems"

    @classmethod
    def poll(cls, context: Any) -> bool:
        session = sessions.get(context.scene.session_uid)
        return session is not None and bool(session.problems())

    def draw(self, context: Any) -> None:
        problems = sessions[context.scene.session_uid].problems()
        for problem in problems[:_MOST_PROBLEMS]:
            box = self.layout.box()
            paragraph(box, context, problem.message, margin=60)
            if problem.uid:
                icon = "ERROR" if problem.blocking else "INFO"
                box.operator("springworks.select", icon=icon).uid = problem.uid
        if len(problems) > _MOST_PROBLEMS:
            self.layout.label(text=f"and {len(problems) - _MOST_PROBLEMS} more")


class SPRINGWORKS_PT_links(Panel):
    bl_label = "Links"

    def draw(self, context: Any) -> None:
        layout, scene = self.layout, context.scene
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        _add_buttons(grid, KINDS[:_BUTTONS])
        grid.menu(SPRINGWORKS_MT_add.__name__, text="More")
        if is_usable(scene):
            row = layout.row()
            row.template_list(
                "SPRINGWORKS_UL_links",
                "",
                scene,
                "objects",
                scene.springworks,
                "active_index",
                rows=2,
            )
            row.operator("springworks.remove_link", text="", icon="REMOVE")
        elif not has_settings(scene):
            paragraph(layout, context, "Select a weight, shift-select a hook, and click a kind.")


CLASSES = (SPRINGWORKS_MT_add, SPRINGWORKS_UL_links, SPRINGWORKS_PT_problems, SPRINGWORKS_PT_links)

"""What all panels share."""

import textwrap
from typing import Any

import bpy

from ..properties.access import has_settings
from ..properties.versions import is_newer

FOLDED: Any = {"DEFAULT_CLOSED"}


class Panel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Springworks"
    layout: Any


def is_usable(owner: Any) -> bool:
    return has_settings(owner) and not is_newer(owner)


def numbers(layout: Any, settings: Any, *names: str) -> None:
    """Fields with their labels inside, which stay readable in a narrow sidebar."""
    column = layout.column(align=True)
    for name in names:
        column.prop(settings, name)


def optional(layout: Any, settings: Any, switch: str, *names: str) -> None:
    layout.prop(settings, switch)
    if getattr(settings, switch):
        numbers(layout, settings, *names)


def end_pickers(layout: Any, tie: Any) -> None:
    column = layout.column(align=True)
    for side in "ab":
        column.prop(tie, f"object_{side}", text=side.upper())
        end = getattr(tie, f"object_{side}")
        if end is not None and end.type == "ARMATURE":
            column.prop_search(tie, f"bone_{side}", end.data, "bones")


def paragraph(layout: Any, context: Any, text: str, margin: int = 40) -> None:
    column = layout.column(align=True)
    column.scale_y = 0.8
    pixels = context.region.width / context.preferences.system.ui_scale - margin
    for line in textwrap.wrap(text, max(int(pixels / 6.2), 12)):
        column.label(text=line)

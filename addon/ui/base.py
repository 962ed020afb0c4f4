"""What all panels share."""

import textwrap

import bpy
from bpy.types import Context, Object, PropertyGroup, Scene, UILayout

from ..properties.access import has_settings
from ..properties.joint import JointSettings
from ..properties.link import LinkSettings
from ..properties.versions import is_newer

FOLDED: set = {"DEFAULT_CLOSED"}


class Panel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Springworks"
    bl_order = 2  # after baking and problems, and after what only an armature has


def is_usable(owner: Object | Scene | None) -> bool:
    return owner is not None and has_settings(owner) and not is_newer(owner)


def numbers(layout: UILayout, settings: PropertyGroup, *names: str) -> None:
    """Fields with their labels inside, which stay readable in a narrow sidebar."""
    column = layout.column(align=True)
    for name in names:
        column.prop(settings, name)


def optional(layout: UILayout, settings: PropertyGroup, switch: str, *names: str) -> None:
    layout.prop(settings, switch)
    if getattr(settings, switch):
        numbers(layout, settings, *names)


def end_pickers(layout: UILayout, tie: LinkSettings | JointSettings) -> None:
    column = layout.column(align=True)
    for side in "ab":
        column.prop(tie, f"object_{side}", text=side.upper())
        end = getattr(tie, f"object_{side}")
        if end is not None and end.type == "ARMATURE":
            column.prop_search(tie, f"bone_{side}", end.data, "bones")


def paragraph(layout: UILayout, context: Context, text: str, margin: int = 40) -> None:
    column = layout.column(align=True)
    column.scale_y = 0.8
    pixels = context.region.width / context.preferences.system.ui_scale - margin
    for line in textwrap.wrap(text, max(int(pixels / 6.2), 12)):
        column.label(text=line)

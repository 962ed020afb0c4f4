"""The top of the tab: baking, problems, adding links, and the list of links."""

from collections.abc import Iterable

import bpy
from bpy.types import Context, Object, UILayout

from ..operators.gravity import is_unscaled
from ..operators.rigs import PATTERNS
from ..properties import joint
from ..properties.access import (
    baked_objects,
    has_settings,
    is_connector,
    is_coupling,
    is_link,
    tie_of,
)
from ..properties.link import KINDS
from ..runtime.session import sessions
from .base import FOLDED, Panel, is_usable, paragraph

_BUTTONS = 5
_MOST_PROBLEMS = 8
_COLLIDERS = (("Make Floor", "PLANE", "MESH_PLANE"), ("Make Collider", "AUTO", "MOD_PHYSICS"))


def _add_buttons(
    layout: UILayout, kinds: Iterable[tuple], operator: str = "springworks.add_link"
) -> None:
    for name, label, _, icon, _ in kinds:
        layout.operator(operator, text=label, icon=icon).kind = name


def _rig_buttons(layout: UILayout) -> None:
    for name, label, _, icon, _ in PATTERNS:
        layout.operator("springworks.link_selection", text=label, icon=icon).pattern = name
    layout.operator("springworks.rig_mesh", icon="MESH_GRID")
    layout.operator("springworks.convert_rigid_bodies", icon="RIGID_BODY")
    layout.operator("springworks.copy_settings", icon="DUPLICATE")


class SPRINGWORKS_MT_examples(bpy.types.Menu):
    """Build a ready rig in a new scene of this file"""

    bl_label = "Examples"

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.operator_enum("springworks.add_example", "example")


class SPRINGWORKS_MT_add(bpy.types.Menu):
    bl_label = "Springworks"

    def draw(self, context: Context) -> None:
        layout = self.layout
        _add_buttons(layout, KINDS)
        layout.separator()
        _add_buttons(layout, joint.KINDS, "springworks.add_joint")
        layout.separator()
        for label, shape, icon in _COLLIDERS:
            layout.operator("springworks.make_collider", text=label, icon=icon).shape = shape
        layout.operator("springworks.add_swarm", icon="PARTICLES")
        layout.separator()
        _rig_buttons(layout)
        layout.separator()
        layout.menu(SPRINGWORKS_MT_examples.__name__, icon="SCENE_DATA")


class SPRINGWORKS_UL_links(bpy.types.UIList):
    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        data: object,
        item: Object,
        icon: int | None,
        active_data: object,
        active_property: str | None,
        index: int | None,
        flt_flag: int | None,
    ) -> None:
        link = item.springworks.coupling if is_coupling(item) else tie_of(item)
        if link is None:
            layout.prop(item, "name", text="", emboss=False, icon="CURVE_PATH")
        else:
            icon = layout.enum_item_icon(link, "kind", link.kind)
            layout.prop(item, "name", text="", emboss=False, icon_value=icon)
        if is_link(item):
            layout.prop(link, "enabled", text="")

    def filter_items(
        self, context: Context, data: object, property: str
    ) -> tuple[list[int], list[int]]:
        wanted = self.filter_name.lower()
        objects = getattr(data, property)
        shown = [is_connector(obj) and wanted in obj.name.lower() for obj in objects]
        return [self.bitflag_filter_item * flag for flag in shown], []


class SPRINGWORKS_PT_bake(Panel):
    """First in the tab, so that no open panel pushes it out of a small window."""

    bl_label = "Keyframes"
    bl_order = 0

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_usable(context.scene)

    def draw(self, context: Context) -> None:
        layout, baked = self.layout, baked_objects(context.scene)
        row = layout.row(align=True)
        row.operator("springworks.bake", icon="KEYINGSET")
        row.operator("springworks.bake", text="", icon="PREFERENCES").ask = True
        freeing = row.row(align=True)
        freeing.enabled = bool(baked)
        freeing.operator("springworks.free_bake")
        if baked:
            paragraph(layout, context, "Baked bodies follow edits after Free Bake or a new Bake.")


class SPRINGWORKS_PT_problems(Panel):
    bl_label = "Problems"
    bl_order = 0

    @classmethod
    def poll(cls, context: Context) -> bool:
        session = sessions.get(context.scene.session_uid)
        return session is not None and bool(session.problems())

    def draw(self, context: Context) -> None:
        problems = sessions[context.scene.session_uid].problems()
        for problem in problems[:_MOST_PROBLEMS]:
            box = self.layout.box()
            paragraph(box, context, problem.message, margin=60)
            if problem.uid:
                icon = "ERROR" if problem.blocking else "INFO"
                box.operator("springworks.select", icon=icon).uid = problem.uid
        if is_unscaled(context.scene):
            self.layout.operator("springworks.earth_gravity", icon="WORLD")
        if len(problems) > _MOST_PROBLEMS:
            self.layout.label(text=f"and {len(problems) - _MOST_PROBLEMS} more")


class SPRINGWORKS_PT_links(Panel):
    bl_label = "Links and Joints"

    def draw(self, context: Context) -> None:
        layout, scene = self.layout, context.scene
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        _add_buttons(grid, KINDS[:_BUTTONS])
        grid.menu(SPRINGWORKS_MT_add.__name__, text="More")
        layout.label(text="Joints")
        joints = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
        for name, label, *_ in joint.KINDS:
            joints.operator("springworks.add_joint", text=label).kind = name
        layout.menu(SPRINGWORKS_MT_examples.__name__, icon="SCENE_DATA")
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
                maxrows=3,
            )
            row.operator("springworks.remove_link", text="", icon="REMOVE")
        elif not has_settings(scene):
            paragraph(layout, context, "Select a weight, shift-select a hook, and click a kind.")


class SPRINGWORKS_PT_rigs(Panel):
    bl_label = "Quick Rigs"
    bl_parent_id = "SPRINGWORKS_PT_links"
    bl_options = FOLDED

    def draw(self, context: Context) -> None:
        _rig_buttons(self.layout.column(align=True))


CLASSES = (
    SPRINGWORKS_MT_examples,
    SPRINGWORKS_MT_add,
    SPRINGWORKS_UL_links,
    SPRINGWORKS_PT_bake,
    SPRINGWORKS_PT_problems,
    SPRINGWORKS_PT_links,
    SPRINGWORKS_PT_rigs,
)

"""The buttons that make machine parts, and the settings of the active coupling or rope."""

import bpy
from bpy.types import Context, Menu, UILayout

from ..properties.access import is_coupling, is_rope
from ..properties.coupling import KINDS
from ..properties.rope import RopePoint, RopeSettings
from ..runtime.session import sessions
from ..ui.base import FOLDED, Panel, is_usable, numbers, optional, paragraph
from .gearing import source_of, travel_of

_PARENT = "SPRINGWORKS_PT_links"


def _buttons(layout: UILayout) -> None:
    for name, label, _, icon, _ in KINDS:
        layout.operator("springworks.add_coupling", text=label, icon=icon).kind = name
    layout.operator("springworks.add_rope", icon="IPO_BACK")
    layout.operator("springworks.add_tackle", icon="HOOK")
    layout.operator("springworks.joint_on_edges", icon="MESH_CIRCLE")


def add_menu_entries(menu: Menu, _context: Context) -> None:
    menu.layout.separator()
    _buttons(menu.layout)


def edge_menu_entry(menu: Menu, _context: Context) -> None:
    menu.layout.operator("springworks.joint_on_edges", icon="MESH_CIRCLE")


class SPRINGWORKS_PT_machines(Panel):
    bl_label = "Machines"
    bl_parent_id = _PARENT
    bl_options = FOLDED

    def draw(self, context: Context) -> None:
        _buttons(self.layout.column(align=True))


class SPRINGWORKS_PT_coupling(Panel):
    bl_label = "Coupling"
    bl_parent_id = _PARENT

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_coupling(context.object) and is_usable(context.object)

    def draw(self, context: Context) -> None:
        layout, coupling = self.layout, context.object.springworks.coupling
        column = layout.column(align=True)
        column.prop(coupling, "joint_a", text="A")
        column.prop(coupling, "joint_b", text="B")
        turns = [travel_of(joint) != "shift" for joint in (coupling.joint_a, coupling.joint_b)]
        wheels = [side for side, is_wheel in zip("ab", turns, strict=True) if is_wheel]
        if wheels:
            layout.row().prop(coupling, "source", expand=True)
        if source_of(coupling) == "TYPED":
            a, b = ("rad" if is_wheel else "m" for is_wheel in turns)
            layout.prop(coupling, "ratio", text="Ratio" if a == b else f"Ratio ({b}/{a})")
            paragraph(layout, context, "B travels this many times as far as A.")
        else:
            if all(turns):
                layout.prop(coupling, "kind", text="")
            if coupling.source == "TEETH":
                rack = ["tooth_pitch"] * (not all(turns))
                numbers(layout, coupling, *(f"teeth_{side}" for side in wheels), *rack)
            else:
                numbers(layout, coupling, *(f"radius_{side}" for side in wheels))
                layout.operator("springworks.measure_wheels")
            layout.prop(coupling, "reverse")
            self._draw_ratio(context)
        layout.prop(coupling, "collide")

    def _draw_ratio(self, context: Context) -> None:
        session = sessions.get(context.scene.session_uid)
        if session and session.plan and (found := session.plan.couplings.get(context.object)):
            self.layout.label(text=f"Ratio {found.ratio:.6g}")


def _is_between(rope: RopeSettings, index: int) -> bool:
    return 0 < index < len(rope.points) - 1


class SPRINGWORKS_UL_rope_points(bpy.types.UIList):
    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        data: RopeSettings,
        item: RopePoint,
        icon: int | None,
        active_data: object,
        active_property: str | None,
        index: int | None,
        flt_flag: int | None,
    ) -> None:
        shape = "MESH_CIRCLE" if item.use_wheel else "DOT"
        layout.label(
            text=item.object.name if item.object else "No Object",
            icon=shape if _is_between(data, index or 0) else "PINNED",
            translate=False,
        )


class _RopePanel(Panel):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_rope(context.object) and is_usable(context.object)


class SPRINGWORKS_PT_rope(_RopePanel):
    bl_label = "Rope"
    bl_parent_id = _PARENT

    def draw(self, context: Context) -> None:
        layout, rope = self.layout, context.object.springworks.rope
        layout.prop(rope, "auto_rest_length")
        layout.prop(rope, "rest_length")
        optional(layout, rope, "use_stiffness", "stiffness", "damping")


class SPRINGWORKS_PT_rope_points(_RopePanel):
    bl_label = "Points"
    bl_parent_id = "SPRINGWORKS_PT_rope"
    bl_options = FOLDED

    def draw(self, context: Context) -> None:
        layout, rope = self.layout, context.object.springworks.rope
        row = layout.row()
        row.template_list("SPRINGWORKS_UL_rope_points", "", rope, "points", rope, "active_point")
        column = row.column(align=True)
        for action, icon in zip(
            ("ADD", "REMOVE", "UP", "DOWN"), ("ADD", "REMOVE", "TRIA_UP", "TRIA_DOWN"), strict=True
        ):
            column.operator("springworks.edit_rope", text="", icon=icon).action = action
        if not 0 <= rope.active_point < len(rope.points):
            return
        point = rope.points[rope.active_point]
        layout.prop(point, "object", text="")
        if point.object is not None and point.object.type == "ARMATURE":
            layout.prop_search(point, "bone", point.object.data, "bones")
        optional(layout, point, "use_point", "point")
        if _is_between(rope, rope.active_point):
            optional(layout, point, "use_wheel", "radius", "side")
            if point.use_wheel:
                layout.row().prop(point, "axis")


class SPRINGWORKS_PT_rope_look(_RopePanel):
    bl_label = "Look"
    bl_parent_id = "SPRINGWORKS_PT_rope"
    bl_options = FOLDED

    def draw(self, context: Context) -> None:
        rope = context.object.springworks.rope
        self.layout.prop(rope, "thickness")
        self.layout.prop(rope, "material", text="")


CLASSES = (
    SPRINGWORKS_PT_machines,
    SPRINGWORKS_PT_coupling,
    SPRINGWORKS_UL_rope_points,
    SPRINGWORKS_PT_rope,
    SPRINGWORKS_PT_rope_points,
    SPRINGWORKS_PT_rope_look,
)

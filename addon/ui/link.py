"""The active link's settings."""

from bpy.types import Context, UILayout

from ..bridge.drawn_curve import curve_node
from ..operators.tuning import can_be_tuned
from ..properties.access import is_link
from ..properties.link import LinkSettings, terms_of
from ..runtime.readings import has_reading
from ..visuals.styles import style_of
from .base import FOLDED, Panel, end_pickers, is_usable, numbers, optional

_SIZES = {"Line": ("wire",), "Cord": ("wire", "turns"), "Damper": ("radius", "wire")}


def _numbers(layout: UILayout, link: LinkSettings, *names: str) -> None:
    """A torsion link has the same numbers in units of turning."""
    column = layout.column(align=True)
    for name in names:
        label = link.bl_rna.properties[name].name
        if link.kind == "TORSION":
            label = (
                label.replace("N/m", "N·m/rad")
                .replace("N·s/m", "N·m·s/rad")
                .replace("(N)", "(N·m)")
            )
        column.prop(link, name, text=label)


class _LinkPanel(Panel):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_link(context.object) and is_usable(context.object)


class SPRINGWORKS_PT_link(_LinkPanel):
    bl_label = "Link"

    def draw_header(self, context: Context) -> None:
        self.layout.prop(context.object.springworks.link, "enabled", text="")

    def draw(self, context: Context) -> None:
        layout, link = self.layout, context.object.springworks.link
        layout.prop(link, "kind", text="")
        end_pickers(layout, link)
        if link.kind in ("LINEAR", "TORSION"):
            layout.row().prop(link, "axis", expand=True)
            if link.axis == "CUSTOM":
                numbers(layout, link, "custom_axis")
        elif link.kind == "CORD":
            layout.row().prop(link, "cord_law", expand=True)
        elif link.kind == "CUSTOM":
            self._draw_curve(link)
        _numbers(layout, link, *terms_of(link))
        if link.kind != "DAMPER":
            self._draw_rest(link)
        if has_reading(context.object):
            self._draw_readouts(link)

    def _draw_readouts(self, link: LinkSettings) -> None:
        column = self.layout.box().column(align=True)
        length = "angle" if link.kind == "TORSION" else "length"
        for readout, name in (("LENGTH", length), ("TENSION", "tension")):
            row = column.row(align=True)
            _numbers(row, link, name)
            row.operator("springworks.show_readout", text="", icon="FONT_DATA").readout = readout

    def _draw_curve(self, link: LinkSettings) -> None:
        self.layout.prop(link, "use_curve")
        if link.use_curve:
            self.layout.template_ID(link, "curve", new="springworks.new_curve")
            if node := curve_node(link.curve):
                self.layout.template_curve_mapping(node, "mapping")
            numbers(self.layout, link, "curve_stretch", "curve_force")

    def _draw_rest(self, link: LinkSettings) -> None:
        row = self.layout.row()
        row.prop(link, "rest_angle" if link.kind == "TORSION" else "auto_rest_length")
        row.operator("springworks.carry_load")
        if link.kind != "TORSION" and not link.auto_rest_length:
            self.layout.prop(link, "rest_length")


class _LinkSection(_LinkPanel):
    bl_parent_id = "SPRINGWORKS_PT_link"
    bl_options = FOLDED


class SPRINGWORKS_PT_link_feel(_LinkSection):
    bl_label = "Feel"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and can_be_tuned(context.object.springworks.link)

    def draw(self, context: Context) -> None:
        link = context.object.springworks.link
        numbers(self.layout, link, "frequency", *["damping_ratio"] * ("damping" in terms_of(link)))
        self.layout.operator_menu_enum("springworks.apply_preset", "preset")


class SPRINGWORKS_PT_link_ends(_LinkSection):
    bl_label = "Attachment"

    def draw(self, context: Context) -> None:
        link = context.object.springworks.link
        for side in "ab":
            self.layout.prop(link, f"use_point_{side}", text=f"{side.upper()} Off Center")
            if getattr(link, f"use_point_{side}"):
                self.layout.column().prop(link, f"point_{side}", text="")
        self.layout.prop(link, "collide")


class SPRINGWORKS_PT_link_look(_LinkSection):
    bl_label = "Look"

    def draw(self, context: Context) -> None:
        layout, link = self.layout, context.object.springworks.link
        layout.row().prop(link, "display", expand=True)
        if style := style_of(link):
            layout.prop(link, "auto_size")
            numbers(layout, link, *_SIZES.get(style, ("radius", "wire", "turns")))
            layout.prop(link, "material", text="")


class SPRINGWORKS_PT_link_shock(_LinkSection):
    bl_label = "Shock Absorber"

    def draw(self, context: Context) -> None:
        layout, link = self.layout, context.object.springworks.link
        _numbers(layout, link, "preload")
        layout.prop(link, "use_two_way_damping")
        if link.use_two_way_damping:
            _numbers(layout, link, "compression_damping", "rebound_damping")
        measure = "angle" if link.kind == "TORSION" else "length"
        for bound in ("min", "max"):
            optional(layout, link, f"use_{bound}_length", f"{bound}_{measure}")
        if link.use_min_length or link.use_max_length:
            _numbers(layout, link, "stop_stiffness", "stop_damping")


class SPRINGWORKS_PT_link_breaking(_LinkSection):
    bl_label = "Breaking"

    def draw(self, context: Context) -> None:
        layout, link = self.layout, context.object.springworks.link
        layout.prop(link, "use_break_force")
        if link.use_break_force:
            _numbers(layout, link, "break_force")
        limit = "break_angle" if link.kind == "TORSION" else "break_stretch"
        optional(layout, link, "use_break_stretch", limit)


CLASSES = (
    SPRINGWORKS_PT_link,
    SPRINGWORKS_PT_link_feel,
    SPRINGWORKS_PT_link_look,
    SPRINGWORKS_PT_link_ends,
    SPRINGWORKS_PT_link_shock,
    SPRINGWORKS_PT_link_breaking,
)

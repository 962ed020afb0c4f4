"""The readouts of the active joint, body or rope."""

from bpy.types import Context

from ..properties.loads import LOADS, loads_of, turns, unit_of
from ..runtime.readings import has_reading
from .base import FOLDED, Panel, is_usable, paragraph


class SPRINGWORKS_PT_loads(Panel):
    bl_label = "Readouts"
    bl_options = FOLDED

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_usable(context.object) and bool(loads_of(context.object))

    def draw(self, context: Context) -> None:
        obj = context.object
        names = loads_of(obj)
        if not has_reading(obj, names[0]):
            advice = "A baked scene has its loads in the graphs and in Export CSV."
            paragraph(self.layout, context, f"Not simulated at this frame. {advice}")
            return
        for name in names:
            label = f"{LOADS[name].label} ({unit_of(name, turns(obj))})"
            column = self.layout.column(align=True)
            row = column.row(align=True)
            if LOADS[name].is_vector:
                row.label(text=label)
                column.row(align=True).prop(obj.springworks.loads, name, text="")
            else:
                row.prop(obj.springworks.loads, name, text=label)
            show = row.operator("springworks.show_readout", text="", icon="FONT_DATA")
            show.readout = name.upper()


CLASSES = (SPRINGWORKS_PT_loads,)

"""The Overlay and Graphs panels, and the buttons that snap a link's ends."""

from bpy.types import Context, UILayout

from ..properties.loads import LOADS
from ..properties.view import GRAPHS
from ..runtime.session import sessions
from ..ui.base import FOLDED, Panel, is_usable


class _ViewPanel(Panel):
    bl_options = FOLDED

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_usable(context.scene)


def _grid(layout: UILayout) -> UILayout:
    return layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)


class SPRINGWORKS_PT_snap_points(Panel):
    bl_label = "Snap Ends"
    bl_parent_id = "SPRINGWORKS_PT_link_ends"
    bl_options = {"HIDE_HEADER"}

    def draw(self, context: Context) -> None:
        row = self.layout.row(align=True)
        for end in "AB":
            row.operator("springworks.snap_point", text=f"{end} to Cursor").end = end


class SPRINGWORKS_PT_overlay(_ViewPanel):
    bl_label = "Overlay"

    def draw_header(self, context: Context) -> None:
        self.layout.prop(context.scene.springworks.view, "show_overlay", text="")

    def draw(self, context: Context) -> None:
        view, column = context.scene.springworks.view, self.layout.column()
        column.active = view.show_overlay
        grid = _grid(column)
        for name in ("tension", "points", "joints", "centers", "shapes", "path"):
            grid.prop(view, f"show_{name}")
        if view.show_path:
            column.prop(view, "path_frames")
        column.label(text="Arrows")
        grid = _grid(column)
        arrows = ("show_net_forces", "show_link_forces", "show_velocities")
        for name in arrows:
            grid.prop(view, name)
        if any(getattr(view, name) for name in arrows):
            column.prop(view, "arrow_size")


class SPRINGWORKS_PT_graphs(_ViewPanel):
    bl_label = "Graphs and Data"

    def draw_header(self, context: Context) -> None:
        self.layout.prop(context.scene.springworks.view, "show_graphs", text="")

    def draw(self, context: Context) -> None:
        view, column = context.scene.springworks.view, self.layout.column()
        grid = _grid(column)
        session = sessions.get(context.scene.session_uid)
        plan = session.plan if session else None
        present = {"body": True, "joint": plan and plan.joints, "rope": plan and plan.ropes}
        for kind, *_ in GRAPHS:
            load = LOADS.get(kind.lower())
            if load is None or present[load.subject] or kind in view.graphs:
                grid.prop_enum(view, "graphs", kind)
        column.prop(view, "graph_size")
        self.layout.operator("springworks.export_csv", icon="EXPORT")


CLASSES = (SPRINGWORKS_PT_snap_points, SPRINGWORKS_PT_overlay, SPRINGWORKS_PT_graphs)

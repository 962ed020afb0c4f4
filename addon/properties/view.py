"""`scene.springworks.view`. Nothing here affects the motion."""

import bpy
from bpy.types import Context

from .fields import NO_KEYS, number, switch, whole
from .loads import LOADS

GRAPHS = (
    ("LENGTH", "Length", "The link's length against time", 1),
    ("TENSION", "Tension", "The link's tension against time", 2),
    ("POSITION", "Position", "The body's center of mass against time", 4),
    ("SPEED", "Speed", "The body's speed against time", 8),
    ("PHASE", "Phase", "A link's rate against its stretch, or a body's velocity against place", 16),
    ("FORCE", "Force–Stretch", "The link's tension against its stretch", 32),
    ("ENERGY", "Energy", "The scene's kinetic, potential and total energy against time", 64),
    *(
        (name.upper(), one.label, one.description, 128 << n)
        for n, (name, one) in enumerate(LOADS.items())
    ),
)


def redraw_viewports(_settings: object, context: Context) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


def _graphs_chosen(view: "ViewSettings", _context: Context) -> None:
    view.show_graphs = True


def _shown(name: str, description: str, default: bool = False) -> object:
    return switch(name, description, default, update=redraw_viewports)


def _size(name: str, description: str, greatest: float) -> object:
    options = {"min": 0.1, "soft_min": 0.5, "max": greatest, "precision": 2, **NO_KEYS}
    return number(name, description, 1.0, update=redraw_viewports, **options)


class ViewSettings(bpy.types.PropertyGroup):
    show_overlay: _shown("Overlay", "Draw the simulation's parts over the viewport", True)
    show_tension: _shown("Tension", "Color links red as they pull and blue as they push", True)
    show_points: _shown("Ends", "Mark where links attach, with handles on the active link", True)
    show_joints: _shown("Joints", "Draw the axes and limits of joints", True)
    show_centers: _shown("Centers", "Mark each body's center of mass", True)
    show_shapes: _shown("Shapes", "Outline collision shapes", True)
    show_velocities: _shown("Velocity", "An arrow for each body's velocity")
    show_net_forces: _shown("Net Force", "An arrow for the sum of all forces on each body")
    show_link_forces: _shown("Link Force", "An arrow for each link's force on each body")
    arrow_size: _size("Arrow Size", "Lengthens or shortens all arrows", 100.0)
    show_path: _shown("Path", "Where the selected bodies, and those of selected links, will go")
    path_frames: whole(
        "Frames Ahead",
        "How far the path looks ahead",
        72,
        min=1,
        max=10_000,
        update=redraw_viewports,
    )

    show_graphs: _shown("Graphs", "Plot the active link or body in the viewport")
    graphs: bpy.props.EnumProperty(
        name="Graphs",
        description="Shift-click for several",
        items=GRAPHS,
        default={"LENGTH"},
        options={"ENUM_FLAG"},
        update=_graphs_chosen,
    )
    graph_size: _size("Size", "The size of each graph, as far as the viewport has room", 4.0)

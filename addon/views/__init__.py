"""Ways to see the simulation: the overlay and its handles, graphs, and CSV files."""

import bpy
import numpy as np
from bpy.types import Context, Menu

from ..runtime.session import Session
from ..ui.base import is_usable
from . import end_handles, exporting, lookahead, panels
from .layers import LAYERS
from .rig import session_to_draw

_register, _unregister = bpy.utils.register_classes_factory(
    (exporting.SPRINGWORKS_OT_export_csv, *end_handles.CLASSES, *panels.CLASSES)
)
_handles: list[object] = []


def _draw() -> None:
    context = bpy.context
    if not is_usable(context.scene) or bpy.app.is_job_running("RENDER"):
        return
    from .canvas import Canvas  # not needed for enabling, which must be quick

    shows_overlay = context.scene.springworks.view.show_overlay
    shows_overlay = shows_overlay and context.space_data.overlay.show_overlays
    try:
        with np.errstate(all="ignore"):
            for layer in LAYERS if shows_overlay else ():
                layer(Canvas(context), context)
            if session := session_to_draw(context.scene):
                _draw_session(context, session, shows_overlay)
    except ReferenceError:  # an object was deleted; the session redraws once it has read that
        pass


def _draw_session(context: Context, session: Session, shows_overlay: bool) -> None:
    from . import graphs, start_pose
    from .canvas import Canvas
    from .overlay import Overlay

    view = context.scene.springworks.view
    plots = view.show_graphs and bool(view.graphs)
    arrows = view.show_overlay and (view.show_velocities or view.show_net_forces)
    path = view.show_overlay and view.show_path
    lookahead.lookahead_of(session).drop(path=not path, history=not (plots or arrows))
    if shows_overlay:
        Overlay(Canvas(context), context, session).draw()
    if context.space_data.overlay.show_overlays:
        start_pose.draw(Canvas(context), context, session)
    if plots:
        graphs.draw(Canvas(context), context, session)


def _export_menu_entry(menu: Menu, _context: Context) -> None:
    menu.layout.operator("springworks.export_csv", text="Springworks Data (.csv)")


def register() -> None:
    _register()
    bpy.types.TOPBAR_MT_file_export.append(_export_menu_entry)  # pyright: ignore[reportArgumentType]
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    bpy.types.TOPBAR_MT_file_export.remove(_export_menu_entry)  # pyright: ignore[reportArgumentType]
    lookahead.stop()
    _unregister()

"""Says in the viewport that the pose shown is not yet that of the frame."""

import blf
import bpy

from ..runtime.session import sessions

STALE = "Simulating: this pose is out of date"
_FROM_TOP = 84  # points: below the headers, and far from the legend and the graphs
_handles: list[object] = []


def _draw() -> None:
    context = bpy.context
    session = sessions.get(context.scene.session_uid)
    if session is not None and session.is_stale:
        scale = context.preferences.system.ui_scale
        blf.size(0, 14 * scale)
        blf.color(0, 1.0, 0.7, 0.2, 1.0)
        left = (context.region.width - blf.dimensions(0, STALE)[0]) / 2
        blf.position(0, left, context.region.height - _FROM_TOP * scale, 0)
        blf.draw(0, STALE)


def register() -> None:
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")

"""Draws the pitch circles of couplings, and the ways of ropes."""

import numpy as np
from bpy.types import Context

from ..views.canvas import Canvas, faded, segments_of
from ..views.legend import tension_colours
from ..views.rig import session_to_draw
from .feature import machines_of
from .gearing import Gearing
from .rope_path import path_of
from .ropes import Reeving
from .spots import Spot, Wheels, placed, rims, shown_world

_GEAR, _WHITE = (0.85, 0.55, 1.0, 1.0), (1.0, 1.0, 1.0, 1.0)
_TAUT = 1e-3  # of its length: a rope with less slack is drawn as taut


def _shown(spots: list[Spot]) -> Wheels:
    return placed(spots, [shown_world(spot.end) for spot in spots])


def _draw_coupling(canvas: Canvas, gearing: Gearing, is_active: bool) -> None:
    wheels = _shown(gearing.spots)
    canvas.lines(segments_of(rims(wheels)), _GEAR, 1.5)
    canvas.lines(wheels.centres[None], faded(_GEAR, 0.7), 1.5)
    middle = canvas.on_screen(wheels.centres.mean(axis=0))
    if is_active and np.isfinite(middle).all():
        canvas.text(f"× {gearing.coupling.ratio:.5g}", (middle[0] + 8, middle[1] + 8), _GEAR)


def _draw_rope(
    canvas: Canvas, context: Context, reeving: Reeving, length: float, is_active: bool
) -> None:
    view, wheels = context.scene.springworks.view, _shown(reeving.spots)
    if view.show_tension:
        path = path_of(wheels, reeving.start.wraps)
        colour = tension_colours(np.array([float(path.length > (1 - _TAUT) * length)]))
        canvas.lines(segments_of(path.points), colour, 2.0)
    if view.show_points:
        canvas.dots(places := canvas.on_screen(wheels.centres), 3, _WHITE)
        for number, (x, y) in enumerate(places, start=1):
            if is_active and np.isfinite(x + y):
                canvas.text(str(number), (x + 6, y + 6))


def draw(canvas: Canvas, context: Context) -> None:
    if (session := session_to_draw(context.scene)) is None:
        return
    machines, scene = machines_of(session), context.scene
    for obj, gearing in machines.gearings.items() if scene.springworks.view.show_joints else ():
        if obj.visible_get():
            _draw_coupling(canvas, gearing, obj == context.object)
    for obj, reeving in machines.reevings.items():
        if obj.visible_get():
            length = reeving.length_at(scene.frame_current_final)
            _draw_rope(canvas, context, reeving, length, obj == context.object)

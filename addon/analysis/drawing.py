"""Draws the figures that an answer has pinned, and the mode that is playing."""

import math
import time

import bpy
import numpy as np

from ..properties.view import redraw_viewports
from ..views.pinned import pinned_in
from .results import is_outdated, results_of

_RATES = (0.3, 1.5)  # Hz: a mode plays at its own frequency as far as the eye can follow
_BODY, _LINK = (1.0, 0.72, 0.25, 0.9), (0.36, 0.8, 1.0, 1.0)


def draw() -> None:
    context = bpy.context
    scene = context.scene
    results = results_of(scene)
    if results.playing is not None and is_outdated(scene, results.answers["MODES"]):
        results.playing = None
    if results.playing is None and not pinned_in(scene).figures:
        return
    from ..views.canvas import Canvas  # not needed for enabling, which must be quick
    from ..views.graphs import draw_pinned

    canvas = Canvas(context)
    if results.playing is not None and results.shapes is not None:
        rate = float(np.clip(results.answers["MODES"].table.rows[results.playing][0], *_RATES))
        segments = results.shapes.segments(results.playing, math.sin(math.tau * rate * time.time()))
        canvas.lines(segments[: results.shapes.body_edges], _BODY, 1.5)
        canvas.lines(segments[results.shapes.body_edges :], _LINK, 2.0)
        keep_playing()
    with np.errstate(all="ignore"):
        draw_pinned(canvas, scene)


def _redraw() -> None:
    redraw_viewports(None, bpy.context)


def keep_playing() -> None:
    """Each drawing of a mode asks for the next."""
    if not bpy.app.timers.is_registered(_redraw):
        bpy.app.timers.register(_redraw, first_interval=1 / 40)


def stop() -> None:
    if bpy.app.timers.is_registered(_redraw):
        bpy.app.timers.unregister(_redraw)

"""Moving a body in mid-run moves its start pose, so a selected body shows where that is."""

from itertools import combinations

import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix

from ..bridge.displacement import is_displaced, own_basis, parent_frame
from ..bridge.values import Array
from ..properties.link import LinkSettings
from ..runtime.session import Session
from .canvas import MANY, Canvas, faded
from .ticks import format_number

_COLOUR = (0.75, 0.65, 1.0, 1.0)
_MOST_LABELS = 4
_CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T
_EDGES = np.array(
    [(a, b) for a, b in combinations(_CORNERS, 2) if np.count_nonzero(a != b) == 1], dtype=float
)


def _start(obj: Object) -> Matrix:
    return parent_frame(obj) @ own_basis(obj)


def start_box(obj: Object) -> Array:
    """The edges (12, 2, 3) of the box around a body in its start pose."""
    corners, world = np.array(obj.bound_box), np.array(_start(obj))
    low, size = corners.min(axis=0), np.ptp(corners, axis=0)
    if not size.any():
        low, size = -obj.empty_display_size / 2, obj.empty_display_size
    return (low + _EDGES * size) @ world[:3, :3].T + world[:3, 3]


def _has_automatic_length(link: LinkSettings) -> bool:
    return link.auto_rest_length and link.kind not in ("DAMPER", "TORSION")


def _draw_rest_lengths(canvas: Canvas, context: Context, session: Session, body: Object) -> None:
    """Those that follow the start pose. A run that is not yet out of date knows them."""
    plan, cache = session.plan, session.cache
    if plan is None or cache is None or not len(cache) or context.scene.springworks.settle:
        return
    lengths, lines = cache.at(plan.timeline.origin).readings[:, 0], []
    for obj, length in zip(plan.links, lengths.tolist(), strict=True):
        link = obj.springworks.link
        if body in (link.object_a, link.object_b) and _has_automatic_length(link):
            lines.append(f"Rest length of {obj.name}: {format_number(abs(length))} m")
    x, y = canvas.on_screen(np.array(_start(body).translation))
    for row, line in enumerate(lines[:_MOST_LABELS] if np.isfinite(x) else (), start=1):
        canvas.text(line, (x + 10, y - 14 * row), _COLOUR)


def draw(canvas: Canvas, context: Context, session: Session) -> None:
    bodies = list(filter(is_displaced, context.selected_objects))[:MANY]
    if not bodies or context.screen.is_animation_playing:
        return
    canvas.lines(np.concatenate([start_box(obj) for obj in bodies]), _COLOUR, 1.5)
    ways = np.array([(_start(obj).translation, obj.matrix_world.translation) for obj in bodies])
    canvas.lines(ways, faded(_COLOUR, 0.5))
    for x, y in canvas.on_screen(ways[:_MOST_LABELS, 0]):
        if np.isfinite(x):
            canvas.text("Start pose", (x + 10, y), _COLOUR)
    if context.object in bodies:
        _draw_rest_lengths(canvas, context, session, context.object)

"""Lays the chosen graphs out from the viewport's lower left corner."""

import math

import numpy as np
from bpy.types import Context, Object, Scene

from ..bridge.timeline import remapping
from ..properties.loads import LOADS, turns
from ..properties.view import GRAPHS
from ..runtime.history import History
from ..runtime.session import Session
from .canvas import BACKDROP, Box, Canvas
from .chart import draw_chart, draw_note, figure_of
from .figures import draw_figure
from .lookahead import lookahead_of
from .pinned import GraphKey, pinned_in
from .plots import Named, Plot, plot_of
from .rig import rig_of
from .subjects import joint_of, subject_of

_WIDTH, _HEIGHT, _GAP = 360, 210, 6
_LEAST_WIDTH, _LEAST_HEIGHT = 150, 110
_BELOW, _ABOVE = 44, 60  # left free for the redo panel and the view's name


def played_frames(scene: Scene) -> tuple[float, float]:
    """The preview range if there is one, which is how a graph is zoomed."""
    first, last = scene.frame_start, scene.frame_end
    if scene.use_preview_range:
        first, last = scene.frame_preview_start, scene.frame_preview_end
    return first * remapping(scene), last * remapping(scene)


def horizon(scene: Scene, origin: int) -> float:
    """How far graphs and arrows need the history."""
    return max(played_frames(scene)[1], scene.frame_current_final, origin + 1)


def boxes(free: Box, count: int, size: float) -> list[Box]:
    """Columns of boxes, which shrink to fit. There are none if they would be unreadable."""
    wide, high = free.right - free.left - _GAP, free.top - free.bottom - _BELOW - _ABOVE
    wanted = max(_WIDTH * size, _LEAST_WIDTH), max(_HEIGHT * size, _LEAST_HEIGHT)

    def fitted(rows: int) -> tuple[float, float]:
        columns = math.ceil(count / rows)
        return min(wanted[0], wide / columns - _GAP), min(wanted[1], high / rows - _GAP)

    def merit(rows: int) -> float:
        return min(fitted(rows)[0] / wanted[0], fitted(rows)[1] / wanted[1] * 1.25, 1.0)

    rows = max(range(count, 0, -1), key=merit)
    width, height = fitted(rows)
    if width < _LEAST_WIDTH or height < _LEAST_HEIGHT:
        return []
    found = []
    for number in range(count):
        column, row = divmod(number, rows)
        left = round(free.left + _GAP + column * (width + _GAP))
        above = min(rows, count - column * rows) - 1 - row
        bottom = round(free.bottom + _BELOW + above * (height + _GAP))
        found.append(Box(left, bottom, left + round(width), bottom + round(height)))
    return found


def subjects_of(session: Session, active: Object | None) -> dict[str, Named | None]:
    """What each graph but energy is about."""
    assert session.plan is not None
    rig, link, body = rig_of(session), None, None
    subject = subject_of(rig, active)
    if subject.link is not None:
        obj = list(session.plan.links)[subject.link]
        link = Named(obj.session_uid, obj.name, bool(rig.twists[subject.link]))
    if subject.body is not None:
        obj = list(session.plan.figures)[subject.body]
        body = Named(obj.session_uid, obj.name)
    joint = joint_of(list(session.plan.joints), active)
    rope = active if active in session.plan.ropes else next(iter(session.plan.ropes), None)
    held = {
        "body": body,
        "joint": joint and Named(joint.session_uid, joint.name, turns(joint)),
        "rope": rope and Named(rope.session_uid, rope.name),
    }
    return {
        **{name.upper(): held[load.subject] for name, load in LOADS.items()},
        **dict.fromkeys(("LENGTH", "TENSION", "FORCE"), link),
        **dict.fromkeys(("POSITION", "SPEED"), body),
        "PHASE": link if subject.is_link else body,
    }


def _kinds(scene: Scene) -> list[tuple[str, str]]:
    return [(kind, label) for kind, label, *_ in GRAPHS if kind in scene.springworks.view.graphs]


def _key(kind: str, subject: Named | None) -> GraphKey:
    return kind, subject.uid if subject else 0


def plotted_frames(scene: Scene, origin: int) -> tuple[float, float]:
    first, last = played_frames(scene)
    return max(first, origin), max(last, max(first, origin) + 1)


def plots_of(
    scene: Scene, subjects: dict[str, Named | None], history: History, frames: tuple[float, float]
) -> dict[GraphKey, Plot]:
    """The chosen graphs that have something to show."""
    chosen = [(kind, subjects.get(kind)) for kind, _ in _kinds(scene)]
    plots = {_key(kind, one): plot_of(kind, history, frames, one) for kind, one in chosen}
    return {key: plot for key, plot in plots.items() if plot}


def _places(canvas: Canvas, scene: Scene) -> list[Box]:
    """For the graphs, then for the pinned figures."""
    view = scene.springworks.view
    count = len(_kinds(scene)) * view.show_graphs + len(pinned_in(scene).figures)
    places = boxes(canvas.free, count, view.graph_size)
    if not places:
        corner = (canvas.free.left + 12, canvas.free.bottom + _BELOW)
        canvas.text("The graphs need a larger viewport. Enlarge it, or choose fewer", corner)
    return places


def draw_pinned(canvas: Canvas, scene: Scene) -> None:
    if figures := pinned_in(scene).figures:
        for figure, box in zip(figures, _places(canvas, scene)[-len(figures) :], strict=False):
            draw_figure(canvas, box, figure)


def draw(canvas: Canvas, context: Context, session: Session) -> None:
    assert session.plan is not None
    scene, timeline, lookahead = context.scene, session.plan.timeline, lookahead_of(session)
    kinds, places = _kinds(scene), _places(canvas, scene)
    if not places:
        return
    first, last = plotted_frames(scene, timeline.origin)
    subjects = subjects_of(session, context.object)
    uids = [subject.uid for subject in subjects.values() if subject]
    history = lookahead.ask_for_history(session, horizon(scene, timeline.origin), uids)
    seconds = timeline.seconds(first), timeline.seconds(last)
    now = timeline.seconds(max(scene.frame_current_final, timeline.origin))
    for (kind, label), box in zip(kinds, places, strict=False):
        subject, note = subjects.get(kind), lookahead.note
        plot, ghost = (
            one and plot_of(kind, one, (first, last), subject)
            for one in (history, lookahead.ghost_history)
        )
        if plot or ghost:
            reference = pinned_in(scene).references.get(_key(kind, subject))
            draw_chart(canvas, box, figure_of((plot, ghost), reference, seconds, now), plot, now)
        else:
            canvas.fill(box, BACKDROP)
            needed = "body" if kind in ("POSITION", "SPEED") else "link"
            needed = LOADS[kind.lower()].subject if kind.lower() in LOADS else needed
            lacking = kind in subjects and subject is None
            note = f"{label}: select a {needed}" if lacking else note or "Simulating…"
        if history and plot and not np.isfinite(plot.curves[0].y).all():
            note = history.recorder.failure.partition(". ")[0]
        if history and history.is_full() and not history.reaches(last):
            note = note or "The record is full. Turn off the arrows, or shorten the range."
        if note:
            draw_note(canvas, box, note)

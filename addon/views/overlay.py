"""Draws the parts of the simulation over the viewport, a batch for each kind of part."""

import math
from weakref import WeakKeyDictionary

import numpy as np
from bpy.types import Context

from ..bridge.adapter import owner_uid
from ..bridge.plan import Plan
from ..bridge.timeline import Timeline
from ..bridge.values import Array
from ..runtime.cache import FrameCache
from ..runtime.session import Session
from .canvas import INK, MANY, Canvas, Colour, faded, segments_of
from .graphs import horizon, played_frames
from .joint_marks import frames_of, marks_of
from .legend import ARROW_LENGTH, Legend, tension_colours
from .lookahead import last_cached, lookahead_of
from .rig import among, carried, rig_of
from .subjects import traced_bodies
from .ticks import round_up

_WHITE, _YELLOW = (1.0, 1.0, 1.0, 1.0), (1.0, 0.85, 0.2, 1.0)
_JOINT, _LIMIT = (0.3, 0.9, 0.9, 1.0), (1.0, 0.6, 0.2, 1.0)
_SHAPE, _PATH = (0.45, 0.95, 0.55, 0.7), (1.0, 0.9, 0.55, 1.0)
_VELOCITY, _NET_FORCE = (0.4, 0.95, 0.35, 1.0), (1.0, 0.4, 0.9, 1.0)
_LINK_FORCE = (1.0, 0.65, 0.15, 1.0)
_JOINT_RADIUS = 38  # points

_peaks: WeakKeyDictionary[FrameCache, tuple[int, Array]] = WeakKeyDictionary()


def peak_tensions(cache: FrameCache, timeline: Timeline, now: Array) -> Array:
    """Each link's greatest tension or compression so far. A long jump is only skimmed."""
    seen, peaks = _peaks.get(cache, (0, np.zeros(len(now))))
    numbers = range(seen, len(cache), (len(cache) - seen) // 250 + 1)
    for tensions in (now, *(cache.at(timeline.origin + n).readings[:, 1] for n in numbers)):
        peaks = np.maximum(peaks, np.where(np.isfinite(tensions), np.abs(tensions), 0.0))
    _peaks[cache] = len(cache), peaks
    return peaks


def path_points(cache: FrameCache, timeline: Timeline, frames: range, rows: list[int]) -> Array:
    """(bodies, frames, 3) in Blender units, as far as the cache goes."""
    frames = range(frames.start, min(frames.stop, last_cached(cache, timeline) + 1))
    points = np.array([cache.at(frame).poses[rows, :3] for frame in frames if len(cache)])
    return points.reshape(len(points), len(rows), 3).swapaxes(0, 1) / timeline.metres_per_unit


def shown_outlines(plan: Plan, visible: set[int]) -> list[Array]:
    """The segments of each collision shape in the world. Of many, only selected bodies count."""
    outlines = plan.outlines().items()
    shapes = {obj: lines for obj, lines in outlines if owner_uid(obj.session_uid) in visible}
    objects = list(shapes)
    if len(objects) > MANY:
        objects = [obj for obj in objects if obj not in plan.figures or obj.select_get()]
        objects = sorted(objects, key=lambda obj: obj in plan.figures)[:MANY]
    worlds = np.array([obj.matrix_world for obj in objects])
    return [shapes[obj] @ w[:3, :3].T + w[:3, 3] for obj, w in zip(objects, worlds, strict=True)]


class Overlay:
    """One redraw of one viewport."""

    def __init__(self, canvas: Canvas, context: Context, session: Session) -> None:
        assert session.plan is not None
        self._canvas, self._context, self._session = canvas, context, session
        self._scene, self._timeline = context.scene, session.plan.timeline
        self._view, self._legend = context.scene.springworks.view, Legend()
        self._rig = rig = rig_of(session)
        self._visible = {obj.session_uid for obj in context.visible_objects}
        self._worlds = rig.worlds(session, context.scene, self._visible)
        self._bodies, self._links = (
            among(rig.bodies, self._visible),
            among(rig.links, self._visible),
        )
        self._centres = carried(self._worlds[: len(rig.bodies)], rig.centres)
        self._ends = carried(self._worlds[rig.link_places], rig.link_points)
        self._tensions = self._peaks = np.zeros(len(rig.links))
        if session.shown is not None and session.cache is not None:
            self._tensions = session.shown.readings[:, 1].astype(float)
            self._peaks = peak_tensions(session.cache, self._timeline, self._tensions)

    def draw(self) -> None:
        view, canvas = self._view, self._canvas
        if view.show_shapes:
            self._draw_shapes()
        if view.show_path:
            self._draw_paths()
        if view.show_tension and self._links.any():
            self._draw_links()
        if view.show_joints:
            self._draw_joints()
        self._draw_arrows()
        if view.show_centers:
            canvas.dots(canvas.on_screen(self._centres[self._bodies]), 6, _YELLOW, INK)
        if view.show_points:
            spots = np.unique(self._rig.link_spots[self._links])
            canvas.dots(canvas.on_screen(self._ends.reshape(-1, 3)[spots]), 3, _WHITE)
        self._legend.draw(canvas)

    def _peak(self, links: Array) -> float:
        return float(self._peaks[links].max(initial=0.0))

    def _draw_links(self) -> None:
        twists, shown, drawn = self._rig.twists, self._session.shown, self._links
        scales = np.ones(len(twists))
        for chosen, label in ((~twists, "Tension (N)"), (twists, "Torque (N·m)")):
            if (peak := self._peak(chosen & drawn)) > 1e-9:
                scales[chosen] = scale = float(f"{peak:.2g}")
                self._legend.add_ramp(label, scale)
        if shown is not None:
            drawn = drawn & ~shown.broken
        colours = tension_colours((self._tensions / scales)[drawn])
        self._canvas.lines(self._ends[drawn], colours, 2.5 if drawn.sum() <= MANY else 1.5)

    def _draw_shapes(self) -> None:
        assert self._session.plan is not None
        outlines = shown_outlines(self._session.plan, self._visible)
        for dense, colour, width in ((False, _SHAPE, 1.2), (True, faded(_SHAPE, 0.15), 1.0)):
            if chosen := [lines for lines in outlines if (len(lines) > MANY) == dense]:
                self._canvas.lines(np.concatenate(chosen), colour, width)

    def _draw_joints(self) -> None:
        canvas, rig = self._canvas, self._rig
        joints = [joint for joint in rig.joints if joint.uid in self._visible]
        if not joints:
            return
        frames = frames_of(joints, self._worlds)
        pivots = frames[:, 1, :3, 3]
        centres = np.concatenate([self._centres, self._worlds[len(rig.bodies) :, :3, 3]])
        radii = canvas.world_per_point(pivots) * _JOINT_RADIUS * (1 if len(joints) < 30 else 0.4)
        marks = marks_of(joints, frames, centres[[joint.places[1] for joint in joints]], radii)
        canvas.triangles(marks.sectors, faded(_LIMIT, 0.18))
        canvas.lines(marks.rings, faded(_JOINT, 0.8), 1.5)
        canvas.lines(marks.axes, _JOINT, 2.0)
        canvas.lines(marks.limits, _LIMIT, 1.5)
        canvas.lines(marks.needles, _WHITE, 2.0)
        canvas.dots(canvas.on_screen(pivots), 4, _JOINT)

    def _draw_paths(self) -> None:
        session, canvas, context = self._session, self._canvas, self._context
        rows = traced_bodies(self._rig, context.object, context.selected_objects)
        first, end = math.ceil(self._scene.frame_current_final), played_frames(self._scene)[1]
        last = min(first + self._view.path_frames, math.floor(end))
        if not rows or last <= max(first, self._timeline.origin):
            return
        lookahead, frames = lookahead_of(session), range(first, last + 1)
        lookahead.ask_for_path(session, last)
        points = np.zeros((len(rows), 0, 3))
        if session.cache is not None:
            points = path_points(session.cache, self._timeline, frames, rows)
        ghost = lookahead.ghost_trace
        if points.shape[1] < len(frames) and ghost and ghost.cache is not session.cache:
            uids = self._rig.place_uids[rows].tolist()
            known = [ghost.bodies[uid] for uid in uids if uid in ghost.bodies]
            before = path_points(ghost.cache, ghost.timeline, frames, known)
            canvas.lines(segments_of(before), faded(_PATH, 0.4), 1.5)
        canvas.lines(segments_of(points), _PATH, 1.5)
        canvas.dots(canvas.on_screen(points.reshape(-1, 3)), 2.2, _PATH, rim=False)

    def _link_forces(self) -> tuple[Array, Array]:
        """Where links act on bodies, and with what force."""
        rig, shown = self._rig, self._session.shown
        gaps = self._ends[:, 1] - self._ends[:, 0]
        directions = gaps / np.linalg.norm(gaps, axis=1, keepdims=True)
        if shown is not None:  # a one-axis spring's length says which way its axis points
            signs = np.sign(np.sum(gaps * rig.link_axes, axis=1) * shown.readings[:, 0])
            has_axis = rig.link_axes.any(axis=1, keepdims=True)
            directions = np.where(has_axis, rig.link_axes * signs[:, None], directions)
        on_a = directions * self._tensions[:, None]
        acts = (rig.link_bodies >= 0) & (self._links & ~rig.twists)[:, None]
        return self._ends[acts], np.stack([on_a, -on_a], axis=1)[acts]

    def _draw_arrows(self) -> None:
        view, frame, sample = self._view, self._scene.frame_current_final, None
        speed = force = 0.0
        if (view.show_velocities or view.show_net_forces) and self._scene.springworks.enabled:
            until = horizon(self._scene, self._timeline.origin)
            lookahead = lookahead_of(self._session)
            history = lookahead.ask_for_history(self._session, until, self._rig.bodies)
            if history is not None and history.reaches(frame) and not self._session.is_stale:
                sample = history.at(frame)
                peaks = np.array(history.peaks[:: history.count // 2000 + 1])
                # An impact would dwarf every other force.
                speed, force = peaks[:, 0].max(), float(np.quantile(peaks[:, 1], 0.95))
                force = force if force > 1e-6 * peaks[:, 1].max() else peaks[:, 1].max()
        force = force if view.show_net_forces else 0.0
        if view.show_link_forces:
            force = max(force, self._peak(self._links & ~self._rig.twists))
            self._draw_vectors("Link force", "N", _LINK_FORCE, force, *self._link_forces())
        centres = self._centres[self._bodies]
        if sample and view.show_net_forces:
            forces = sample.force[self._bodies]
            self._draw_vectors("Net force", "N", _NET_FORCE, force, centres, forces)
        if sample and view.show_velocities:
            velocities = sample.velocity[self._bodies]
            self._draw_vectors("Velocity", "m/s", _VELOCITY, speed, centres, velocities)

    def _draw_vectors(
        self, label: str, unit: str, colour: Colour, peak: float, tails: Array, vectors: Array
    ) -> None:
        """At the view's focus, the legend's arrow stands for a round share of the peak."""
        canvas = self._canvas
        if not 1e-6 < peak < 1e30:
            return
        worth = round_up(peak / self._view.arrow_size / 3)
        self._legend.add_arrow(label, worth, unit, colour)
        tips = tails + vectors / worth * ARROW_LENGTH * canvas.world_per_point(canvas.focus)
        canvas.arrows(canvas.on_screen(np.stack([tails, tips], axis=1)), colour)

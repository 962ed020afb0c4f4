"""Simulates ahead for paths, arrows and graphs. Drawing asks, and a timer works in short slices."""

import math
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary, ref

import bpy
from bpy.types import Scene

from ..bridge.timeline import Timeline
from ..problems import Refusal, log
from ..properties.view import redraw_viewports
from ..runtime.cache import FrameCache
from ..runtime.handlers import exclusively
from ..runtime.history import History, plan_ahead
from ..runtime.loads import uids_in
from ..runtime.session import Session, sessions

_SLICE = 0.03  # seconds of work between two turns of the interface
_SLICES_PER_REDRAW = 5  # a slow viewport must not starve the work
_FIRST_STAGE = 256  # frames
_GRACE = 0.5  # seconds for which an outdated path is still worked on


class Trace(NamedTuple):
    """A frame cache that paths are read from."""

    cache: FrameCache
    bodies: dict[int, int]  # uids, and their rows in a frame's poses
    timeline: Timeline
    until: float
    begun: float


def last_cached(cache: FrameCache, timeline: Timeline) -> int:
    return timeline.origin + len(cache) - 1


class Lookahead:
    """What was worked out for a session. After an edit, the last whole results stay as ghosts."""

    def __init__(self) -> None:
        self.ghost_trace: Trace | None = None
        self.ghost_history: History | None = None
        self.note = ""  # why the work stopped
        self.slices = 0
        self._too_far = -math.inf
        self._history: History | None = None
        self._history_is_whole = False
        self._motion: Callable[[], FrameCache | None] = lambda: None  # of the history and the note
        self._tracing: Trace | None = None
        self._path_until: float | None = None
        self._history_until: float | None = None
        self._chosen: set[int] = set()

    def _follow(self, session: Session) -> None:
        if session.cache is not None and self._motion() is not session.cache:
            if self._history_is_whole:
                self.ghost_history = self._history
            self._motion, self._history, self._history_is_whole = ref(session.cache), None, False
            self.note, self._chosen = "", set()

    def ask_for_path(self, session: Session, until: int) -> None:
        self._follow(session)
        cache, plan = session.cache, session.plan
        is_traced = self.ghost_trace is not None and self.ghost_trace.cache is cache
        if not (is_traced and cache and plan and last_cached(cache, plan.timeline) >= until):
            self._path_until = until
            self._wake()

    def ask_for_history(
        self, session: Session, until: float, uids: Iterable[int]
    ) -> History | None:
        """The samples of the present motion so far, if they include these objects."""
        self._follow(session)
        self._chosen.update(uids)
        if until < self._too_far:
            self.note, self._too_far = "", -math.inf
        history = self._history if session.cache is not None else None
        if history is not None and not (history.count and self._chosen <= history.chosen):
            history = None
        if history is not None and (history.reaches(until) or history.is_full()):
            self.ghost_history = self._history_until = None
            self._history_is_whole = True
        else:
            self._history_until = until
            self._wake()
        return history

    def drop(self, path: bool, history: bool) -> None:
        if path:
            self.ghost_trace = self._tracing = self._path_until = None
        if history:
            self.ghost_history = self._history = self._history_until = None
            self._history_is_whole, self._chosen = False, set()

    def give_up(self, note: str) -> None:
        """Until the motion changes, or a shorter history is asked for."""
        self.note = note
        self._too_far = -math.inf if self._history_until is None else self._history_until
        self.drop(path=True, history=True)

    def _wake(self) -> None:
        if not (self.note or bpy.app.background or bpy.app.timers.is_registered(_tick)):
            bpy.app.timers.register(_tick)

    def is_busy(self) -> bool:
        return not self.note and (self._path_until, self._history_until) != (None, None)

    def work(self, session: Session, scene: Scene, deadline: float = math.inf) -> None:
        """Paths come first, since they follow a drag."""
        session.show(scene, _SLICE)
        self._follow(session)
        if session.plan is None:
            self.drop(path=True, history=True)
        elif self._path_until is not None:
            self._trace(session, scene, self._path_until, deadline)
        elif self._history_until is not None:
            self._record(session, scene, self._history_until, deadline)

    def _trace(self, session: Session, scene: Scene, until: float, deadline: float) -> None:
        """Starting over at each step of a drag would never give a whole path."""
        trace = self._tracing
        if trace is None or time.monotonic() > trace.begun + _GRACE:
            if not plan_ahead(session, scene, until, deadline):
                return
            assert session.plan is not None and session.cache is not None
            bodies = {obj.session_uid: row for row, obj in enumerate(session.plan.figures)}
            trace = Trace(session.cache, bodies, session.plan.timeline, until, time.monotonic())
        self._tracing = trace
        if trace.cache.reach(trace.until, max(deadline, time.monotonic() + _SLICE)):
            self.ghost_trace, self._tracing, self._path_until = trace, None, None

    def _record(self, session: Session, scene: Scene, until: float, deadline: float) -> None:
        """In stages, so that a long range begins to show before all of its inputs are sampled."""
        assert session.plan is not None
        origin, count = session.plan.timeline.origin, _FIRST_STAGE
        while self._history is not None and self._history.reaches(origin + count):
            count *= 2
        stage = min(until, origin + count)
        if not plan_ahead(session, scene, stage, deadline):
            return
        self._follow(session)
        plan, cache = session.plan, session.cache
        if plan is None or cache is None:
            return
        if self._history is None or not self._chosen <= self._history.chosen:
            self._chosen &= uids_in(plan)
            self._history = History(plan, cache, self._chosen)
        self._history.extend(plan, cache, stage, deadline)
        self._history_is_whole = self._history.reaches(until) or self._history.is_full()
        if self._history_is_whole:
            self.ghost_history = self._history_until = None


_lookaheads: WeakKeyDictionary[Session, Lookahead] = WeakKeyDictionary()


def lookahead_of(session: Session) -> Lookahead:
    if session not in _lookaheads:
        _lookaheads[session] = Lookahead()
    return _lookaheads[session]


def _must_wait(session: Session) -> bool:
    """A render owns the session, and stepping the real scene would disturb a transform."""
    manager = bpy.context.window_manager
    modal = [op.bl_idname for window in manager.windows for op in window.modal_operators if op]
    owners = ("RENDER_OT_opengl", "SPRINGWORKS_OT_bake", "SPRINGWORKS_OT_export_csv")
    return (
        bpy.app.is_job_running("RENDER")
        or manager.is_interface_locked
        or any(name in owners for name in modal)
        or (session.steps_real_scene() and any(name.startswith("TRANSFORM") for name in modal))
    )


def _tick() -> float | None:
    again, manager = None, bpy.context.window_manager
    windows = manager.windows if manager else ()
    for scene in {window.scene for window in windows}:
        session = sessions.get(scene.session_uid)
        if session is None or not (lookahead := lookahead_of(session)).is_busy():
            continue
        if _must_wait(session):
            return 0.25
        try:
            with exclusively():
                lookahead.work(session, scene, time.monotonic() + _SLICE)
        except Refusal as refusal:
            lookahead.give_up(str(refusal))
        except Exception as error:  # asking again at each redraw would flood the log
            log.exception("Springworks: could not look ahead")
            lookahead.give_up(f"Could not look ahead: {error!r}. Undo the last change.")
        lookahead.slices += 1
        again = 0.001 if lookahead.is_busy() else again
        if not lookahead.is_busy() or lookahead.slices % _SLICES_PER_REDRAW == 0:
            redraw_viewports(None, bpy.context)
    return again


def stop() -> None:
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
    _lookaheads.clear()

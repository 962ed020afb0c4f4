"""Times playback, to say what costs most when a scene plays below its frame rate."""

import math
import time
from collections import Counter, deque
from statistics import median
from typing import NamedTuple

import bpy
from bpy.app.handlers import persistent
from bpy.types import Scene

from ..bridge.evaluation import is_stepping
from ..properties.access import is_link
from ..properties.link import terms_of
from ..runtime.readings import reduced_inertia
from ..runtime.session import Session, sessions

_KEPT, _ENOUGH = 24, 6  # frames
_SLACK = 1.1  # a frame may take this many times its share without looking slow


class Costs(NamedTuple):
    """The seconds of one frame."""

    simulating: float
    evaluating: float  # Blender's modifiers, constraints and drivers
    drawing: float


class _Stopwatch:
    """Keeps the last frames of one scene that were shown in order."""

    def __init__(self) -> None:
        self.costs: deque[Costs] = deque(maxlen=_KEPT)
        self.scene, self.frame, self.counts = 0, math.nan, False
        self.began = self.posed = self.ended = self.drawing = 0.0
        self.hint: str | None = None


_watch = _Stopwatch()


def _is_playing() -> bool:
    windows = () if bpy.app.background else bpy.context.window_manager.windows
    return any(window.screen.is_animation_playing for window in windows)


@persistent
def _before_posing(scene: Scene, *_: object) -> None:
    if is_stepping() or bpy.app.is_job_running("RENDER"):
        return
    if scene.session_uid != _watch.scene:
        _watch.costs.clear()
        _watch.hint = None
    step, playing = scene.frame_current - _watch.frame, _is_playing()
    _watch.counts = step == 1 or (playing and step > 0)  # playback may drop frames
    _watch.scene, _watch.frame, _watch.began = (
        scene.session_uid,
        scene.frame_current,
        time.monotonic(),
    )
    _watch.drawing = _watch.began - _watch.ended if playing else 0.0


@persistent
def _after_posing(*_: object) -> None:
    if not is_stepping():
        _watch.posed = time.monotonic()


@persistent
def _after_evaluating(*_: object) -> None:
    if is_stepping():
        return
    _watch.ended = time.monotonic()
    if _watch.counts:
        spans = _watch.posed - _watch.began, _watch.ended - _watch.posed, _watch.drawing
        _watch.costs.append(Costs(*spans))
        _watch.counts, _watch.hint = False, None


def _quickest_link(session: Session) -> str:
    def rate(obj: bpy.types.Object) -> float:
        link = obj.springworks.link
        return link.stiffness / reduced_inertia(obj) if "stiffness" in terms_of(link) else 0.0

    return max(session.found.links, key=rate).name


def _about_simulating(scene: Scene, session: Session) -> tuple[str, list[str]]:
    """Contacts cost more than joints, and joints more than links."""
    found, settings = session.found, scene.springworks
    shapes = Counter(obj.springworks.body.collision_shape for obj in found.bodies)
    del shapes["NONE"]
    if session.steps_real_scene():
        cause, helps = "following anchors that need the whole scene", ["bake those anchors to keys"]
    elif shapes:
        cause, helps = f"simulating {shapes.total():,} colliding bodies", ["let fewer collide"]
        helps += ["use spheres or boxes as shapes"] * bool(shapes.keys() - {"SPHERE", "BOX"})
    elif found.joints:
        cause, helps = f"simulating {len(found.joints):,} joints", ["use fewer joints"]
    elif found.links:
        cause = f"simulating {len(found.links):,} links"
        helps = [f'soften the quickest link, "{_quickest_link(session)}"']
    else:
        cause, helps = "simulating", []
    if settings.accuracy != "DRAFT":
        helps.append(
            "take fewer steps" if settings.accuracy == "FIXED" else "choose Draft accuracy"
        )
    if session.cache is not None and session.cache.backend == "numpy":
        helps.append("install the accelerated zip")
    return cause, [*helps, "bake"]


def advice(scene: Scene, session: Session, costs: Costs) -> str:
    """Empty if a frame of these costs keeps the frame rate."""
    if sum(costs) * scene.render.fps <= _SLACK * scene.render.fps_base:
        return ""
    links = [obj.springworks.link for obj in filter(is_link, session.found.members)]
    shown = Counter(link.display for link in links if link.display != "NONE")
    plainer = [f"set the Look of links to {'Line or ' * bool(shown['MODEL'])}None"] * bool(shown)
    if max(costs) == costs.simulating:
        cause, helps = _about_simulating(scene, session)
    elif max(costs) == costs.evaluating:
        looks = f" and the looks of {shown.total():,} links" * bool(shown)
        cause, helps = f"Blender's update of objects{looks}", [*plainer, "turn off heavy modifiers"]
    else:
        cause, helps = "drawing", [*plainer, "turn off the overlay and graphs", "use Solid shading"]
    return (
        f"Plays at {1 / sum(costs):.2g} fps. Most of a frame, {1000 * max(costs):.0f} ms, goes to "
        f"{cause}. To speed it up: {'; '.join(helps)}."
    )


def hint(scene: Scene) -> str:
    """About the frames last played. The median leaves out a pause or a first reading."""
    session = sessions.get(scene.session_uid)
    if not (session and session.plan) or scene.session_uid != _watch.scene:
        return ""
    if _watch.hint is None and len(_watch.costs) >= _ENOUGH:
        costs = Costs(*map(median, zip(*_watch.costs, strict=True)))
        _watch.hint = advice(scene, session, costs)
    return _watch.hint or ""


def register() -> None:
    """After the runtime, whose handlers then lie between the first two."""
    bpy.app.handlers.frame_change_pre.insert(0, _before_posing)
    bpy.app.handlers.frame_change_pre.append(_after_posing)
    bpy.app.handlers.frame_change_post.append(_after_evaluating)


def unregister() -> None:
    handlers = bpy.app.handlers
    for listeners in (handlers.frame_change_pre, handlers.frame_change_post):
        for handler in {_before_posing, _after_posing, _after_evaluating}.intersection(listeners):
            listeners.remove(handler)

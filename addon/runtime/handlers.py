"""Blender's events. No exception leaves a handler: it goes to the panel and the log."""

import functools
import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

import bpy
from bpy.types import Depsgraph, Object, Scene, Window

from ..bridge import displacement
from ..bridge.dependencies import mark_as_moving
from ..bridge.evaluation import is_stepping, on_main_thread
from ..bridge.shadow import is_shadow_data
from ..bridge.timeline import origin_of, start_of
from ..problems import Problem, log
from ..properties.access import has_settings, is_editable, role_of
from ..properties.hooks import Hooks, hooks
from ..properties.versions import is_newer
from ..visuals import modifiers
from . import accelerator, readings
from .overrides import keep_overrides
from .repair import repair_again
from .session import Session, read_by_drivers, session_of, sessions

PATIENCE = 0.06  # seconds that a window waits for a pose after a jump or an edit
_PATIENCE_IN_PLAYBACK = 0.5
_UNBROKEN_SECONDS = 2.0
_switch_interval: list[float] = []
_busy: list[None] = []
_saving: list[displacement.Pause] = []


@contextmanager
def exclusively() -> Iterator[None]:
    """Keep the handlers out while objects are half changed."""
    _busy.append(None)
    try:
        yield
    finally:
        _busy.pop()


@contextmanager
def _guarded(scene: Scene) -> Iterator[Session]:
    session = session_of(scene)
    try:
        with exclusively():
            yield session
    except Exception as error:  # Blender would print it and carry on with a wrong pose
        message = f'Scene "{scene.name}" could not be simulated: {error!r}. Undo the last change.'
        if session.refusal is None or session.refusal.message != message:
            log.exception("Springworks: %s", message)
        session.forget_objects()
        session.cache, session.is_stale, session.refusal = None, False, Problem(0, message)


def _is_free() -> bool:
    return not (_busy or _saving or is_stepping())


def _windows() -> Iterable[Window]:
    manager = bpy.context.window_manager
    return manager.windows if manager and not bpy.app.background else ()


def _modal_operators() -> list[str]:
    return [op.bl_idname for window in _windows() for op in window.modal_operators if op]


def _is_rendering() -> bool:
    return bpy.app.is_job_running("RENDER") or "RENDER_OT_opengl" in _modal_operators()


def _is_by_hand() -> bool:
    """Whether the handler that asks was called by the window, and not for a script or a render."""
    if bpy.app.background or not on_main_thread():
        return False
    return sys._getframe(1).f_back is None and not _is_rendering()


def _after_frame_change(session: Session, scene: Scene) -> float:
    """How long a window may wait. It waits for a single frame, which an exporter may be after."""
    cached = len(session.cache) if session.cache is not None else 0
    if scene.frame_current_final - origin_of(scene) > cached + 1:
        return PATIENCE
    playing = any(window.screen.is_animation_playing for window in _windows())
    return _PATIENCE_IN_PLAYBACK if playing else math.inf


def _evaluate_new_graphs(scene: Scene) -> None:
    """Sampling makes Blender rebuild its graphs, and 4.2 crashes on one that it has never run."""
    with exclusively():
        for layer in scene.view_layers:
            if layer.depsgraph is not None:
                layer.depsgraph.update()


def _frame_change_pre(scene: Scene, *_: object) -> None:
    if not _is_free():
        return
    by_hand = _is_by_hand()
    if not on_main_thread():  # an export's thread announces itself in no other way
        _before_render(scene)
    elif scene.session_uid not in sessions and not _is_rendering():
        _evaluate_new_graphs(scene)
    with _guarded(scene) as session:
        session.keep_edits = False
        try:
            session.show(scene, _after_frame_change(session, scene) if by_hand else math.inf)
        finally:
            session.keep_edits = True
        if session.is_stale:
            _wake()


def _armature_edited(graph: Depsgraph) -> bool:
    """One with drivers of its own is reported at every frame, which tells nothing."""
    edited = [update.id.original for update in graph.updates if update.id.id_type == "ARMATURE"]
    return not all(is_shadow_data(data) or data.animation_data for data in edited)


def _take_hints(session: Session, scene: Scene, graph: Depsgraph, all_meshes: bool = False) -> bool:
    """Look for the edits that the watch does not compare at every frame."""
    if session.watch is None:
        return False
    updated = graph.id_type_updated
    try:
        changed = (updated("COLLECTION") or updated("SCENE")) and session.watch.structure_changed(
            scene
        )
        changed = changed or ((all_meshes or updated("MESH")) and session.shapes.meshes_changed())
        if not changed and updated("ARMATURE") and on_main_thread() and _armature_edited(graph):
            is_intact = session.poser is None or session.poser.bones.is_intact()
            changed = not is_intact or session.watch.bones_changed()
        changed = changed or (on_main_thread() and session.watch.keys_changed(graph))
        changed = changed or any(feature.take_hint(scene, graph) for feature in session.features)
    except ReferenceError:
        changed = True
    if changed:
        session.mark_for_check()
    return bool(changed)


def _frame_change_post(scene: Scene, graph: Depsgraph | None = None) -> None:
    if _is_free() and graph is not None:
        with _guarded(scene) as session:
            if _take_hints(session, scene, graph):
                session.show(scene)


def _needs_no_pose(session: Session, scene: Scene) -> bool:
    settles = has_settings(scene) and (scene.springworks.settle or scene.springworks.loop)
    is_idle = session.at_rest and not settles and not (read_by_drivers or session.gauges)
    is_idle = is_idle and not session.found.guests
    return is_idle and scene.frame_current_final <= start_of(scene)


def _depsgraph_update_post(scene: Scene, graph: Depsgraph) -> None:
    if not _is_free() or not on_main_thread() or bpy.app.is_job_running("RENDER"):
        return
    by_hand = _is_by_hand()
    with _guarded(scene) as session:
        if graph.id_type_updated("NODETREE") and session.shapes.forget_evaluated():
            session.mark_for_check()
        if graph.id_type_updated("MESH"):
            for mesh in [u.id.original for u in graph.updates if isinstance(u.id, bpy.types.Mesh)]:
                modifiers.reset_points(mesh)
        if read_by_drivers or session.gauges:
            session.connect_gauges(scene)
        # An edit to a hidden object comes with no list.
        _take_hints(session, scene, graph, all_meshes=not graph.updates)
        # Not reading at the start frame keeps a script that builds a large rig linear in time.
        if not _needs_no_pose(session, scene) and not (by_hand and session.steps_real_scene()):
            session.show(scene, PATIENCE if by_hand else math.inf)
        _wake()


def _wake() -> None:
    if not bpy.app.background and not bpy.app.timers.is_registered(_catch_up):
        bpy.app.timers.register(_catch_up, first_interval=0.01)


def _catch_up() -> float | None:
    """Finish stale poses, then sample ahead, because a render's thread cannot do that well."""
    if not _is_free() or _is_rendering() or bpy.context.window_manager.is_interface_locked:
        return 0.25
    _after_render()
    again = None
    for scene in {window.scene for window in _windows()}:
        with _guarded(scene) as session:
            dragging = any(name.startswith("TRANSFORM") for name in _modal_operators())
            if session.steps_real_scene() and dragging:
                return 0.25
            session.show(scene, PATIENCE)
            if session.is_stale or not session.sample_ahead(scene, time.monotonic() + PATIENCE):
                again = 0.01
            if session.plan or session.problems():
                _redraw()
    return again


def _redraw() -> None:
    for window in _windows():
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


def _show_open_scenes() -> None:
    for scene in {window.scene for window in _windows()} or filter(None, [bpy.context.scene]):
        with _guarded(scene) as session:
            repair_again(scene)
            session.connect_gauges(scene)
            session.show(scene, math.inf if bpy.app.background else PATIENCE)
    _wake()


def _forget_objects(*_: object) -> None:
    for session in sessions.values():
        session.forget_objects()


def _after_undo(*_: object) -> None:
    _forget_objects()
    _show_open_scenes()


def _before_load(*_: object) -> None:
    read_by_drivers.clear()
    _forget_objects()


def _keep_saved_starts() -> None:
    """A farm gives each job its own first frame, which must not start the motion anew."""
    own = sys.argv[: sys.argv.index("--")] if "--" in sys.argv else sys.argv
    renders = {"-a", "--render-anim", "-f", "--render-frame"} & set(own)
    if bpy.app.background and renders and {"-s", "--frame-start"} & set(own):
        scenes = bpy.data.scenes
        for scene in filter(has_settings, scenes):
            settings = scene.springworks
            if is_editable(scene) and not is_newer(scene) and not settings.use_start_frame:
                settings.start_frame, settings.use_start_frame = scene.frame_start, True


def _after_load(*_: object) -> None:
    sessions.clear()
    _saving.clear()
    _keep_saved_starts()
    _show_open_scenes()


def _our_objects() -> list[Object]:
    return [obj for obj in bpy.data.objects if has_settings(obj) and not is_newer(obj)]


def _before_save(*_: object) -> None:
    """A file holds start poses, so that it is right without the extension too."""
    for scene in bpy.data.scenes:
        if scene.session_uid in sessions:
            with _guarded(scene) as session:
                session.connect_gauges(scene)
                session.refresh(scene)
                session.dress(scene)
                session.pause(scene)
    keep_overrides(bpy.data.objects)
    _saving.append(displacement.Pause(_our_objects()))


def _after_save(*_: object) -> None:
    while _saving:
        _saving.pop().resume()
    for scene in bpy.data.scenes:
        if scene.session_uid in sessions:
            with _guarded(scene) as session:
                session.resume(scene)


def _before_render(scene: Scene, *_: object) -> None:
    """Keep Python from switching threads in the middle of a callback while a window renders.

    Blender forbids writes to its data while any panel draws, by one flag for all threads. A switch
    to the render's thread at that moment makes writing a pose fail, and can leave the flag stuck.
    """
    if not bpy.app.background and has_settings(scene) and not _switch_interval:
        _switch_interval.append(sys.getswitchinterval())
        sys.setswitchinterval(_UNBROKEN_SECONDS)


def _start_render(scene: Scene, *_: object) -> None:
    _before_render(scene)
    if _is_free():
        with _guarded(scene) as session:  # for the drivers that the viewport has never run
            session.connect_gauges(scene)


def _after_render(*_: object) -> None:
    if _switch_interval:
        sys.setswitchinterval(_switch_interval.pop())


def _role_changed(obj: Object) -> None:
    dynamic = role_of(obj) == "DYNAMIC"
    if not dynamic:
        displacement.restore(obj)
    mark_as_moving(obj, dynamic)


def _look_changed(obj: Object, only_numbers: bool) -> None:
    """No look changes the motion, so the scene is not read again."""
    if only_numbers:
        return modifiers.resize(obj)
    modifiers.switch_look(obj)
    for session in sessions.values():
        session.looks = None


def _logged(handler: Callable) -> Callable:
    @functools.wraps(handler)
    def call(*arguments: object) -> None:
        try:
            handler(*arguments)
        except Exception:
            log.exception("Springworks: an event could not be handled")

    return call


_HANDLERS = {
    "frame_change_pre": _frame_change_pre,
    "frame_change_post": _frame_change_post,
    "depsgraph_update_post": _depsgraph_update_post,
    "render_init": _start_render,
    "render_complete": _after_render,
    "render_cancel": _after_render,
    "undo_pre": _forget_objects,
    "redo_pre": _forget_objects,
    "undo_post": _logged(_after_undo),
    "redo_post": _logged(_after_undo),
    "load_pre": _before_load,
    "load_post": _logged(_after_load),
    "save_pre": _logged(_before_save),
    "save_post": _logged(_after_save),
    "save_post_fail": _logged(_after_save),
}


def register() -> None:
    hooks.role_changed, hooks.look_changed = _role_changed, _look_changed
    hooks.reading, hooks.moved_inertia = readings.reading, readings.moved_inertia
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).append(bpy.app.handlers.persistent(handler))
    _wake()


def unregister() -> None:
    for event, handler in _HANDLERS.items():
        if handler in (listeners := getattr(bpy.app.handlers, event)):
            listeners.remove(handler)
    if bpy.app.timers.is_registered(_catch_up):
        bpy.app.timers.unregister(_catch_up)
    for obj in _our_objects():
        displacement.restore(obj)
    for scene in bpy.data.scenes:
        if session := sessions.get(scene.session_uid):
            with suppress(ReferenceError):
                session.pause(scene)
    sessions.clear()
    accelerator.stop()
    _after_render()
    vars(hooks).update(vars(Hooks()))

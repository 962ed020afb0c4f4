"""Bakes several actions of one armature, each by itself and over its own frames."""

import math
from collections.abc import Generator
from contextlib import ExitStack

import bpy
import numpy as np
from bpy.types import Action, Object, Scene, bpy_struct

from .. import compat
from ..bake.actions import check_can_take_keys, free_keys, keys_written
from ..bridge.animation import POSE_PATHS, strips_of, wears_bake
from ..bridge.features import Keys
from ..bridge.timeline import remapping
from ..problems import Refusal
from ..runtime.session import session_of
from .baked_actions import is_baked_copy, mark
from .feature import spring_bones_of


def _slot_for(action: Action, armature: Object) -> str | None:
    """The slot that poses this armature's bones, if the action has one."""
    paths = tuple(f"{bone.path_from_id()}." for bone in armature.pose.bones)
    data = armature.animation_data
    for user in (data, *strips_of(data)) if data else ():
        if user.action == action:
            return compat.slot_name(user)
    last = getattr(armature.animation_data, "last_slot_identifier", "")
    slots = [slot.identifier for slot in action.slots] if compat.HAS_SLOTS else [""]
    for slot in sorted(slots, key=lambda slot: slot != last):
        if any(curve.data_path.startswith(paths) for curve in compat.curves_in(action, slot)):
            return slot
    return None


def actions_for(armature: Object) -> list[Action]:
    """The user's actions that pose it."""
    baked = {obj.springworks.bake.baked_action for obj in bpy.data.objects if wears_bake(obj)}
    own = [action for action in bpy.data.actions if not (is_baked_copy(action) or action in baked)]
    return [action for action in own if _slot_for(action, armature) is not None]


def _set(undo: ExitStack, owner: bpy_struct, **values: object) -> None:
    for name, value in values.items():
        undo.callback(setattr, owner, name, getattr(owner, name))
        setattr(owner, name, value)


def _keys(scene: Scene, armature: Object, frames: np.ndarray) -> list[Keys]:
    session = session_of(scene)
    session.mark_for_check()
    session.refresh(scene)
    for problem in session.problems():
        if problem.blocking and problem.uid in (0, armature.session_uid):
            raise Refusal(f"Nothing was baked. {problem.message}")
    session.frame(scene, frames[-1])
    work = spring_bones_of(scene).keys_for(scene, frames, [armature])
    try:
        while True:
            next(work)
    except StopIteration as done:
        return done.value


def _bake_one(scene: Scene, armature: Object, action: Action, slot: str) -> Action:
    data, settings = armature.animation_data, scene.springworks
    assert data is not None
    first, last = math.floor(action.frame_range[0]), math.ceil(action.frame_range[1])
    loops = (action.use_cyclic or settings.loop) and last > first + 1
    with ExitStack() as undo:
        for holder in (armature, *armature.pose.bones):  # keys leave their last values behind
            for path in (*POSE_PATHS, "scale"):
                undo.callback(setattr, holder, path, getattr(holder, path)[:])
        undo.callback(compat.assign_action, data, data.action, compat.slot_name(data))
        compat.assign_action(data, action, slot)
        _set(undo, data, use_nla=False, action_influence=1.0, action_blend_type="REPLACE")
        _set(undo, scene.render, frame_map_old=scene.render.frame_map_new)
        undo.callback(setattr, scene, "frame_start", scene.frame_start)
        undo.callback(setattr, scene, "frame_end", scene.frame_end)
        scene.frame_start, scene.frame_end = first, last - loops
        _set(undo, settings, loop=loops, use_start_frame=True, start_frame=first)
        with keys_written(action.name, _keys(scene, armature, np.arange(first, last + 1.0))):
            assert data.action is not None
            baked = data.action.copy()
        free_keys([armature])
    assert baked is not None
    baked.use_frame_range, baked.use_cyclic = action.use_frame_range, action.use_cyclic
    baked.frame_start, baked.frame_end = action.frame_start, action.frame_end
    return baked


def bake_actions(
    scene: Scene, armature: Object, actions: list[Action]
) -> Generator[float, None, None]:
    """All or nothing. The armature is left baked, so that its springs do not act twice."""
    check_can_take_keys(armature)
    if not scene.springworks.enabled:
        raise Refusal(f'Springworks is off in scene "{scene.name}". Turn on Simulate.')
    if wears_bake(armature):
        free_keys([armature])
    armature.animation_data_create()
    made: list[tuple[Action, Action, str]] = []
    try:
        for action in actions:
            slot = _slot_for(action, armature) or ""
            made.append((_bake_one(scene, armature, action, slot), action, slot))
            yield len(made) / (len(actions) + 1)
        frames = np.arange(scene.frame_start, scene.frame_end + 1.0) * remapping(scene)
        with keys_written(armature.name, _keys(scene, armature, frames)):
            spring_bones_of(scene).after_bake(scene)
    except BaseException:
        bpy.data.batch_remove([baked for baked, *_ in made])
        raise
    for baked, source, slot in made:
        mark(baked, armature, source, slot)

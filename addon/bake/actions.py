"""Puts baked keys on an object and takes them off. The user's action is never written to."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from typing import Any

import bpy
import numpy as np

from .. import compat
from ..bridge import displacement
from ..bridge.animation import POSE_PATHS, driver_key, replaces_fully, rotation_path
from ..bridge.bake_swap import PUSHED_TRACK, wear_baked, wear_original
from ..bridge.digests import curve_digest, editable_fields
from ..problems import Refusal
from ..properties.access import is_editable
from ..properties.hooks import hooks

_LINEAR = 1  # the number of that interpolation
_GROUP = "Object Transforms"


def check_can_take_keys(obj: Any) -> None:
    data = obj.animation_data
    if not is_editable(obj):
        cause = "is linked from a library. Make a library override of it"
    elif data and data.use_tweak_mode:
        cause = "has an NLA strip open for editing. Leave tweak mode"
    elif data and any(track.is_solo for track in data.nla_tracks):
        cause = "has a solo NLA track, which would hide the keys. Turn solo off"
    else:
        return
    raise Refusal(f'Body "{obj.name}" {cause}, and bake again.', obj)


def _remember(obj: Any) -> None:
    record = obj.springworks.bake
    record.had_animation_data = obj.animation_data is not None
    data = obj.animation_data or obj.animation_data_create()
    record.action, record.slot = data.action, compat.slot_name(data)
    record.blend_type, record.influence = data.action_blend_type, data.action_influence
    record.extrapolation = data.action_extrapolation
    paused = [d for d in data.drivers if d.data_path in POSE_PATHS and not d.mute]
    record.muted_drivers = " ".join(map(driver_key, paused))
    for path in (*POSE_PATHS, "rotation_mode"):
        setattr(record, path, getattr(obj, path))


def _push_down(data: Any) -> None:
    """Keep playing an action that is blended in, below the baked keys, which must not be."""
    track = data.nla_tracks.new()
    track.name = PUSHED_TRACK
    strip = track.strips.new(PUSHED_TRACK, int(data.action.frame_range[0]), data.action)
    compat.assign_action(strip, data.action, compat.slot_name(data))
    strip.frame_start_ui = strip.action_frame_start
    strip.blend_type, strip.extrapolation = data.action_blend_type, data.action_extrapolation
    strip.use_animated_influence = True
    for key in strip.fcurves[0].keyframe_points:
        key.co.y = data.action_influence
    strip.influence = data.action_influence


def _drop_pose_curves(data: Any) -> None:
    curves = compat.curves_of(data)
    for curve in [curve for curve in curves if curve.data_path in POSE_PATHS]:
        curves.remove(curve)


@contextmanager
def blank_actions() -> Iterator[dict[str, Any]]:
    """An action of linear keys for each rotation channel. Copying one is quicker than making it."""
    blanks: dict[str, Any] = {}
    try:
        yield blanks
    finally:
        for action in blanks.values():
            bpy.data.actions.remove(action)


def _add_curves(obj: Any, channels: list[tuple[str, int]], count: int) -> list[Any]:
    curves = [compat.new_curve(obj, path, index, _GROUP) for path, index in channels]
    linear = np.full(count, _LINEAR, dtype=np.int32)
    for curve in curves:
        curve.keyframe_points.add(count)
        curve.keyframe_points.foreach_set("interpolation", linear)
    return curves


def write_keys(obj: Any, frames: Any, locations: Any, rotations: Any, blanks: dict) -> None:
    """The keys go into a copy of the object's action, so that its other channels play on."""
    displacement.restore(obj)
    _remember(obj)
    record, data = obj.springworks.bake, obj.animation_data
    copies = data.action is not None and replaces_fully(data)
    if data.action and not copies:
        _push_down(data)
    path = rotation_path(obj.rotation_mode)
    source = data.action if copies else blanks.get(path)
    action: Any = source.copy() if source else bpy.data.actions.new("Baked")
    action.name, action.use_fake_user, action.use_frame_range = f"{obj.name} Baked", False, False
    record.baked_action, record.is_baked = action, True
    wear_baked(obj, record.slot if copies else "")
    if source and not copies:
        curves = list(compat.curves_of(data))
        if slot := getattr(data, "action_slot", None):
            slot.name_display = obj.name
    else:
        _drop_pose_curves(data)
        channels = [*product(["location"], range(3)), *product([path], range(rotations.shape[1]))]
        curves = _add_curves(obj, channels, len(frames))
        if not copies:
            blanks[path] = action.copy()
    points = np.empty((len(frames), 2), dtype=np.float32)
    points[:, 0] = frames
    for curve, values in zip(curves, (*locations.T, *rotations.T), strict=True):
        points[:, 1] = values
        curve.keyframe_points.foreach_set("co", points.ravel())
        curve.update()
    hooks.edits += 1


def _copy_fields(source: Any, target: Any) -> None:
    for field in editable_fields(type(source)):
        if field != "group":
            setattr(target, field, getattr(source, field))


def _copy_curve(obj: Any, source: Any) -> None:
    group = source.group.name if source.group else ""
    curve = compat.new_curve(obj, source.data_path, source.array_index, group)
    _copy_fields(source, curve)
    curve.keyframe_points.add(len(source.keyframe_points))
    for old, new in zip(source.keyframe_points, curve.keyframe_points, strict=True):
        _copy_fields(old, new)
    for modifier in source.modifiers:
        _copy_fields(modifier, curve.modifiers.new(modifier.type))


def _other_channels(curves: Any) -> list[tuple]:
    return [curve_digest(curve) for curve in curves if curve.data_path not in POSE_PATHS]


def _keep_later_edits(obj: Any) -> None:
    """If other channels were keyed since the bake, the copy becomes the user's action."""
    record, data = obj.springworks.bake, obj.animation_data
    if data is None or data.action is None or data.action != record.baked_action:
        return
    original = compat.curves_in(record.action, record.slot)
    is_copy = PUSHED_TRACK not in data.nla_tracks
    if _other_channels(compat.curves_of(data)) == (_other_channels(original) if is_copy else []):
        return
    if not is_copy:
        data.action.use_fake_user = True
        return
    slot = compat.slot_name(data)
    compat.assign_action(data, data.action.copy(), slot)
    data.action.name = record.action.name if record.action else f"{obj.name}Action"
    _drop_pose_curves(data)
    for curve in original:
        if curve.data_path in POSE_PATHS:
            _copy_curve(obj, curve)


def free_keys(obj: Any) -> None:
    record = obj.springworks.bake
    _keep_later_edits(obj)
    wear_original(obj)
    data, baked = obj.animation_data, record.baked_action
    if track := data.nla_tracks.get(PUSHED_TRACK):
        data.nla_tracks.remove(track)
    if not (record.had_animation_data or data.action or data.drivers or data.nla_tracks):
        obj.animation_data_clear()
    record.is_baked, record.action, record.baked_action = False, None, None
    if baked is not None and baked.users == 0:
        bpy.data.actions.remove(baked)
    hooks.edits += 1

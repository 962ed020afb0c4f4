"""Puts baked keys on objects and takes them off. The user's actions are never written to."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import bpy
from bpy.types import Action, AnimData, FCurve, Object

from .. import compat
from ..bridge import displacement
from ..bridge.animation import (
    POSE_PATHS,
    baked_bones,
    baked_paths,
    driver_key,
    joined_path,
    replaces_fully,
    wears_bake,
)
from ..bridge.bake_swap import PUSHED_TRACK, Holder, follow_duplication, wear_baked, wear_original
from ..bridge.digests import curve_digest
from ..bridge.features import Keys
from ..problems import Refusal
from ..properties.access import is_baked, is_editable
from ..properties.hooks import hooks
from .curves import copy_curve, fill

_GROUP = "Object Transforms"
_SUFFIX = " Baked"


class _Part(NamedTuple):
    """An object itself or one of its bones, as a bake takes it over."""

    holder: Holder
    channels: str  # those besides location and rotation, one to a line
    constraints: str  # those that it mutes


class _Outfit(NamedTuple):
    """A bake as one object wears it."""

    action: Action | None
    slot: str
    parts: list[_Part]


def check_can_take_keys(obj: Object) -> None:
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


def _push_down(data: AnimData, action: Action) -> None:
    """Keep playing an action that is blended in, below the baked keys, which must not be."""
    track = data.nla_tracks.new()
    track.name = PUSHED_TRACK
    strip = track.strips.new(PUSHED_TRACK, int(action.frame_range[0]), action)
    compat.assign_action(strip, action, compat.slot_name(data))
    strip.frame_start_ui = strip.action_frame_start
    strip.blend_type, strip.extrapolation = data.action_blend_type, data.action_extrapolation
    strip.use_animated_influence = True
    for key in strip.fcurves[0].keyframe_points:
        key.co.y = data.action_influence
    strip.influence = data.action_influence


def _put_on(obj: Object, outfit: _Outfit) -> None:
    """The record is whole before anything else changes, so `_take_off` can undo any part."""
    record, had_data = obj.springworks.bake, obj.animation_data is not None
    data = obj.animation_data
    record.had_animation_data, record.baked_action = had_data, outfit.action
    record.action, record.slot = data.action if data else None, compat.slot_name(data)
    record.blend_type = data.action_blend_type if data else "REPLACE"
    record.influence = data.action_influence if data else 1.0
    record.extrapolation = data.action_extrapolation if data else "HOLD"
    record.muted_drivers, record.owner = "", obj.name
    for holder, channels, constraints in outfit.parts:
        kept = holder.springworks.bake
        if holder == obj:
            displacement.restore(obj)
        else:
            record.has_baked_bones = True
        for path in (*POSE_PATHS, "scale", "rotation_mode"):
            setattr(kept, path, getattr(holder, path))
        kept.owner, kept.channels, kept.muted_constraints = holder.name, channels, constraints
        kept.is_baked = True
    data = data or obj.animation_data_create()
    paths = baked_paths(obj) if data.drivers else ()
    paused = [d for d in data.drivers if d.data_path in paths and not d.mute]
    record.muted_drivers = " ".join(map(driver_key, paused))
    if data.action and not replaces_fully(data):
        _push_down(data, data.action)
    wear_baked(obj, outfit.slot)


def _take_off(obj: Object) -> None:
    record = obj.springworks.bake
    wear_original(obj)
    if data := obj.animation_data:
        if track := data.nla_tracks.get(PUSHED_TRACK):
            data.nla_tracks.remove(track)
        if not (record.had_animation_data or data.action or data.drivers or data.nla_tracks):
            obj.animation_data_clear()
    for bone in baked_bones(obj):
        bone.springworks.bake.is_baked = False
    record.is_baked = record.has_baked_bones = False
    record.action = record.baked_action = None


def _outfit_of(obj: Object) -> _Outfit:
    records = [(h, h.springworks.bake) for h in (obj, *baked_bones(obj)) if is_baked(h)]
    parts = [_Part(holder, kept.channels, kept.muted_constraints) for holder, kept in records]
    return _Outfit(obj.springworks.bake.baked_action, compat.slot_name(obj.animation_data), parts)


def _made_for(obj: Object) -> str:
    """The name that an object had at its bake. A format 1 file has it in that of the action."""
    record = obj.springworks.bake
    return record.owner or (
        record.baked_action.name.rpartition(_SUFFIX)[0] if record.baked_action else ""
    )


def _unshare(objects: list[Object]) -> None:
    """Duplicating a baked object copies the baked action, but not the one that waits beneath."""
    users: dict[Action, dict[str, Object]] = {}
    for obj in sorted(bpy.data.objects, key=lambda obj: obj.session_uid):
        data = obj.animation_data
        if action := obj.springworks.bake.action if wears_bake(obj) else data and data.action:
            named = users.setdefault(action, {})
            named[obj.name] = obj
            if wears_bake(obj):
                named.setdefault(_made_for(obj), obj)
    for obj in objects:
        record = obj.springworks.bake
        if record.action and users[record.action].get(_made_for(obj), obj) != obj:
            record.action, record.owner = record.action.copy(), obj.name
            record.action.use_fake_user = False


def _follow_renamed_bones(obj: Object) -> None:
    """Blender renames a bone in the action that is worn, but not in the one that waits."""
    record, renamed = obj.springworks.bake, {}
    for bone in baked_bones(obj):
        if (kept := bone.springworks.bake).owner != bone.name:
            renamed[f'pose.bones["{bpy.utils.escape_identifier(kept.owner)}"]'] = (
                bone.path_from_id()
            )
            kept.owner = bone.name
    for curve in compat.curves_in(record.action, record.slot) if renamed else ():
        head, dot, tail = curve.data_path.partition('"].')
        if dot and (new := renamed.get(f'{head}"]')):
            curve.data_path = f"{new}.{tail}"


def _keep_later_edits(obj: Object) -> None:
    """If other channels were keyed since the bake, a copy of the user's action gets them."""
    record, data, paths = obj.springworks.bake, obj.animation_data, baked_paths(obj)
    if data is None or data.action is None or data.action != record.baked_action:
        return

    def others(curves: Iterable[FCurve]) -> list[FCurve]:
        return [curve for curve in curves if curve.data_path not in paths]

    is_copy, edited = PUSHED_TRACK not in data.nla_tracks, others(compat.curves_of(data))
    original = list(compat.curves_in(record.action, record.slot)) if is_copy else []
    digests = [
        sorted(map(curve_digest, curves), key=lambda d: d[0][:2])
        for curves in (edited, others(original))
    ]
    if digests[0] == digests[1]:
        return
    action = bpy.data.actions.new(record.action.name if record.action else f"{obj.name}Action")
    channels = compat.Channels(action, obj)
    for curve in [curve for curve in original if curve.data_path in paths] + edited:
        copy_curve(curve, channels)
    if is_copy:
        record.action, record.slot = action, channels.slot
    else:
        action.use_fake_user = True


def _keep_what_is_the_users(objects: list[Object]) -> None:
    """Changes nothing that plays."""
    for obj in objects:
        follow_duplication(obj)
    if objects:
        _unshare(objects)
    for obj in objects:
        _follow_renamed_bones(obj)
        _keep_later_edits(obj)


def _discard(outfits: Iterable[_Outfit]) -> None:
    """In one go, since each removal searches the whole file."""
    actions = {outfit.action for outfit in outfits if outfit.action}
    unused = {action for action in actions if action.users == 0}
    for action in actions - unused:
        if action.users > action.use_fake_user:
            compat.remove_unused_slots(action)
    bpy.data.batch_remove(unused)


def _write(obj: Object, keys: list[Keys], action: Action) -> _Outfit:
    """With the object's other curves, so that its other channels play on."""
    channels, parts, paths = compat.Channels(action, obj), [], set()
    merged: dict[str, Keys] = {}
    for found in keys:
        known = merged.get(found.bone, Keys(obj, found.bone, {}))
        merged[found.bone] = known._replace(
            channels=known.channels | found.channels, muted=known.muted + found.muted
        )
    for _, bone, tables, muted in merged.values():
        holder = obj.pose.bones[bone] if bone else obj
        prefix = holder.path_from_id() if bone else ""
        for name, (frames, values) in tables.items():
            path = joined_path(prefix, name)
            for index, column in enumerate(values.reshape(len(frames), -1).T):
                fill(channels.new(path, index, bone or _GROUP), frames, column)
        paths.update(joined_path(prefix, name) for name in (*POSE_PATHS, *tables))
        extra = "\n".join(name for name in tables if name not in POSE_PATHS)
        parts.append(_Part(holder, extra, "\n".join(muted)))
    if (data := obj.animation_data) and replaces_fully(data):
        for curve in compat.curves_of(data):
            if curve.data_path not in paths:
                copy_curve(curve, channels)
    return _Outfit(action, channels.slot, parts)


@contextmanager
def keys_written(name: str, keys: list[Keys]) -> Iterator[None]:
    """If this or the block is interrupted, every owner gets back what it wore."""
    by_owner: dict[Object, list[Keys]] = {}
    for found in keys:
        by_owner.setdefault(found.owner, []).append(found)
    baked = list(filter(wears_bake, by_owner))
    _keep_what_is_the_users(baked)
    before = {obj: _outfit_of(obj) for obj in baked}
    made: list[Action] = []
    try:
        for obj, own in by_owner.items():
            if obj in before:
                _take_off(obj)
            if not (made and compat.HAS_SLOTS):
                made.append(bpy.data.actions.new(f".{obj.name}"))
            _put_on(obj, _write(obj, own, made[-1]))
        yield
    except BaseException:
        for obj in by_owner:
            if wears_bake(obj):
                _take_off(obj)
            if obj in before:
                _put_on(obj, before[obj])
            elif obj.springworks.bake.baked_action:
                obj.springworks.bake.action = obj.springworks.bake.baked_action = None
        bpy.data.batch_remove(made)
        raise
    finally:
        hooks.edits += 1
    _discard(before.values())
    for action, obj in zip(made, by_owner, strict=False):
        action.name = f"{name if len(made) < len(by_owner) else obj.name}{_SUFFIX}"


def free_keys(objects: list[Object]) -> None:
    _keep_what_is_the_users(objects)
    outfits = list(map(_outfit_of, objects))
    for obj in objects:
        _take_off(obj)
    _discard(outfits)
    hooks.edits += 1

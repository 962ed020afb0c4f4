"""Swaps a baked object between its baked keys and the animation that they replaced."""

from bpy.types import Object, PoseBone

from ..compat import assign_action, slot_name
from ..properties.access import is_baked
from .animation import POSE_PATHS, baked_bones, is_paused, rotation_path
from .displacement import as_quaternion, from_quaternion

PUSHED_TRACK = "Springworks: your action"

Holder = Object | PoseBone
"""What has location and rotation channels."""


def baked_channels(obj: Object) -> list[tuple[Holder, str]]:
    """Those whose own values the record keeps."""
    found = []
    for holder in filter(is_baked, (obj, *baked_bones(obj))):
        scale = ["scale"] if "scale" in holder.springworks.bake.channels.split("\n") else []
        found += [(holder, path) for path in (*POSE_PATHS, *scale)]
    return found


def _pause_the_rest(obj: Object, paused: bool) -> None:
    """The NLA track that stands in for a blended action plays only beside the baked keys."""
    if data := obj.animation_data:
        if track := data.nla_tracks.get(PUSHED_TRACK):
            track.mute = not paused
        for driver in data.drivers:
            if is_paused(obj, driver):
                driver.mute = paused
    for bone in baked_bones(obj):
        for name in bone.springworks.bake.muted_constraints.split("\n"):
            if constraint := bone.constraints.get(name):
                constraint.mute = paused


def follow_duplication(obj: Object) -> None:
    """Duplicating several objects gives each a copy of the bake, but points all records at one."""
    record, data = obj.springworks.bake, obj.animation_data
    if record.owner not in ("", obj.name) and record.baked_action and data and data.action:
        worn, recorded = (a.name.rstrip(".0123456789") for a in (data.action, record.baked_action))
        if worn == recorded and data.action not in (record.action, record.baked_action):
            record.baked_action = data.action


def wear_original(obj: Object) -> str:
    """Returns the slot of the baked action, for `wear_baked`."""
    follow_duplication(obj)
    record, data = obj.springworks.bake, obj.animation_data or obj.animation_data_create()
    slot = slot_name(data)
    if data.action in (record.baked_action, record.action):
        assign_action(data, record.action, record.slot)
        data.action_blend_type, data.action_influence = record.blend_type, record.influence
        data.action_extrapolation = record.extrapolation
    _pause_the_rest(obj, False)
    for holder, path in baked_channels(obj):
        kept, mode = holder.springworks.bake, holder.rotation_mode
        value = getattr(kept, path)
        if mode != kept.rotation_mode and path == rotation_path(mode):
            own = getattr(kept, rotation_path(kept.rotation_mode))
            value = from_quaternion(mode, as_quaternion(kept.rotation_mode, own))
        setattr(holder, path, value)
    return slot


def wear_baked(obj: Object, slot: str) -> None:
    record, data = obj.springworks.bake, obj.animation_data or obj.animation_data_create()
    if data.action == record.action:
        assign_action(data, record.baked_action, slot)
        data.action_blend_type, data.action_influence = "REPLACE", 1.0
        data.action_extrapolation = "HOLD"
    _pause_the_rest(obj, True)

"""Swaps a baked object between its baked keys and the animation that they replaced."""

from typing import Any

from ..compat import assign_action, slot_name
from .animation import POSE_PATHS, driver_key, rotation_path
from .displacement import as_quaternion, from_quaternion

PUSHED_TRACK = "Springworks: your action"


def _pause_drivers(obj: Any, paused: bool) -> None:
    keys = obj.springworks.bake.muted_drivers.split()
    for driver in obj.animation_data.drivers:
        if driver_key(driver) in keys:
            driver.mute = paused


def wear_original(obj: Any) -> str:
    """Returns the slot of the baked action, for `wear_baked`."""
    record, data = obj.springworks.bake, obj.animation_data or obj.animation_data_create()
    slot = slot_name(data)
    if data.action == record.baked_action:
        assign_action(data, record.action, record.slot)
        data.action_blend_type, data.action_influence = record.blend_type, record.influence
        data.action_extrapolation = record.extrapolation
    if track := data.nla_tracks.get(PUSHED_TRACK):
        track.mute = True
    _pause_drivers(obj, False)
    for path in POSE_PATHS:
        setattr(obj, path, getattr(record, path))
    if (mode := obj.rotation_mode) != record.rotation_mode:
        turn = as_quaternion(
            record.rotation_mode, getattr(record, rotation_path(record.rotation_mode))
        )
        setattr(obj, rotation_path(mode), from_quaternion(mode, turn))
    return slot


def wear_baked(obj: Any, slot: str) -> None:
    record, data = obj.springworks.bake, obj.animation_data
    if data.action == record.action:
        assign_action(data, record.baked_action, slot)
        data.action_blend_type, data.action_influence = "REPLACE", 1.0
        data.action_extrapolation = "HOLD"
    if track := data.nla_tracks.get(PUSHED_TRACK):
        track.mute = False
    _pause_drivers(obj, True)

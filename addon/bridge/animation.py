"""Which properties of a datablock are animated, and by what."""

from collections.abc import Iterator
from typing import Any

from ..compat import curves_in, curves_of
from ..properties.access import is_baked_body

ROTATIONS = ("rotation_euler", "rotation_quaternion", "rotation_axis_angle")
POSE_PATHS = ("location", *ROTATIONS)
DELTA_PATHS = ("delta_location", "delta_rotation_euler", "delta_rotation_quaternion")
TRANSFORM_PATHS = (*POSE_PATHS, *DELTA_PATHS, "scale", "delta_scale")


def rotation_path(mode: str) -> str:
    named = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
    return named.get(mode, "rotation_euler")


def driver_key(driver: Any) -> str:
    return f"{driver.data_path}[{driver.array_index}]"


def _unfold(strips: Any) -> Iterator[Any]:
    for strip in strips:
        yield strip
        yield from _unfold(strip.strips)


def strips_of(data: Any) -> list[Any]:
    tracks = [track for track in data.nla_tracks if not track.mute] if data.use_nla else []
    return [strip for track in tracks for strip in _unfold(track.strips) if not strip.mute]


def _record(owner: Any) -> Any:
    return owner.springworks.bake if owner.id_type == "OBJECT" and is_baked_body(owner) else None


def keyed_curves(owner: Any) -> list[Any]:
    """The F-curves of the action and the NLA. A baked object gives those that were replaced."""
    data = getattr(owner, "animation_data", None)
    if data is None:
        return []
    record = _record(owner)
    curves = list(curves_in(record.action, record.slot) if record else curves_of(data))
    curves += [curve for strip in strips_of(data) for curve in curves_of(strip)]
    return [c for c in curves if not c.mute and not (c.group and c.group.mute) and not c.is_empty]


def drivers_of(owner: Any) -> list[Any]:
    data = getattr(owner, "animation_data", None)
    if data is None:
        return []
    record = _record(owner)
    paused = record.muted_drivers.split() if record else ()
    return [d for d in data.drivers if not d.mute or driver_key(d) in paused]


def animated_paths(owner: Any) -> dict[str, set[int]]:
    """The animated components of each path."""
    paths: dict[str, set[int]] = {}
    if getattr(owner, "animation_data", None) is not None:
        for curve in keyed_curves(owner) + drivers_of(owner):
            paths.setdefault(curve.data_path, set()).add(curve.array_index)
    return paths


def has_plain_keys(owner: Any, path: str) -> bool:
    """Whether evaluating the action's F-curves is all it takes to know a property's value."""
    data = owner.animation_data
    driven = any(driver.data_path == path for driver in drivers_of(owner))
    return not driven and not strips_of(data)


def replaces_fully(data: Any) -> bool:
    """Blender blends an action only where there are NLA strips to blend it with."""
    blending = (data.action_blend_type, data.action_influence, data.action_extrapolation)
    return blending == ("REPLACE", 1.0, "HOLD") or not strips_of(data)

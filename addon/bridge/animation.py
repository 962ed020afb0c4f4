"""Which properties of a datablock are animated, and by what."""

from collections.abc import Iterable, Iterator

from bpy.types import ID, AnimData, FCurve, NlaStrip, Object, PoseBone

from ..compat import curves_in, curves_of
from ..properties.access import has_settings, is_baked, is_baked_body

ROTATIONS = ("rotation_euler", "rotation_quaternion", "rotation_axis_angle")
POSE_PATHS = ("location", *ROTATIONS)
DELTA_PATHS = ("delta_location", "delta_rotation_euler", "delta_rotation_quaternion")
TRANSFORM_PATHS = (*POSE_PATHS, *DELTA_PATHS, "scale", "delta_scale")
_ROTATION_OF = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}


def rotation_path(mode: str) -> str:
    return _ROTATION_OF.get(mode, "rotation_euler")


def driver_key(driver: FCurve) -> str:
    return f"{driver.data_path}[{driver.array_index}]"


def _unfold(strips: Iterable[NlaStrip]) -> Iterator[NlaStrip]:
    for strip in strips:
        yield strip
        yield from _unfold(strip.strips)


def strips_of(data: AnimData) -> list[NlaStrip]:
    tracks = [track for track in data.nla_tracks if not track.mute] if data.use_nla else []
    return [strip for track in tracks for strip in _unfold(track.strips) if not strip.mute]


def joined_path(holder: str, name: str) -> str:
    return f"{holder}.{name}" if holder and not name.startswith("[") else holder + name


def wears_bake(obj: Object) -> bool:
    """Whether the object or any of its bones is baked."""
    return is_baked(obj) or (has_settings(obj) and obj.springworks.bake.has_baked_bones)


def baked_bones(obj: Object) -> list[PoseBone]:
    has_any = obj.pose and has_settings(obj) and obj.springworks.bake.has_baked_bones
    return list(filter(is_baked, obj.pose.bones)) if has_any else []


def baked_paths(obj: Object) -> set[str]:
    """The paths that an object's bake has taken over."""
    found = set()
    for holder in filter(is_baked, (obj, *baked_bones(obj))):
        prefix = "" if holder == obj else holder.path_from_id()
        names = (*POSE_PATHS, *holder.springworks.bake.channels.splitlines())
        found.update(joined_path(prefix, name) for name in names)
    return found


def is_paused(obj: ID, driver: FCurve) -> bool:
    """Whether the object's bake has muted a driver."""
    return f" {driver_key(driver)} " in f" {obj.springworks.bake.muted_drivers} "


def hides_animation(owner: ID) -> bool:
    """Whether the simulation looks through an object's baked keys, at what they replaced."""
    if owner.id_type != "OBJECT" or not has_settings(owner):
        return False
    return is_baked_body(owner) or owner.springworks.bake.has_baked_bones


def keyed_curves(owner: ID) -> list[FCurve]:
    """The F-curves of the action and the NLA. A baked object gives those that were replaced."""
    data = getattr(owner, "animation_data", None)
    if data is None:
        return []
    record = owner.springworks.bake if hides_animation(owner) else None
    curves = list(curves_in(record.action, record.slot) if record else curves_of(data))
    curves += [curve for strip in strips_of(data) for curve in curves_of(strip)]
    return [c for c in curves if not c.mute and not (c.group and c.group.mute) and not c.is_empty]


def drivers_of(owner: ID) -> list[FCurve]:
    data = getattr(owner, "animation_data", None)
    if data is None:
        return []
    hidden = hides_animation(owner)
    return [d for d in data.drivers if not d.mute or (hidden and is_paused(owner, d))]


def animated_paths(owner: ID | None) -> dict[str, set[int]]:
    """The animated components of each path."""
    paths: dict[str, set[int]] = {}
    if owner is not None and getattr(owner, "animation_data", None) is not None:
        for curve in keyed_curves(owner) + drivers_of(owner):
            paths.setdefault(curve.data_path, set()).add(curve.array_index)
    return paths


def has_plain_keys(owner: ID, path: str) -> bool:
    """Whether evaluating the action's F-curves is all it takes to know a property's value."""
    data = owner.animation_data
    driven = any(driver.data_path == path for driver in drivers_of(owner))
    return not driven and not (data and strips_of(data))


def replaces_fully(data: AnimData) -> bool:
    """Blender blends an action only where there are NLA strips to blend it with."""
    blending = (data.action_blend_type, data.action_influence, data.action_extrapolation)
    return blending == ("REPLACE", 1.0, "HOLD") or not strips_of(data)

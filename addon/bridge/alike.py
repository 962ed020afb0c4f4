"""Large rigs are made of copies. Of bodies or links with equal keys, only the first is read."""

from __future__ import annotations

from bpy.types import Object, PropertyGroup

from .adapter import Body
from .solids import Solid
from .values import Place, Values

_NUMBERS_AND_TEXT = {float, int, bool, str}
_OF_ENDS = {"object_a", "object_b", "bone_a", "bone_b", "point_a", "point_b"}
_NOT_OF_LAW = {*_OF_ENDS, "radius", "wire", "turns", "material", "recording"}


def _stored(group: PropertyGroup, without: set[str] | tuple = ()) -> tuple | None:
    """The settings that are not at their defaults, or None if one of them points elsewhere."""
    stored = dict(group.items())  # pyright: ignore
    for name in stored.keys() & without:
        del stored[name]
    if _NUMBERS_AND_TEXT.issuperset(map(type, stored.values())):
        return (*stored, *stored.values())
    try:
        plain = [v if type(v) in _NUMBERS_AND_TEXT else tuple(v.to_list()) for v in stored.values()]
    except AttributeError:
        return None
    return (*stored, *plain)


def body_key(values: Values, obj: Body, place: Place, solid: Solid) -> object:
    """None for one that must be read by itself."""
    if not isinstance(obj, Object) or obj.parent or values.has_animated_settings(obj):
        return None
    settings = obj.springworks
    if place.key or (stored := _stored(settings.body)) is None:
        return None
    return stored, id(solid), place.stretch.tobytes(), settings.version


def link_key(values: Values, obj: Object, link: PropertyGroup, arms: dict[str, tuple]) -> object:
    if values.has_animated_settings(obj):
        return None
    stored = _stored(link, _NOT_OF_LAW)
    return stored and (stored, *arms.values())

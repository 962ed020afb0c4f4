"""Large rigs are made of copies. Of bodies or links with equal keys, only the first is read."""

from __future__ import annotations

from bpy.types import Object, PropertyGroup

from .adapter import Body
from .dependencies import own_node
from .solids import Solid
from .values import Values

_NUMBERS_AND_TEXT = (float, int, bool, str)
_OF_ENDS = {"object_a", "object_b", "bone_a", "bone_b", "point_a", "point_b"}
_NOT_OF_LAW = {*_OF_ENDS, "radius", "wire", "turns", "material", "recording"}


def _stored(group: PropertyGroup, without: set[str] | tuple = ()) -> tuple | None:
    """The settings that are not at their defaults, or None if one of them points elsewhere."""
    try:
        return tuple(
            [
                (name, value if type(value) in _NUMBERS_AND_TEXT else tuple(value.to_list()))
                for name, value in group.items()  # pyright: ignore
                if name not in without
            ]
        )
    except AttributeError:
        return None


def body_key(values: Values, obj: Body, solid: Solid) -> object:
    """None for one that must be read by itself."""
    if not isinstance(obj, Object) or obj.parent or values.has_animated_settings(obj):
        return None
    place, settings = values.place(own_node(obj)), obj.springworks
    if place.key or (stored := _stored(settings.body)) is None:
        return None
    return stored, id(solid), place.stretch.tobytes(), settings.version


def link_key(values: Values, obj: Object, arms: dict[str, tuple]) -> object:
    if values.has_animated_settings(obj):
        return None
    stored = _stored(obj.springworks.link, _NOT_OF_LAW)
    return stored and (stored, *arms.values())

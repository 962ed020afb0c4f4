"""Giving other links, or other joints, the settings of one."""

from bpy.types import Object

from ..bridge.animation import animated_paths
from ..engine import declarations
from ..problems import Refusal
from ..properties.access import is_editable, is_link, tie_of
from ..properties.declared import Settings, lengths_in
from .base import check_versions

_ENDS = {"object_a", "object_b", "bone_a", "bone_b"}
_POINTS = {"point_a", "point_b", "use_point_a", "use_point_b"}
_LENGTHS = {"rest_length", "auto_rest_length", *lengths_in(declarations.LINK)}
_AXIS = {"axis", "custom_axis"}
_SIZES = {"radius", "wire", "turns"}
_SWITCHED_BY_OTHERS = ("auto_", "use_")  # typing a value sets these, so they are copied last


def _saved_settings(tie: Settings) -> list[str]:
    names = [
        name
        for name, definition in type(tie).__annotations__.items()
        if "get" not in definition.keywords and not tie.bl_rna.properties[name].is_hidden
    ]
    return sorted(names, key=lambda name: name.startswith(_SWITCHED_BY_OTHERS))


def _value(tie: Settings, name: str) -> object:
    value = getattr(tie, name)
    return value[:] if getattr(tie.bl_rna.properties[name], "is_array", False) else value


def copy_settings(
    source: Object, selected: list[Object], lengths: bool, points: bool, axis: bool = False
) -> tuple[int, list[Object]]:
    """Returns how many took the settings, and those of them whose keys override one."""
    noun, given = "link" if is_link(source) else "joint", tie_of(source)
    targets = [o for o in selected if o != source and tie_of(o) and is_link(o) == is_link(source)]
    if not targets:
        raise Refusal(
            f'No {noun} is selected besides "{source.name}". Select the {noun}s to change, then '
            "shift-select the one to copy from."
        )
    check_versions(*targets)
    for obj in targets:
        if not is_editable(obj):
            raise Refusal(f'"{obj.name}" is linked from a library. Deselect it, or override it.')
    kept = _ENDS | (set() if lengths else _LENGTHS) | (set() if points else _POINTS)
    kept |= set() if axis else _AXIS
    kept |= _SIZES if is_link(source) and given.auto_size else set()
    values = {name: _value(given, name) for name in _saved_settings(given) if name not in kept}
    for tie in map(tie_of, targets):
        for name, value in values.items():
            if _value(tie, name) != value:
                setattr(tie, name, value)
    paths = {f"springworks.{noun}.{name}" for name in values}
    return len(targets), [obj for obj in targets if paths & animated_paths(obj).keys()]

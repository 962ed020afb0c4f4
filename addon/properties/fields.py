"""Property definitions with the options that all settings share.

Limits are soft: a wrong number is kept as typed and named as a problem, never changed silently.
Masses carry no Blender unit, which would multiply them by the cube of the unit scale.
"""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy import props

from .hooks import edited

_OVERRIDABLE: Any = {"LIBRARY_OVERRIDABLE"}
NO_KEYS: dict[str, Any] = {"options": set()}


def _setting(kind: Any, name: str, description: str, **options: Any) -> Any:
    options = {"update": edited, "override": _OVERRIDABLE, **options}
    return kind(name=name, description=description, **options)


def number(name: str, description: str, default: float = 0.0, **options: Any) -> Any:
    options = {"soft_min": 0.0, "precision": 3, **options}
    return _setting(props.FloatProperty, name, description, default=default, **options)


def signed(name: str, description: str, default: float = 0.0, **options: Any) -> Any:
    return number(name, description, default, soft_min=-1e9, **options)


def whole(name: str, description: str, default: int, **options: Any) -> Any:
    return _setting(props.IntProperty, name, description, default=default, **NO_KEYS, **options)


def vector(name: str, description: str, default: Any = (0, 0, 0), **options: Any) -> Any:
    options = {"subtype": "XYZ", "precision": 3, **options}
    return _setting(props.FloatVectorProperty, name, description, default=default, **options)


def switch(name: str, description: str, default: bool = False, **options: Any) -> Any:
    options = {**NO_KEYS, **options}
    return _setting(props.BoolProperty, name, description, default=default, **options)


def switches(name: str, description: str, default: tuple[bool, ...], **options: Any) -> Any:
    options = {**NO_KEYS, "size": len(default), **options}
    return _setting(props.BoolVectorProperty, name, description, default=default, **options)


def choice(name: str, description: str, items: Iterable[tuple], **options: Any) -> Any:
    return _setting(props.EnumProperty, name, description, items=list(items), **NO_KEYS, **options)


def text(name: str, description: str) -> Any:
    return _setting(props.StringProperty, name, description)


def pointer(name: str, description: str, kind: Any = bpy.types.Object, **options: Any) -> Any:
    return _setting(props.PointerProperty, name, description, type=kind, **options)


def derived(name: str, description: str, **options: Any) -> Any:
    """A number that is worked out, not saved."""
    options = {"precision": 3, **NO_KEYS, **options}
    return props.FloatProperty(name=name, description=description, **options)


def hidden(kind: Any, **options: Any) -> Any:
    """Book-keeping, which is saved but is no setting."""
    return kind(options={"HIDDEN"}, override=_OVERRIDABLE, **options)


def group(kind: type) -> Any:
    return props.PointerProperty(type=kind, override=_OVERRIDABLE)

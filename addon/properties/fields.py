"""Property definitions with the options that all settings share.

Limits are soft: a wrong number is kept as typed and named as a problem, never changed silently.
Masses carry no Blender unit, which would multiply them by the cube of the unit scale.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import bpy
from bpy import props

from .hooks import edited

Option = Any  # whatever `bpy.props` takes under its keyword
Definition = object  # what `bpy.props` returns, to stand as an annotation

_OVERRIDABLE: Option = {"LIBRARY_OVERRIDABLE"}
NO_KEYS: dict[str, Option] = {"options": set()}
UNBOUNDED = -1e9


def _setting(
    kind: Callable[..., Definition], name: str, description: str, **options: Option
) -> Definition:
    options = {"update": edited, "override": _OVERRIDABLE, **options}
    return kind(name=name, description=description, **options)


def number(name: str, description: str, default: float = 0.0, **options: Option) -> Definition:
    options = {"soft_min": 0.0, "precision": 3, **options}
    return _setting(props.FloatProperty, name, description, default=default, **options)


def signed(name: str, description: str, default: float = 0.0, **options: Option) -> Definition:
    return number(name, description, default, soft_min=UNBOUNDED, **options)


def whole(name: str, description: str, default: int, **options: Option) -> Definition:
    return _setting(props.IntProperty, name, description, default=default, **NO_KEYS, **options)


def vector(
    name: str, description: str, default: Sequence[float] = (0, 0, 0), **options: Option
) -> Definition:
    options = {"subtype": "XYZ", "precision": 3, **options}
    return _setting(props.FloatVectorProperty, name, description, default=default, **options)


def switch(name: str, description: str, default: bool = False, **options: Option) -> Definition:
    options = {**NO_KEYS, **options}
    return _setting(props.BoolProperty, name, description, default=default, **options)


def switches(name: str, description: str, default: Sequence[bool], **options: Option) -> Definition:
    options = {**NO_KEYS, "size": len(default), **options}
    return _setting(props.BoolVectorProperty, name, description, default=default, **options)


def choice(name: str, description: str, items: Iterable[tuple], **options: Option) -> Definition:
    return _setting(props.EnumProperty, name, description, items=list(items), **NO_KEYS, **options)


def text(name: str, description: str) -> Definition:
    return _setting(props.StringProperty, name, description)


def pointer(
    name: str, description: str, kind: type = bpy.types.Object, **options: Option
) -> Definition:
    return _setting(props.PointerProperty, name, description, type=kind, **options)


def derived(name: str, description: str, **options: Option) -> Definition:
    """A number that is worked out, not saved."""
    options = {"precision": 3, **NO_KEYS, **options}
    return props.FloatProperty(name=name, description=description, **options)


def hidden(kind: Callable[..., Definition], **options: Option) -> Definition:
    """Book-keeping, which is saved but is no setting."""
    return kind(options={"HIDDEN"}, override=_OVERRIDABLE, **options)


def group(kind: type) -> Definition:
    return props.PointerProperty(type=kind, override=_OVERRIDABLE)

"""Properties made from the settings that the core declares."""

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

import bpy

from ..engine import declarations
from .fields import UNBOUNDED, Definition, number, switch, switches, vector

Setting, Shown, Unit = declarations.Setting, declarations.Shown, declarations.Unit
Declared = dict[str, Setting]

_SUBTYPES = {Unit.NONE: "NONE", Unit.LENGTH: "DISTANCE", Unit.ANGLE: "ANGLE"}
_VECTOR_SUBTYPES = {Unit.NONE: "XYZ", Unit.LENGTH: "TRANSLATION", Unit.VELOCITY: "VELOCITY"}


class Settings(bpy.types.PropertyGroup):
    """A group with properties that its class does not spell out."""

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: object) -> None: ...


Group = TypeVar("Group", bound=type[Settings])


def _definition(setting: Setting, shown: Shown) -> Definition:
    default = setting.default if shown.default is None else shown.default
    words = (shown.label, shown.description)
    if isinstance(default, bool):
        return switch(*words, default, options={"ANIMATABLE"} if setting.varies else set())
    if isinstance(default, tuple) and isinstance(default[0], bool):
        return switches(*words, tuple(map(bool, default)), subtype="XYZ")
    if isinstance(default, tuple):
        return vector(*words, default, subtype=_VECTOR_SUBTYPES[shown.unit])
    least = max(setting.least, UNBOUNDED) if shown.soft_min is None else shown.soft_min
    most = setting.most if shown.soft_max is None else shown.soft_max
    limits = {"soft_min": least} | ({"soft_max": most} if most < math.inf else {})
    return number(*words, default, subtype=_SUBTYPES[shown.unit], **limits)


def _definitions(declared: Declared) -> Iterator[tuple[str, Definition]]:
    for field, setting in declared.items():
        if (shown := setting.shown) is None:
            continue
        if shown.switch:
            yield shown.switch.name, switch(shown.switch.label, shown.switch.description)
        for form in filter(None, (shown, shown.turning)):
            yield form.name or field, _definition(setting, form)


def with_declared(*declared: Declared) -> Callable[[Group], Group]:
    """Give a group a property for each declared setting that is shown, and for its checkbox."""

    def add(group: Group) -> Group:
        for settings in declared:
            group.__annotations__.update(_definitions(settings))
        return group

    return add


def lengths_in(declared: Declared) -> set[str]:
    """The properties that are lengths."""
    shown = {field: setting.shown for field, setting in declared.items() if setting.shown}
    return {form.name or field for field, form in shown.items() if form.unit is Unit.LENGTH}

"""Any number of an object or of the scene, as something to fit or to sweep."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, cast

from bpy.types import FloatProperty, Object, Scene, bpy_struct

from ..bridge.animation import animated_paths
from ..problems import Refusal
from ..properties.access import has_settings, is_editable
from ..properties.link import GAUGES

PREFIX = "springworks."
_PATH = re.compile(r"(?:(.+)\.)?(\w+)(?:\[(\d)\])?")
_PLAIN = ("BOOLEAN", "INT", "FLOAT", "ENUM")
_TWISTED = (("N/m", "N·m/rad"), ("N·s/m", "N·m·s/rad"), ("(N)", "(N·m)"))


class Number(NamedTuple):
    owner: Object | Scene
    group: bpy_struct
    field: FloatProperty
    component: int | None

    def get(self) -> float:
        value = getattr(self.group, self.field.identifier)
        return value if self.component is None else value[self.component]

    def set(self, value: float) -> None:
        if self.component is None:
            setattr(self.group, self.field.identifier, value)
        else:
            getattr(self.group, self.field.identifier)[self.component] = value

    def is_positive(self) -> bool:
        return self.field.soft_min >= 0 and self.get() >= 0

    def quantity(self) -> str:
        """As the panel labels it, with its unit."""
        label = self.field.name
        if getattr(self.group, "kind", "") == "TORSION":
            for straight, twisted in _TWISTED:
                label = label.replace(straight, twisted)
        name, bracket, unit = label.partition(" (")
        axis = (
            ""
            if self.component is None
            else " " + "WXYZ"[-self.field.array_length :][self.component]
        )
        return name + axis + (" (rad)" if self.field.unit == "ROTATION" else bracket + unit)

    def label(self) -> str:
        return f'{self.quantity().partition(" (")[0]} of "{self.owner.name}"'


def find_number(owner: Object | Scene, path: str) -> Number | None:
    """The path starts at the owner's Springworks settings, or else at the owner."""
    for prefix in (PREFIX, "") if has_settings(owner) else ("",):
        if not (parts := _PATH.fullmatch(prefix + path)):
            continue
        try:
            group = cast(bpy_struct, owner.path_resolve(parts[1])) if parts[1] else owner
            field = cast(FloatProperty, group.bl_rna.properties[parts[2]])
        except (ValueError, KeyError, AttributeError):
            continue
        if field.type == "FLOAT" and not field.is_readonly and field.identifier not in GAUGES:
            component = int(parts[3]) if parts[3] else None
            if component in (range(field.array_length) if 0 < field.array_length <= 4 else ()):
                return Number(owner, group, field, component)
            if component is None and not field.array_length:
                return Number(owner, group, field, None)
    return None


def number_to_vary(owner: Object | Scene, path: str) -> Number:
    number = find_number(owner, path)
    if number is None:
        raise Refusal(
            f'"{owner.name}" has no number "{path}" that can be set. Name one such as '
            "link.stiffness or body.inertia[1], or right-click a field."
        )
    if not is_editable(owner):
        raise Refusal(f'"{owner.name}" is linked from a library. Make it local, or override it.')
    whole = number.group.path_from_id(number.field.identifier)
    if (number.component or 0) in animated_paths(owner).get(whole, ()):
        raise Refusal(f"{number.label()} is animated. Clear its keys or driver first.")
    return number


def _stored(group: bpy_struct) -> list[str]:
    """The group's plain settings, without those that are worked out from others."""
    declared = getattr(type(group), "__annotations__", {})
    derived = {name for name, made in declared.items() if "get" in getattr(made, "keywords", ())}
    fields = group.bl_rna.properties.items()
    return [n for n, f in fields if f.type in _PLAIN and f.is_runtime and n not in derived]


def _value(group: bpy_struct, name: str) -> object:
    value = getattr(group, name)
    return value[:] if hasattr(value, "__len__") and not isinstance(value, str | set) else value


@contextmanager
def trying(numbers: Sequence[Number], values: Sequence[float]) -> Iterator[None]:
    """Set numbers for a moment. What else typing one changes, such as a switch, is undone too."""
    before = [number.get() for number in numbers]
    groups = [n.group for n in numbers if n.group != n.owner]
    saved = [
        (group, name, _value(group, name) if group.is_property_set(name) else None)
        for group in groups
        for name in _stored(group)
    ]
    try:
        for number, value in zip(numbers, values, strict=True):
            number.set(value)
        yield
    finally:
        for number, value in zip(numbers, before, strict=True):
            number.set(value)
        for group, name, value in saved + saved:  # putting one back may flip another again
            if value is None:
                group.property_unset(name)
            elif _value(group, name) != value:
                setattr(group, name, value)

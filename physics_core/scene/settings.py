"""How a setting of a body, link or joint is declared.

A declaration is a dataclass field. From it follow the check of the value, its row in the model,
its property in Blender, the reading of that property, and Copy to Selected.
"""

import dataclasses
import math
from collections.abc import Callable
from enum import Enum, Flag, auto
from functools import cache
from typing import Any, NamedTuple

from . import checks
from .track import Track, varying

Varying = Any  # a constant or a `Track`
ZERO = (0.0, 0.0, 0.0)
NEVER = 1e200  # what is packed for a limit that is not set


class Unit(Enum):
    """Blender shows these in the scene's units. Any other unit is part of the label."""

    NONE = auto()
    LENGTH = auto()
    VELOCITY = auto()
    ANGLE = auto()


class Acts(Flag):
    """What a link's setting does to its pace, which the choice of stepper and settling ask."""

    NOT = 0
    SPRING = auto()  # adds to the stiffness
    CURVED = auto()  # makes the stiffness change with the stretch
    DAMPER = auto()
    PACE = auto()  # changes the pace in another way
    MOVING = auto()  # gives no force at rest


class Switch(NamedTuple):
    """The checkbox without which a setting is None."""

    name: str
    label: str
    description: str


class Shown(NamedTuple):
    """A setting as a property in Blender."""

    label: str
    description: str
    unit: Unit = Unit.NONE
    default: float | tuple[float, ...] | None = None  # where it is not that of the core
    name: str = ""  # likewise
    switch: Switch | None = None
    needs: tuple[str, ...] = ()  # it is read only beside one of these earlier settings
    turning: "Shown | None" = None  # takes its place where lengths are angles
    soft_min: float | None = None  # where it is not the least value
    soft_max: float | None = None


class Setting(NamedTuple):
    default: Any
    check: Callable[[str, str, Any], Any]  # from the item's name, the field and a value
    shown: Shown | None = None
    height: int = 1  # its rows in the model
    varies: bool = False
    least: float = -math.inf
    most: float = math.inf
    packed: bool = True
    unset: float | tuple[float, ...] | str = 0.0  # packed for None: a value, or another field
    rate: str = ""  # the row for its rate of change, if a law reads that
    uses: tuple[str, ...] = ("extras",)  # the flags of `Uses` that leaving its default turns on
    acts: Acts = Acts.NOT


def _field(setting: Setting) -> Any:
    return dataclasses.field(default=setting.default, metadata={"setting": setting})


def scalar(
    default: float | None,
    shown: Shown | None = None,
    *,
    varies: bool = True,
    least: float = 0.0,
    most: float = math.inf,
    **packing: Any,
) -> Any:
    """A number, or a track of one. It may be None if that is its default."""

    def check(item: str, field: str, value: Any) -> Varying:
        if type(value) is float and least <= value <= most and abs(value) < checks.LARGEST:
            return value
        if varies:
            value = varying(item, field, value, least=least)
        else:
            value = checks.scalar(item, field, value, least)
        greatest = float(value.values.max()) if isinstance(value, Track) else value
        if greatest > most:
            checks.refuse(item, field, f"from {least:g} to {most:g}", greatest)
        return value

    return _field(Setting(default, check, shown, 1, varies, least, most, **packing))


def vector(
    default: tuple[float, ...] | None,
    shown: Shown | None = None,
    *,
    check: Callable[[str, str, Any], Any] = checks.components,
    **packing: Any,
) -> Any:
    """Three constant numbers."""
    return _field(Setting(default, check, shown, 3, **{"unset": ZERO, **packing}))


def flag(default: bool, shown: Shown | None = None, **packing: Any) -> Any:
    return _field(Setting(default, lambda _item, _field, value: bool(value), shown, **packing))


@cache
def settings_of(kind: type) -> dict[str, Setting]:
    """The declared settings of a dataclass, by name."""
    return {f.name: f.metadata["setting"] for f in dataclasses.fields(kind) if f.metadata}


def check_settings(item: object) -> None:
    """Put each declared setting into its plain form, or raise `SceneError`."""
    name, values = str(item), vars(item)
    for field, setting in settings_of(type(item)).items():
        if (value := values[field]) is not setting.default:
            values[field] = setting.check(name, field, value)

"""How properties reach the layers above them, which they may not import."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bpy.types import Context, Object, PropertyGroup

from .versions import bring_up_to_date


@dataclass
class Hooks:
    """The runtime fills these in while it is registered."""

    edits: int = 0  # counts every change to a setting
    role_changed: Callable[[Object], None] = lambda obj: None
    look_changed: Callable[[Object, bool], None] = lambda link, only_numbers: None
    reading: Callable[[Object, str], float | list[float]] = lambda link, name: 0.0
    reaction: Callable[[Object, str], Any] = lambda joint, name: (0.0, 0.0, 0.0)
    moved_inertia: Callable[[Object], float] = lambda link: 1.0


hooks = Hooks()


def edited(settings: PropertyGroup, _context: Context | None = None) -> None:
    hooks.edits += 1
    if settings.id_data.id_type == "OBJECT":  # a scene is stamped once it holds a body or a link
        bring_up_to_date(settings.id_data)

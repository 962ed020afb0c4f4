"""Ragdolls: the bones of a character as bodies on ball joints."""

from typing import TYPE_CHECKING

import bpy
from bpy.types import Context

from ..bridge.features import FEATURES
from ..views.layers import LAYERS
from . import operators, panels
from .feature import Ragdolls

if TYPE_CHECKING:
    from ..views.canvas import Canvas

_register, _unregister = bpy.utils.register_classes_factory((*operators.CLASSES, *panels.CLASSES))


def _draw(canvas: "Canvas", context: Context) -> None:
    from .overlay import draw  # only a window has the modules that draw

    draw(canvas, context)


def register() -> None:
    _register()
    FEATURES.append(Ragdolls)
    LAYERS.append(_draw)


def unregister() -> None:
    LAYERS.remove(_draw)
    FEATURES.remove(Ragdolls)
    _unregister()

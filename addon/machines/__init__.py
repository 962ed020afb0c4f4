"""Gears, belts, ropes over pulleys, and joints on circular edges."""

from typing import TYPE_CHECKING

import bpy
from bpy.types import Context

from ..bridge.features import FEATURES
from ..ui.main import SPRINGWORKS_MT_add
from ..views.layers import LAYERS
from . import operators, panels
from .feature import Machines

if TYPE_CHECKING:
    from ..views.canvas import Canvas

_register, _unregister = bpy.utils.register_classes_factory((*operators.CLASSES, *panels.CLASSES))


def _draw(canvas: "Canvas", context: Context) -> None:
    from .overlay import draw  # only a window has the modules that draw

    draw(canvas, context)


def register() -> None:
    _register()
    FEATURES.append(Machines)
    LAYERS.append(_draw)
    SPRINGWORKS_MT_add.append(panels.add_menu_entries)  # pyright: ignore[reportArgumentType]
    bpy.types.VIEW3D_MT_edit_mesh_edges.append(panels.edge_menu_entry)  # pyright: ignore[reportArgumentType]


def unregister() -> None:
    bpy.types.VIEW3D_MT_edit_mesh_edges.remove(panels.edge_menu_entry)  # pyright: ignore[reportArgumentType]
    SPRINGWORKS_MT_add.remove(panels.add_menu_entries)  # pyright: ignore[reportArgumentType]
    LAYERS.remove(_draw)
    FEATURES.remove(Machines)
    _unregister()

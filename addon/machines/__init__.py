"""Gears, belts, ropes over pulleys, and joints on circular edges."""

import bpy

from ..ui.main import SPRINGWORKS_MT_add
from ..views.layers import registration
from . import operators, panels
from .feature import Machines

register, unregister = registration(
    __name__,
    Machines,
    (*operators.CLASSES, *panels.CLASSES),
    (
        (SPRINGWORKS_MT_add, panels.add_menu_entries),
        (bpy.types.VIEW3D_MT_edit_mesh_edges, panels.edge_menu_entry),
    ),
)

"""The sidebar tab and the Add menu. Nothing here changes data."""

import bpy
from bpy.types import Context, Menu

from . import body, joint, link, loads, main, pace, scene, stale_notice

CLASSES = (
    *main.CLASSES,
    *link.CLASSES,
    *joint.CLASSES,
    *body.CLASSES,
    *loads.CLASSES,
    *scene.CLASSES,
)
_register, _unregister = bpy.utils.register_classes_factory(CLASSES)


def _add_menu_entry(menu: Menu, _context: Context) -> None:
    menu.layout.menu(main.SPRINGWORKS_MT_add.__name__, icon="FORCE_HARMONIC")


def register() -> None:
    _register()
    bpy.types.VIEW3D_MT_add.append(_add_menu_entry)  # pyright: ignore[reportArgumentType]
    stale_notice.register()
    pace.register()


def unregister() -> None:
    pace.unregister()
    stale_notice.unregister()
    bpy.types.VIEW3D_MT_add.remove(_add_menu_entry)  # pyright: ignore[reportArgumentType]
    _unregister()

"""Modes, frequency response, measured data, fitting and comparison."""

import bpy
from bpy.props import CollectionProperty, IntProperty
from bpy.types import Context, Menu, PropertyGroup, SpaceView3D, WindowManager

from . import choosing, drawing, files, panels, questions, results

_register, _unregister = bpy.utils.register_classes_factory(
    (*questions.CLASSES, *choosing.CLASSES, *files.CLASSES, *panels.CLASSES)
)
_handles: list[object] = []


@bpy.app.handlers.persistent
def _before_load(*_: object) -> None:
    results.forget()


def _import_menu_entry(menu: Menu, _context: Context) -> None:
    menu.layout.operator("springworks.import_motion", text="Measured Motion (.csv)")


_ENTRIES = {
    "TOPBAR_MT_file_import": _import_menu_entry,
    "UI_MT_button_context_menu": choosing.menu_entries,
}
_LIST_OF_MODES = {
    "springworks_modes": CollectionProperty(type=PropertyGroup, options={"HIDDEN"}),
    "springworks_mode": IntProperty(get=lambda _: -1, set=lambda _, __: None, options={"HIDDEN"}),
}


def register() -> None:
    _register()
    for name, field in _LIST_OF_MODES.items():
        setattr(WindowManager, name, field)
    for menu, entry in _ENTRIES.items():
        getattr(bpy.types, menu).append(entry)
    bpy.app.handlers.load_pre.append(_before_load)
    _handles.append(SpaceView3D.draw_handler_add(drawing.draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    bpy.app.handlers.load_pre.remove(_before_load)
    for menu, entry in _ENTRIES.items():
        getattr(bpy.types, menu).remove(entry)
    for name in _LIST_OF_MODES:
        delattr(WindowManager, name)
    drawing.stop()
    results.forget()
    _unregister()

"""The Blender side of Springworks."""

from . import operators, properties, runtime, ui

_PARTS = (properties, runtime, operators, ui)


def register() -> None:
    for part in _PARTS:
        part.register()


def unregister() -> None:
    for part in reversed(_PARTS):
        part.unregister()

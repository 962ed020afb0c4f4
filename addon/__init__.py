"""The Blender side of Springworks."""

from . import analysis, bones, machines, operators, properties, ragdoll, runtime, ui, views

_PARTS = (properties, runtime, operators, ui, views, bones, machines, ragdoll, analysis)


def register() -> None:
    for part in _PARTS:
        part.register()


def unregister() -> None:
    for part in reversed(_PARTS):
        part.unregister()

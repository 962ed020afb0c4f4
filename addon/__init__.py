"""The Blender side of Springworks."""

from . import analysis, bones, machines, operators, properties, ragdoll, runtime, ui, views

# Spring bones are planned after all that can hang from them.
_PARTS = (properties, runtime, operators, ui, views, machines, ragdoll, bones, analysis)


def register() -> None:
    for part in _PARTS:
        part.register()


def unregister() -> None:
    for part in reversed(_PARTS):
        part.unregister()

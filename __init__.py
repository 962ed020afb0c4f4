"""Springworks for Blender. Imports wait for `register`, so that this file loads without bpy."""


def register() -> None:
    from . import addon

    addon.register()


def unregister() -> None:
    from . import addon

    addon.unregister()

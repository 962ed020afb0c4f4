"""Springworks for Blender. Imports wait for `register`, so that this file loads without bpy."""


def register() -> None:
    from . import addon
    from .addon.bones.exporting import GltfFilter

    globals()["glTF2ExportUserExtension"] = GltfFilter  # where the exporter looks for it
    addon.register()


def unregister() -> None:
    from . import addon

    addon.unregister()

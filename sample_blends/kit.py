"""The examples' kit, for scripts that have enabled the extension, with saving and rendering."""

from importlib import import_module
from pathlib import Path
from typing import Any

import bpy
from checkout import MODULE

ops: Any = bpy.ops
context: Any = bpy.context
_props: Any = import_module(f"{MODULE}.addon.examples.kit")


def __getattr__(name: str) -> Any:
    return getattr(_props, name)


def begin() -> Any:
    ops.wm.read_homefile(use_empty=True)
    context.scene.frame_end = 240
    return context.scene


def save(path: Path) -> None:
    context.scene.frame_set(1)
    context.preferences.filepaths.save_version = 0
    spaces: Any = [space for s in bpy.data.screens for area in s.areas for space in area.spaces]
    for space in spaces:
        if space.type == "FILE_BROWSER" and space.params:
            space.params.directory = b"//".ljust(64, b"/")  # over the whole of the home folder
            space.params.directory = b"//"
    ops.wm.save_as_mainfile(filepath=str(path), compress=True)


def render(path: Path, frame: int, width: int = 960, samples: int = 16) -> None:
    scene = context.scene
    scene.frame_set(frame)
    _props.assign(scene.render, engine="CYCLES", resolution_x=width, resolution_y=width * 9 // 16)
    _props.assign(scene.cycles, samples=samples, use_denoising=True)
    scene.render.image_settings.file_format = "JPEG" if path.suffix == ".jpg" else "PNG"
    scene.render.image_settings.quality, scene.render.filepath = 85, str(path)
    for field in scene.render.bl_rna.properties:
        if field.identifier.startswith("use_stamp"):  # or the picture names the folder and the day
            setattr(scene.render, field.identifier, False)
    ops.render.render(write_still=True)

"""Props, light and a camera for the samples. Rigs are made through the public operators."""

from pathlib import Path
from typing import Any

import bpy
from mathutils import Vector

ops: Any = bpy.ops
context: Any = bpy.context
Point = tuple[float, float, float]
ORANGE, BLUE, GREY, YELLOW = (0.9, 0.25, 0.04), (0.05, 0.25, 0.7), (0.12, 0.13, 0.15), (1, 0.7, 0.1)


def assign(settings: Any, **values: Any) -> None:
    for name, value in values.items():
        setattr(settings, name, value)


def _dress(name: str, colour: Point, body: dict[str, Any]) -> Any:
    obj = context.object
    material: Any = bpy.data.materials.new(name)
    obj.name = obj.data.name = name
    material.diffuse_color, material.use_nodes = (*colour, 1), True
    tree: Any = material.node_tree
    tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = (*colour, 1)
    obj.data.materials.append(material)
    if body:
        assign(obj.springworks.body, **body)
    return obj


def box(
    name: str, at: Point, size: Point = (0.6, 0.6, 0.6), colour: Point = ORANGE, **body: Any
) -> Any:
    ops.mesh.primitive_cube_add(size=1, location=at, scale=size)
    return _dress(name, colour, body)


def ball(name: str, at: Point, radius: float = 0.3, colour: Point = BLUE, **body: Any) -> Any:
    ops.mesh.primitive_uv_sphere_add(segments=24, ring_count=12, radius=radius, location=at)
    ops.object.shade_smooth()
    return _dress(name, colour, body)


def hook(at: Point) -> Any:
    return box("Hook", at, (0.7, 0.7, 0.15), GREY)


def join(a: Any, b: Any, kind: str, **settings: Any) -> Any:
    ops.object.select_all(action="DESELECT")
    a.select_set(True)
    b.select_set(True)
    context.view_layer.objects.active = a
    ops.springworks.add_link(kind=kind)
    assign(context.object.springworks.link, **settings)
    return context.object


def begin() -> Any:
    ops.wm.read_homefile(use_empty=True)
    context.scene.frame_end = 240
    return context.scene


def film(target: Point, distance: float) -> None:
    """Light the scene, and aim a camera at it."""
    scene, active, offset = context.scene, context.object, Vector((0.2, -1, 0.2)).normalized()
    ops.object.light_add(type="SUN", rotation=(0.9, 0.2, 0.7), location=(4, -4, 8))
    context.object.data.energy = 3
    aim = offset.to_track_quat("Z", "Y").to_euler()
    ops.object.camera_add(location=Vector(target) + distance * offset, rotation=aim)
    world: Any = bpy.data.worlds.new("World")
    scene.camera, scene.world, world.use_nodes = context.object, world, True
    world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.3, 0.34, 0.4, 1)
    scene.view_settings.view_transform = "Standard"
    scene.camera.select_set(False)
    active.select_set(True)
    context.view_layer.objects.active = active


def save(path: Path) -> None:
    context.scene.frame_set(1)
    context.preferences.filepaths.save_version = 0
    spaces: Any = [space for s in bpy.data.screens for area in s.areas for space in area.spaces]
    for space in spaces:
        if space.type == "FILE_BROWSER" and space.params:
            space.params.directory = b"//".ljust(64, b"/")  # over the whole of the home folder
            space.params.directory = b"//"
    ops.wm.save_as_mainfile(filepath=str(path), compress=True)


def render(path: Path, frame: int, width: int = 960) -> None:
    scene = context.scene
    scene.frame_set(frame)
    assign(scene.render, engine="CYCLES", resolution_x=width, resolution_y=width * 9 // 16)
    assign(scene.cycles, samples=24, use_denoising=False)
    scene.render.filepath = str(path)
    ops.render.render(write_still=True)

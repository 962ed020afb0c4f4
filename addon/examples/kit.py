"""Props, light and a camera for the examples. Rigs are made through the public operators."""

from typing import Any

import bmesh
import bpy
from bmesh.types import BMesh
from bpy.types import Context, Material, Node, Object, Scene, World, bpy_struct
from mathutils import Matrix, Vector

ops: Any = bpy.ops  # the stubs cannot know our operators
Point = tuple[float, float, float]
ORANGE, BLUE, YELLOW = (0.9, 0.22, 0.03), (0.03, 0.22, 0.7), (0.95, 0.6, 0.05)
GREY, PALE, NIGHT = (0.06, 0.07, 0.085), (0.55, 0.58, 0.62), (0.01, 0.014, 0.03)


def now() -> Context:
    """The context. What `bpy.context` holds while an extension is imported is only a stand-in."""
    return bpy.context


def assign(settings: bpy_struct, **values: object) -> None:
    for name, value in values.items():
        setattr(settings, name, value)


def step_at(scene: Scene, rate: int) -> None:
    """Fewer steps than the automatic ones, so that the example plays at 24 fps without Numba."""
    assign(scene.springworks, accuracy="FIXED", steps_per_second=rate)


def select(*objects: Object) -> None:
    """The first becomes active."""
    for obj in now().selected_objects:
        obj.select_set(False)
    for obj in objects:
        obj.select_set(True)
    now().view_layer.objects.active = objects[0]


def _node(owner: Material | World, kind: str) -> Node:
    """By type, since the names of nodes follow the user's language."""
    if owner.node_tree is None:
        owner.use_nodes = True
    assert owner.node_tree is not None
    return next(node for node in owner.node_tree.nodes if node.type == kind)


def paint(obj: Object, colour: Point) -> None:
    material = bpy.data.materials.new(obj.name)
    material.diffuse_color = (*colour, 1)
    _node(material, "BSDF_PRINCIPLED").inputs["Base Color"].default_value = (*colour, 1)
    obj.data.materials.clear()
    obj.data.materials.append(material)


def prop(name: str, at: Point, shape: BMesh, colour: Point, body: dict[str, object]) -> Object:
    """Not by Blender's operators, whose results depend on the user's preferences."""
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    shape.to_mesh(obj.data)
    shape.free()
    obj.location = at
    now().collection.objects.link(obj)
    paint(obj, colour)
    if body:
        assign(obj.springworks.body, **body)
    return obj


def box(
    name: str, at: Point, size: Point = (0.6, 0.6, 0.6), colour: Point = ORANGE, **body: object
) -> Object:
    shape = bmesh.new()
    bmesh.ops.create_cube(shape, size=1, matrix=Matrix.Diagonal((*size, 1)))
    bmesh.ops.bevel(shape, geom=[*shape.edges], offset=0.03 * min(size), affect="EDGES")
    return prop(name, at, shape, colour, body)


def ball(name: str, at: Point, radius: float = 0.3, colour: Point = BLUE, **body: object) -> Object:
    shape = bmesh.new()
    bmesh.ops.create_uvsphere(shape, u_segments=24, v_segments=12, radius=radius)
    for face in shape.faces:
        face.smooth = True
    return prop(name, at, shape, colour, body)


def rod(
    name: str, a: Point, b: Point, radius: float, colour: Point = GREY, **body: object
) -> Object:
    """A cylinder between two points, along its own Z."""
    shape = bmesh.new()
    along = Vector(b) - Vector(a)
    bmesh.ops.create_cone(
        shape, cap_ends=True, segments=24, radius1=radius, radius2=radius, depth=along.length
    )
    for face in shape.faces:
        face.smooth = len(face.verts) == 4
    obj = prop(name, ((a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2), shape, colour, body)
    obj.rotation_euler = along.to_track_quat("Z", "Y").to_euler()
    return obj


def sheet(name: str, at: Point, size: float, cells: int = 1, colour: Point = PALE) -> Object:
    shape = bmesh.new()
    bmesh.ops.create_grid(shape, x_segments=cells, y_segments=cells, size=size / 2)
    return prop(name, at, shape, colour, {})


def floor() -> Object:
    return sheet("Floor", (0, 0, 0), 600)


def ground() -> Object:
    """A floor that bodies with a collision shape land on."""
    select(obj := floor())
    ops.springworks.make_collider(shape="PLANE", with_bodies=False)
    return obj


def parent_to(whole: Object, *parts: Object) -> None:
    """Make them its children, where they stand."""
    for part in parts:
        part.parent, part.matrix_parent_inverse = whole, whole.matrix_basis.inverted()


def hook(at: Point) -> Object:
    return box("Hook", at, (0.7, 0.7, 0.15), GREY)


def hook_on_stand(height: float = 3.5) -> Object:
    """A hook on a stand, over a floor."""
    floor()
    held, x = hook((0, 0, height)), -2.2
    arm = box("Arm", (x / 2 - 0.1, 0, height + 0.15), (0.2 - x + 0.2, 0.2, 0.16), GREY)
    post = box("Post", (x, 0, height / 2 + 0.05), (0.2, 0.19, height + 0.1), GREY)
    parent_to(post, arm, box("Foot", (x + 0.2, 0, 0.04), (1.2, 0.9, 0.08), GREY))
    return held


def join(a: Object, b: Object, kind: str, **settings: object) -> Object:
    select(a, b)
    ops.springworks.add_link(kind=kind)
    assign(now().object.springworks.link, **settings)
    return now().object


def joint(
    a: Object, b: Object, kind: str, at: Point | Vector, axis: Point = (0, 0, 1), **settings: object
) -> Object:
    select(a, b)
    ops.springworks.add_joint(kind=kind)
    obj = now().object
    turn = Vector((0, 0, 1)).rotation_difference(axis).to_euler()
    assign(obj, location=at, rotation_euler=turn, empty_display_size=0.2)
    assign(obj.springworks.joint, **settings)
    return obj


def film(
    target: Point, distance: float, side: Point = (0.3, -1, 0.26), sky: Point = PALE
) -> Object:
    """Light the scene, and return a camera that looks at the target from that side."""
    scene, offset = now().scene, Vector(side).normalized()
    sun = bpy.data.objects.new("Sun Light", bpy.data.lights.new("Sun Light", "SUN"))
    assign(sun, location=(-4, -6, 12), rotation_euler=(0.75, 0, -0.6))
    assign(sun.data, energy=2.2, angle=0.15)
    camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    camera.data.clip_end = 1000
    camera.location = Vector(target) + distance * offset
    camera.rotation_euler = offset.to_track_quat("Z", "Y").to_euler()
    for obj in (sun, camera):
        now().collection.objects.link(obj)
    scene.camera, scene.world = camera, bpy.data.worlds.new(scene.name)
    scene.world.color = sky
    _node(scene.world, "BACKGROUND").inputs["Color"].default_value = (*sky, 1)
    scene.view_settings.view_transform = "Standard"
    return camera

"""The benchmarks' scenes, for Springworks and for Blender's own physics.

Each builder returns the bodies that move. Those for Blender's physics need no extension.
"""

from itertools import product
from typing import Any

import bpy
import numpy as np
from mathutils import Vector
from net import BOX, DAMPING, STIFFNESS, Cell, cells_of, is_rim, pairs_of

ops: Any = bpy.ops
context: Any = bpy.context
CRATE = 0.5  # the edge of a box in the pile
# The outline of the sample's arena, which holds 20 pucks.
_ARENA = [(s * x, s * y) for s in (1, -1) for x, y in ((3, -1), (3, 1), (2, 2), (-2, 2))]


def _assign(settings: Any, **values: Any) -> None:
    for name, value in values.items():
        setattr(settings, name, value)


def _copies(first: Any, places: Any) -> list[Any]:
    made = [first, *(first.copy() for _ in places[1:])]
    for obj, place in zip(made, places, strict=True):
        obj.location = place
        if obj is not first:
            context.collection.objects.link(obj)
    return made


def _boxes(edge: float, places: Any) -> list[Any]:
    ops.wm.read_homefile(use_empty=True)
    ops.mesh.primitive_cube_add(size=edge)
    return _copies(context.object, places)


def _net_boxes(side: int) -> dict[Cell, Any]:
    cells = cells_of(side)
    return dict(zip(cells, _boxes(BOX, [(*cell, 0) for cell in cells]), strict=True))


def our_net(side: int) -> list[Any]:
    boxes, pairs = _net_boxes(side), pairs_of(side)
    ops.object.select_all(action="DESELECT")
    for cell in pairs[0]:
        boxes[cell].select_set(True)
    ops.springworks.add_link(kind="KELVIN_VOIGT")
    _assign(context.object.springworks.link, stiffness=STIFFNESS, damping=DAMPING, display="NONE")
    for obj, (a, b) in zip(_copies(context.object, [(0, 0, 0)] * len(pairs)), pairs, strict=True):
        _assign(obj.springworks.link, object_a=boxes[a], object_b=boxes[b])
    for cell, obj in boxes.items():
        obj.springworks.body.role = "ANCHOR" if is_rim(cell, side) else "DYNAMIC"
    return [obj for cell, obj in boxes.items() if not is_rim(cell, side)]


def _make_rigid(substeps: int) -> None:
    ops.object.select_all(action="SELECT")
    ops.rigidbody.objects_add()
    context.scene.rigidbody_world.substeps_per_frame = substeps
    for obj in context.scene.objects:
        _assign(obj.rigid_body, collision_shape="BOX", linear_damping=0, angular_damping=0)


def stock_net(side: int, substeps: int) -> list[Any]:
    boxes, pairs = _net_boxes(side), pairs_of(side)
    _make_rigid(substeps)
    for cell, obj in boxes.items():
        kind = "PASSIVE" if is_rim(cell, side) else "ACTIVE"
        _assign(obj.rigid_body, type=kind, collision_collections=[False] * 20)
    ops.object.empty_add()
    ops.rigidbody.constraint_add(type="GENERIC_SPRING")
    values = {"use_spring": True, "spring_stiffness": STIFFNESS, "spring_damping": DAMPING}
    for axis, (name, value) in product("xyz", values.items()):
        setattr(context.object.rigid_body_constraint, f"{name}_{axis}", value)
    middles = [(*np.add(a, b) / 2, 0) for a, b in pairs]
    joints = context.scene.rigidbody_world.constraints.objects
    for obj, (a, b) in zip(_copies(context.object, middles), pairs, strict=True):
        if obj.name not in joints:
            joints.link(obj)
        _assign(obj.rigid_body_constraint, object1=boxes[a], object2=boxes[b])
    return [obj for cell, obj in boxes.items() if not is_rim(cell, side)]


def _crates() -> tuple[list[Any], Any]:
    """8 × 8 × 8 boxes, each turned at random and clear of the others, over a slab."""
    random = np.random.default_rng(1)
    places = 1.9 * CRATE * (np.indices((8, 8, 8)).reshape(3, -1).T + np.array([-3.5, -3.5, 0.6]))
    crates = _boxes(CRATE, places + random.uniform(-0.04, 0.04, places.shape))
    for obj in crates:
        obj.rotation_euler = random.uniform(-np.pi, np.pi, 3)
    ops.mesh.primitive_cube_add(size=1, location=(0, 0, -1))
    context.object.scale = (60, 60, 2)
    return crates, context.object


def our_pile() -> list[Any]:
    crates, slab = _crates()
    _assign(slab.springworks.body, role="ANCHOR", collision_shape="BOX")
    for obj in crates:
        _assign(obj.springworks.body, role="DYNAMIC", collision_shape="BOX")
    return crates


def stock_pile(substeps: int) -> list[Any]:
    crates, slab = _crates()
    _make_rigid(substeps)
    slab.rigid_body.type = "PASSIVE"
    for obj in (*crates, slab):  # Blender multiplies the two frictions of a pair
        _assign(obj.rigid_body, friction=0.5**0.5, use_deactivation=obj is not slab)
    return crates


def arena_of(count: int) -> Any:
    return np.array(_ARENA) * np.sqrt(count / 20)


def swarm(count: int) -> list[Any]:
    ops.wm.read_homefile(use_empty=True)
    mesh: Any = bpy.data.meshes.new("Arena")
    sides = [(i, (i + 1) % len(_ARENA)) for i in range(len(_ARENA))]
    mesh.from_pydata([(*corner, 0) for corner in arena_of(count)], sides, [])
    context.collection.objects.link(arena := bpy.data.objects.new("Arena", mesh))
    context.view_layer.objects.active = arena
    context.scene.springworks.accuracy = "DRAFT"  # as in the sample
    ops.springworks.add_swarm(count=count, seed=1)
    return [obj for obj in context.scene.objects if obj != arena]


def disc() -> list[Any]:
    """A star and 999 grains of dust that all attract each other."""
    random = np.random.default_rng(1)
    radius, angle = np.sqrt(random.uniform(5**2, 20**2, 999)), random.uniform(0, 2 * np.pi, 999)
    outward = np.stack([np.cos(angle), np.sin(angle), random.normal(0, 0.02, 999)], axis=1)
    star, *dust = _boxes(0.1, [(0, 0, 0), *(outward * radius[:, None])])
    context.scene.use_gravity = False
    _assign(context.scene.springworks, attraction=1, softening=0.1)
    _assign(star.springworks.body, role="DYNAMIC", mass=100)
    for obj, r, way in zip(dust, radius, outward, strict=True):
        velocity = Vector((0, 0, np.sqrt(100 / r))).cross(way)
        _assign(obj.springworks.body, role="DYNAMIC", mass=0.001, velocity=velocity)
    return [star, *dust]

"""Scattering self-propelled pucks in an arena."""

import math

import bmesh
import bpy
import numpy as np
from bpy.props import FloatProperty, IntProperty
from bpy.types import Context, Mesh, Object, Scene
from mathutils.kdtree import KDTree

from ..bridge.rotations import carry
from ..bridge.solids import Array
from ..bridge.timeline import metres_per_unit
from ..bridge.walls import outlines_of
from ..problems import Refusal
from ..properties.access import is_connector, is_editable, role_of
from .base import Command
from .contacts import evaluated_solid
from .linking import start_matrix

_MOST_CELLS = 4_000_000


def _free_cells(rings: list[Array], spacing: float, radius: float) -> Array:
    """The centres of a grid's cells that are inside the outlines, and clear of the walls."""
    corners = np.vstack(rings)
    counts = np.maximum(np.floor(np.ptp(corners, axis=0) / spacing + 1e-4), 1).astype(int)
    if counts.prod(dtype=float) > _MOST_CELLS:
        raise Refusal(f"The arena has over {_MOST_CELLS:,} cells. Raise the spacing.")
    middle = (corners.max(axis=0) + corners.min(axis=0)) / 2
    cells = middle + spacing * (np.indices(counts).reshape(2, -1).T - (counts - 1) / 2)
    inside, clear = np.zeros(len(cells), bool), np.ones(len(cells), bool)
    for ring in rings:
        for start, wall in zip(ring, np.roll(ring, -1, axis=0) - ring, strict=True):
            away = cells - start
            spans = (away[:, 1] < 0) != (away[:, 1] < wall[1])
            inside ^= spans & ((away[:, 0] * wall[1] - away[:, 1] * wall[0]) * wall[1] < 0)
            share = np.clip(away @ wall / (wall @ wall), 0, 1)
            clear &= np.linalg.norm(away - share[:, None] * wall, axis=1) > radius
    return cells[inside & clear]


def _clear_of_bodies(scene: Scene, cells: Array, distance: float) -> Array:
    bodies = [obj for obj in scene.objects if role_of(obj) == "DYNAMIC"]
    bodies = [obj for obj in bodies if obj.springworks.body.collision_shape != "NONE"]
    if not bodies:
        return cells
    tree = KDTree(len(bodies))
    for number, obj in enumerate(bodies):
        tree.insert((*start_matrix(obj).translation[:2], 0.0), number)
    tree.balance()
    return cells[[not tree.find_range((x, y, 0.0), distance) for x, y in cells.tolist()]]


def _puck_mesh(radius: float) -> Mesh:
    mesh, disc = bpy.data.meshes.new("Puck"), bmesh.new()
    bmesh.ops.create_cone(
        disc, cap_ends=True, segments=24, radius1=radius, radius2=radius, depth=0.6 * radius
    )
    disc.to_mesh(mesh)
    disc.free()
    return mesh


def _pucks(mesh: Mesh, count: int) -> list[Object]:
    """Copies of one, since giving an object a role makes Blender look at all the others.

    Blender sorts each new object in by name, from the end. A new stem for every thousand keeps
    that way short.
    """
    pucks = [bpy.data.objects.new("Puck.001", mesh)]
    body = pucks[0].springworks.body
    body.role, body.collision_shape = "DYNAMIC", "SPHERE"
    body.use_soft_contact = body.use_steering = body.lock_location[2] = True
    body.linear_damping = body.thrust = 1.0
    for number in range(2, count + 1):
        pucks.append(pucks[-1].copy())
        if number % 1000 == 0:
            pucks[-1].name = f"Puck{number // 1000:02}"
    return pucks


def _places(context: Context, arena: Object, spacing: float, radius: float) -> Array:
    if (
        arena is None
        or is_connector(arena)
        or role_of(arena) == "DYNAMIC"
        or not is_editable(arena)
    ):
        raise Refusal("There is no arena. Select a local, closed curve or a mesh with an outline.")
    solid, world = evaluated_solid(context, arena), np.array(start_matrix(arena))
    if not np.abs(world[:2, 2]).max() <= 1e-4 * abs(world[2, 2]) or not np.linalg.det(world):
        raise Refusal(f'Arena "{arena.name}" is not level. Turn its Z axis straight up.')
    rings = [(ring @ world[:3, :3].T + world[:3, 3])[:, :2] for ring in outlines_of(arena, solid)]
    cells = _free_cells(rings, spacing, radius)
    cells = _clear_of_bodies(context.scene, cells, 2 * radius)
    return np.column_stack([cells, np.full(len(cells), carry(world, solid.middle)[2])])


def add_swarm(context: Context, count: int, seed: int, spacing: float, radius: float) -> None:
    """Lengths are in metres."""
    arena, unit, random = (
        context.object,
        metres_per_unit(context.scene),
        np.random.RandomState(seed),
    )
    if spacing < 2 * radius:
        raise Refusal("Pucks of this radius would overlap. Raise the spacing.")
    places = _places(context, arena, spacing / unit, radius / unit)
    if count > len(places):
        raise Refusal(
            f'Arena "{arena.name}" has room for {len(places)} pucks. Ask for fewer, or enlarge it.'
        )
    arena.springworks.body.role, arena.springworks.body.collision_shape = "ANCHOR", "WALLS"
    swarm = bpy.data.collections.new("Swarm")
    pucks = _pucks(_puck_mesh(radius / unit), count)
    for puck, place in zip(pucks, random.permutation(places)[:count].tolist(), strict=True):
        heading, puck.location = random.uniform(0, math.tau), place
        puck.springworks.body.thrust_direction = (math.cos(heading), math.sin(heading), 0.0)
        swarm.objects.link(puck)
    context.scene.collection.children.link(swarm)


class SPRINGWORKS_OT_add_swarm(Command):
    """Scatter self-steering pucks inside the active outline, and make it their walls"""

    bl_idname = "springworks.add_swarm"
    bl_label = "Add Swarm"

    count: IntProperty(name="Pucks", default=20, min=1, max=50_000, soft_max=500)
    seed: IntProperty(name="Seed", description="Another number gives another scatter", min=0)
    spacing: FloatProperty(
        name="Grid (m)",
        description="Pucks start on distinct cells of this size",
        default=0.4,
        min=1e-4,
    )
    radius: FloatProperty(name="Radius (m)", default=0.1, min=1e-5)

    def run(self, context: Context) -> None:
        add_swarm(context, self.count, self.seed, self.spacing, self.radius)


CLASSES = (SPRINGWORKS_OT_add_swarm,)

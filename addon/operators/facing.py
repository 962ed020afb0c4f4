"""Where two objects face each other, which is where the planks of a bridge are joined."""

from typing import NamedTuple

import numpy as np
from bpy.types import Object
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from ..bridge.solids import measure
from .linking import start_matrix


class Surface(NamedTuple):
    """In the world, at the start. An object with no faces is its centre alone."""

    centre: Vector
    tree: BVHTree | None
    size: float


def surface_of(obj: Object, bone: str, centre: Vector) -> Surface:
    solid = measure(obj.data if obj.type == "MESH" and not bone else None)
    if not len(solid.triangles):
        return Surface(centre, None, 0.0)
    world = np.array(start_matrix(obj))
    points = solid.points @ world[:3, :3].T + world[:3, 3]
    tree = BVHTree.FromPolygons(points.tolist(), solid.triangles.tolist(), all_triangles=True)
    return Surface(centre, tree, float(np.linalg.norm(np.ptp(points, axis=0))))


def _nearest(surface: Surface, point: Vector) -> Vector:
    found = surface.tree.find_nearest(point)[0] if surface.tree else None
    return surface.centre if found is None else found


def _outermost(surface: Surface, point: Vector) -> Vector:
    """Where the line from the centre towards a point leaves the surface for the last time."""
    way = (point - surface.centre).normalized()
    outside = surface.centre + way * surface.size
    found = surface.tree.ray_cast(outside, -way)[0] if surface.tree and way.length else None
    return _nearest(surface, point) if found is None else found


def facing_points(a: Surface, b: Surface) -> tuple[Vector, Vector]:
    """The smaller one leads, so that a plank meets a tall post at its own height."""
    if a.size > b.size:
        on_b, on_a = facing_points(b, a)
        return on_a, on_b
    on_b = _nearest(b, a.centre)
    return _outermost(a, on_b), on_b

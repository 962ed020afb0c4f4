"""Centre of mass and inertia from an object's geometry."""

from typing import NamedTuple

import numpy as np
from bpy.types import Mesh, Object

from ..engine import embedding
from .digests import bulk

Array = np.ndarray
_THINNEST = 0.02  # of the longest edge, for the box that stands in for a flat shape
_IDENTITY = np.eye(3)


class Member(NamedTuple):
    """A child whose collision shape is a part of its parent's."""

    obj: Object
    solid: "Solid"
    matrix: Array  # from its space to that of the whole


class Solid(NamedTuple):
    """A shape in the object's own space. `spread` is the mean of r·rᵀ, and None for a box."""

    centre: Array
    spread: Array | None
    size: Array
    middle: Array = np.zeros(3)  # of the box around it
    points: Array = np.zeros((0, 3))
    triangles: Array = np.zeros((0, 3), np.int32)
    edges: Array = np.zeros((0, 2), np.int32)
    volume: float = 0.0  # if it encloses any
    members: tuple[Member, ...] = ()

    def inertia(self, mass: float, stretch: Array) -> Array:
        """The tensor once the linear map `stretch` has taken the shape into metres."""
        if self.spread is None:
            edges = self.size * np.linalg.norm(stretch, axis=0)
            spread = np.diag(np.maximum(edges, _THINNEST * edges.max()) ** 2 / 12)
        else:
            spread = stretch @ self.spread @ stretch.T
        return mass * (spread.trace() * _IDENTITY - spread)


SHAPELESS = Solid(np.zeros(3), None, np.ones(3))


def measure(mesh: Mesh | None) -> Solid:
    if mesh is None or not len(mesh.vertices):
        return SHAPELESS
    points = bulk(mesh.vertices, "co", 3).astype(np.float64)
    if not np.isfinite(points).all():
        return SHAPELESS
    triangles = bulk(mesh.loop_triangles, "vertices", 3, np.int32)
    middle, size = (points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0)
    geometry = (middle, points, triangles, bulk(mesh.edges, "vertices", 2, np.int32))
    if filled := embedding.enclosed(points, triangles):
        centre = np.where(
            np.abs(filled.centre) < 1e-7 * size, 0.0, filled.centre
        )  # the mesh's rounding
        return Solid(centre, filled.spread, size, *geometry, filled.volume)
    return Solid(middle, None, size if size.any() else SHAPELESS.size, *geometry)

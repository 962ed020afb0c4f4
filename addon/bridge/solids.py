"""Centre of mass and inertia from an object's geometry."""

from typing import Any, NamedTuple

import numpy as np

from ..engine import embedding
from .digests import bulk

Array = Any
_THINNEST = 0.02  # of the longest edge, for the box that stands in for a flat shape
_LEAK = 1e-4
_IDENTITY = np.eye(3)


class Solid(NamedTuple):
    """A shape in the object's own space. `spread` is the mean of r·rᵀ, and None for a box."""

    centre: Array
    spread: Array
    size: Array
    middle: Array = np.zeros(3)  # of the box around it
    points: Array = np.zeros((0, 3))
    triangles: Array = np.zeros((0, 3), np.int32)
    edges: Array = np.zeros((0, 2), np.int32)

    def inertia(self, mass: float, stretch: Array) -> Array:
        """The tensor once the linear map `stretch` has taken the shape into metres."""
        if self.spread is None:
            edges = self.size * np.linalg.norm(stretch, axis=0)
            spread = np.diag(np.maximum(edges, _THINNEST * edges.max()) ** 2 / 12)
        else:
            spread = stretch @ self.spread @ stretch.T
        return mass * (spread.trace() * _IDENTITY - spread)


SHAPELESS = Solid(np.zeros(3), None, np.ones(3))


def _filled(corners: Array, size: Array) -> tuple[Array, Array] | None:
    """Centre and spread of what triangles (n, 3, 3) enclose, or None if they enclose nothing.

    A surface is closed when ∮n = 0 and ∮r·nᵀ = V·1. That also accepts one split along seams.
    """
    if size.min() <= 1e-6 * size.max():
        return None
    corners = corners / size
    a, b, c = corners[:, 0], corners[:, 1], corners[:, 2]
    areas, sums = np.cross(b - a, c - a) / 2, a + b + c
    flux = sums.T @ areas / 3
    volume = np.trace(flux) / 3
    leak = max(np.abs(areas.sum(axis=0)).max(), np.abs(flux - volume * np.eye(3)).max())
    if abs(volume) < 1e-7 or leak > _LEAK * abs(volume):
        return None
    shares = np.einsum("ij,ij->i", a, areas) / 3 / volume  # of each tetrahedron on the origin
    centre, spread = embedding.spread_of_tetrahedra(a, b, c, shares)
    if np.linalg.eigvalsh(spread)[0] <= 0:
        return None
    return centre * size, spread * np.outer(size, size)


def measure(mesh: Any) -> Solid:
    if mesh is None or not len(mesh.vertices):
        return SHAPELESS
    points = bulk(mesh.vertices, "co", 3).astype(np.float64)
    if not np.isfinite(points).all():
        return SHAPELESS
    triangles = bulk(mesh.loop_triangles, "vertices", 3, np.int32)
    middle, size = (points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0)
    geometry = (middle, points, triangles, bulk(mesh.edges, "vertices", 2, np.int32))
    if filled := _filled(points[triangles] - middle, size):
        centre = middle + filled[0]
        centre[np.abs(centre) < 1e-7 * size] = 0.0  # the mesh's own rounding
        return Solid(centre, filled[1], size, *geometry)
    return Solid(middle, None, size if size.any() else SHAPELESS.size, *geometry)
